package main

import (
	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
)

type clusterFlags struct {
	Database string `group:"Many machines" placeholder:"URL" help:"Use the library in PostgreSQL, such as postgres://USER:PASSWORD@HOST/DATABASE. It needs --storage and --qdrant."`
	Storage  string `group:"Many machines" placeholder:"URL" help:"Where that library's videos and frames are, such as s3://BUCKET?endpoint=http://HOST:PORT, whose key is in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."`
}

func (f clusterFlags) cluster() catalog.Cluster {
	return catalog.Cluster{Database: f.Database, Storage: f.Storage}
}

func (f *flags) checkCluster(command string) error {
	switch {
	case f.Database != "" && command == "backup":
		return recap.Errorf(recap.Invalid, "recap backup copies only a library on this machine").Fix("dump the database with pg_dump, then copy the bucket")
	case f.Database == "" && (command == "worker" || command == "move"):
		return recap.Errorf(recap.Invalid, "recap %s is for a library that many machines share", command).Fix("give --database, --storage and --qdrant")
	case f.Database == "" && f.Storage != "":
		return recap.Errorf(recap.Invalid, "--storage needs --database").Fix("give both, or neither for a library on this machine")
	case f.Database != "" && f.Storage == "":
		return recap.Errorf(recap.Invalid, "--database needs --storage, since other machines cannot read this one's files").Fix("name the library's bucket, as in --storage s3://BUCKET")
	case f.Database != "" && f.index().URL == "":
		return recap.Errorf(recap.Invalid, "--database needs --qdrant, since other machines cannot search this one's index").Fix("name the server, as in --qdrant http://HOST:6334")
	}
	return nil
}
