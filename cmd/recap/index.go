package main

import "github.com/recap/recap/library"

type indexFlags struct{}

type indexCommands struct{}

func (indexFlags) index() library.IndexConfig { return library.IndexConfig{} }
