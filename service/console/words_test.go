package console

import (
	"strings"
	"testing"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
)

func TestActivityHasWordsForEveryChange(t *testing.T) {
	script, err := files.ReadFile("static/activity-words.js")
	testenv.Must(t, err)
	for _, entry := range api.Catalog() {
		changes := entry.Effect != ops.Read && entry.Effect != ops.Compute
		if changes && !strings.Contains(string(script), "\n  "+entry.Name+": ") {
			t.Errorf("activity-words.js has no phrase for %s", entry.Name)
		}
	}
}
