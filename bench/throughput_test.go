package bench

import (
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/audit"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/internal/store/storetest"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
)

const clients = 64

// target is a server, and a token for each client.
type target struct {
	url    string
	tokens []ops.Secret
	rates  []float64
}

// load has every client call as fast as it can for a second, on its own connection.
func (t *target) load(b *testing.B) {
	transport := &http.Transport{MaxIdleConnsPerHost: clients}
	defer transport.CloseIdleConnections()
	var calls atomic.Int64
	var group sync.WaitGroup
	start := time.Now()
	for _, token := range t.tokens {
		group.Go(func() {
			request, _ := http.NewRequest(http.MethodPost, t.url+"/v1/ops/"+api.GetAgentAccountSnapshot.Name, nil)
			request.Header.Set("Authorization", "Bearer "+token.Reveal())
			for time.Since(start) < time.Second {
				response, err := transport.RoundTrip(request)
				if err != nil || response.StatusCode != http.StatusOK {
					b.Errorf("%v, %v", response, err)
					return
				}
				_, _ = io.Copy(io.Discard, response.Body)
				_ = response.Body.Close()
				calls.Add(1)
			}
		})
	}
	group.Wait()
	t.rates = append(t.rates, float64(calls.Load())/time.Since(start).Seconds())
}

func newTarget(b *testing.B, grants, entries int) *target {
	home, t := newInstallation(b), &target{}
	for range clients {
		t.tokens = append(t.tokens, home.owner.Grant().AccessToken)
	}
	home.fill(grants-clients, entries)
	t.url = home.serve()
	return t
}

// fill adds live grants, each with its session and secrets, and real audit entries.
func (i *installation) fill(grants, entries int) {
	who := ops.Principal{Kind: ops.Agent, ID: ops.NewID("grant"), Name: "agent",
		OwnerID: storetest.Value[string](i.b, i.DB, `SELECT id FROM owners`), AccountID: storetest.Value[string](i.b, i.DB, `SELECT id FROM accounts`)}
	testenv.Must(i.b, i.DB.Write(i.b.Context(), func(tx *store.Tx) error {
		week := tx.Now.Add(api.MaxGrantHours * time.Hour)
		for range grants {
			session, grant := ops.NewID("session"), ops.NewID("grant")
			testenv.Must(i.b, tx.Exec(`INSERT INTO sessions (id, owner_id, kind, label, created_at, seen_at, expires_at) VALUES ($1, $2, 'browser', '', $3, $3, $3)`,
				session, who.OwnerID, tx.Now))
			testenv.Must(i.b, tx.Exec(`INSERT INTO grants (id, owner_id, account_id, session_id, client_id, agent, scopes, limits, life_hours, generation, created_at, expires_at)
				VALUES ($1, $2, $3, $4, 'pfin', 'agent', 'snapshot:read', '{}', 168, 1, $5, $6)`, grant, who.OwnerID, who.AccountID, session, tx.Now, week))
			testenv.Must(i.b, tx.Exec(`INSERT INTO capabilities VALUES ($1, $2, 1, $3)`, ops.NewSecret("").Digest(), grant, week))
			testenv.Must(i.b, tx.Exec(`INSERT INTO access_tokens VALUES ($1, $2, $3)`, ops.NewSecret("").Digest(), grant, week))
		}
		for range entries {
			audit.Record(tx, ops.Event{Actor: who, Action: api.GetAgentAccountSnapshot.Name, Effect: ops.Read, Outcome: ops.OutcomeOK})
		}
		return nil
	}))
}

func BenchmarkThroughput(b *testing.B) {
	fresh, full := newTarget(b, clients, 0), newTarget(b, 100_000, 1_000_000)
	bare := &target{url: startPeer(b, "bare"), tokens: fresh.tokens}
	for range 7 {
		bare.load(b)
		fresh.load(b)
		full.load(b)
	}
	report("64 clients, authorized and audited", median(fresh.rates), median(bare.rates), "calls/s", "bare net/http", "at least", 1.0/3)
	report("with 100,000 grants and 1M entries", median(full.rates), median(fresh.rates), "calls/s", "a new database", "at least", 0.8)
}
