package main

type datasetCommands struct{}
