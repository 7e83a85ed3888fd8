package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/pfin/pfin/api"
)

func TestGeneratedFilesHaveNotDrifted(t *testing.T) {
	for path, want := range generate() {
		if got, _ := os.ReadFile(filepath.Join("..", path)); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run go generate ./api", path)
		}
	}
	if stored, _ := filepath.Glob("../catalog/*"); len(stored) != len(api.Operations) {
		t.Errorf("the catalog has %d files for %d operations: run go generate ./api", len(stored), len(api.Operations))
	}
}
