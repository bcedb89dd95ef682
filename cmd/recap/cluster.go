package main

type clusterFlags struct{}

type clusterCommands struct{}
