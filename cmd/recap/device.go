package main

type deviceFlags struct{}
