package main

import (
	"os"
	"strings"
	"testing"

	"github.com/wattsweep/wattsweep/internal/trace"
)

func TestTheShippedLogIsTheGeneratedOne(t *testing.T) {
	shipped, err := os.ReadFile("jobs.txt")
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(shipped), "\r\n", "\n") != generate() {
		t.Error("jobs.txt is stale; write it again with: go run . > jobs.txt")
	}
}

func TestTheLogRevealsItsCluster(t *testing.T) {
	log, err := trace.ReadLog("jobs.txt", strings.NewReader(generate()), trace.LogOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := log.Cluster(), (trace.Cluster{Hosts: nodes, HostCores: nodeCores, HostMemoryMB: nodeCores * mbPerCore}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
