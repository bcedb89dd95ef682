# make bench-cluster VIDEO=path; it needs PostgreSQL, and SeaweedFS's weed on the PATH.

.PHONY: bench-cluster

bench-cluster: export BENCH_VIDEO := $(abspath $(value VIDEO))
bench-cluster: build
	BENCH_PROGRAM=$(CURDIR)/bin/recap RECAP_TEST_ALL=1 go test ./bench/cluster -bench . -benchtime 1x -timeout 0
