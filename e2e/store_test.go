package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
)

// importCloses imports 3,000 days of prices, and returns their handle.
func (m *machine) importCloses(run func(...string) result, args ...string) string {
	text := "Date,Close\n"
	for day := range 3000 {
		text += fmt.Sprintf("%s,%d.37\n", time.Date(2010, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), 100+day*7%31)
	}
	file := filepath.Join(m.t.TempDir(), "closes.csv")
	testenv.Must(m.t, os.WriteFile(file, []byte(text), 0o600))
	out := run(append([]string{"artifacts", "import", file, "--json"}, args...)...).want(m.t, 0).out
	return decode[api.Artifact](m.t, out).Handle
}

func rsiOf(handle string) json.RawMessage {
	return fmt.Appendf(nil, `{"name": "rsi", "limit": 3000, "handles": {"close": %q}}`, handle)
}

func TestAStoreGivesHandlesPreviewsAndPagesWithNoSignIn(t *testing.T) {
	t.Parallel()
	m, store := newMachine(t), filepath.Join(t.TempDir(), "new", "store")
	dataset := m.importCloses(func(args ...string) result { return m.run("", args...) }, "--store", store)
	first, second := m.mcp("--store", store), m.mcp("--packs", "artifact", "--store", store)
	wantList(t, second, "tools", "artifact_compare", "artifact_read")

	raw, err := first.Call("indicator_calculate", rsiOf(dataset))
	testenv.Must(t, err)
	handle := decode[api.LargeResult](t, raw).Handle
	for _, c := range []struct {
		tool  string
		input any
		want  string
	}{
		{"artifact_read", api.None{}, `"name":"closes"`},
		{"artifact_read", api.ArtifactChoice{Handle: handle}, dataset},
		{"artifact_read", api.ArtifactChoice{Handle: dataset, Excerpt: api.Excerpt{Page: api.Page{Cursor: "1", Limit: 1}}}, `{"close":[107.37],"date":["2010-01-02"]}`},
		{"artifact_read", api.ArtifactChoice{Handle: dataset, Excerpt: api.Excerpt{Page: api.Page{Limit: 1000}}}, `"next_cursor"`},
		{"artifact_compare", api.ArtifactPair{Before: dataset + "#close.0", After: dataset + "#close.1"}, `"largest_gap":7`},
	} {
		page, err := second.Call(c.tool, c.input)
		if err != nil || !strings.Contains(string(page), c.want) || len(page) > api.MaxResultBytes {
			t.Errorf("%s of %v gave %.500s, %v", c.tool, c.input, page, err)
		}
	}
	for uri, want := range map[string]string{"pfin://capabilities": "in the folder " + store, handle: "next_cursor"} {
		raw, err := second.Request("resources/read", map[string]string{"uri": uri})
		testenv.Must(t, err)
		result{out: string(raw)}.want(t, 0, want)
	}

	doctor := func() result {
		return finish(m.command("pfin-mcp", "--packs", "portfolio,artifact", "--store", store, "doctor"), "")
	}
	doctor().want(t, 0, "in the folder "+store, "store_bytes")
	testenv.Must(t, os.Truncate(filepath.Join(store, strings.TrimPrefix(handle, api.HandlePrefix)+".result"), 2000))
	doctor().want(t, 1, handle+" is damaged")
	m.run("", "artifacts", "show", "--store", store, handle).want(t, 1, "damaged")
	m.run("", "artifacts", "prune", "--store", store).want(t, 0, "Deleted 1 artifact.")
	m.run("", "artifacts", "list", "--store", store).want(t, 0, dataset)
	doctor().want(t, 0)
	if _, err := os.Stat(string(m.home)); err == nil {
		t.Error("pfin's home was made")
	}
}

func TestAStoreOpensNothingOfAnAccountsBesideAProfile(t *testing.T) {
	t.Parallel()
	m := signedIn(t)
	m.signIn("--scope", "compute,portfolio:read")
	accountsDataset := m.importCloses(m.asPerson)
	_, err := m.mcp().Call("indicator_calculate", rsiOf(accountsDataset))
	testenv.Must(t, err)

	server := m.with("PFIN_PROFILE=agent").mcp("--store", t.TempDir(), "--packs", "account,portfolio,technical_analysis,artifact,jobs")
	if _, err := server.Call("indicator_calculate", rsiOf(accountsDataset)); ops.CodeOf(err) != ops.NotFound {
		t.Errorf("the account's dataset gave %v", err)
	}
	if _, err := server.Call("portfolio_snapshot", map[string]string{"name": "main"}); ops.CodeOf(err) != ops.Forbidden {
		t.Errorf("a stored portfolio gave %v", err)
	}
	for _, tool := range []string{snapshot, "job_submit"} {
		if _, err := server.Call(tool, api.None{}); err == nil || !strings.Contains(err.Error(), "not found") {
			t.Errorf("%s gave %v", tool, err)
		}
	}
	finish(m.command("pfin-mcp", "--store", t.TempDir(), "--profile", "agent"), "").want(t, 2, "takes no --profile")
}
