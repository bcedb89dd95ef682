package main

type networkCommands struct{}
