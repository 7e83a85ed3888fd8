// Package service wires the service together. It holds no rules of its own.
package service

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/auth"
	"github.com/pfin/pfin/broker"
	"github.com/pfin/pfin/broker/alpaca"
	"github.com/pfin/pfin/config"
	"github.com/pfin/pfin/config/settings"
	"github.com/pfin/pfin/grants"
	"github.com/pfin/pfin/internal/audit"
	"github.com/pfin/pfin/internal/jobs"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/internal/web"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/owner"
	"github.com/pfin/pfin/owner/pipeline"
	"github.com/pfin/pfin/portfolio/ibkr"
	"github.com/pfin/pfin/service/console"
	"github.com/pfin/pfin/service/httpapi"
	"github.com/pfin/pfin/service/monitor"
	"github.com/pfin/pfin/service/oauth"
	"github.com/pfin/pfin/service/remote"
)

// Options configure a service.
type Options struct {
	Home config.Home
	settings.Settings
	// Background marks a service that a client started.
	Background bool
	Now        func() time.Time
	// Cost is that of new passwords. The zero value is the default.
	Cost auth.Cost
	// Network reaches OAuth clients' metadata documents. The zero value is the real one.
	Network oauth.Network
	// Alpaca is where that broker is. The zero value is Alpaca itself, and no setting changes it.
	Alpaca alpaca.Hosts
	// SourceHost stands in for every other vendor of prices. Empty is the vendors themselves, and no setting changes it.
	SourceHost string
	// Flex is where Interactive Brokers' statements come from. The zero value is the real service, and no setting changes it.
	Flex ibkr.Service
	// MoreBrokers are offered beside those that pfin comes with.
	MoreBrokers []broker.Venue
	// MoreFactors are sign-in factors beside those that pfin comes with.
	MoreFactors []auth.Factor
	// Unscheduled leaves the pipeline to explicit run_pipeline calls.
	Unscheduled bool
}

// Server is a running service.
type Server struct {
	DB   *store.DB
	Gate *ops.Gate[*store.Tx]
	Auth *auth.Service
	Site web.Site
	// Routes lists the pattern of every route.
	Routes []string
	// MetricsAddress is where the metrics are served, if they are.
	MetricsAddress string

	options    Options
	grants     *grants.Service
	pipeline   *pipeline.Pipeline
	jobs       *jobs.Calculations
	calls      *monitor.Calls
	probes     monitor.Probes
	atShutdown []func(context.Context)
	mux        http.ServeMux
	builtAt    time.Time
	stop       context.CancelFunc
	done       chan error
}

// HandleFunc adds a route.
func (s *Server) HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request)) {
	s.Routes = append(s.Routes, pattern)
	s.mux.HandleFunc(pattern, handler)
}

func (s *Server) wire(ctx context.Context) (err error) {
	factors := append([]auth.Factor{auth.Codes{}}, s.options.MoreFactors...)
	s.Auth, err = auth.New(ctx, s.DB, auth.Options{
		Cost: s.options.Cost, KeyFile: s.options.KeyFile, Factors: factors, PasskeyOrigin: s.Site.PasskeyOrigin(), Welcome: owner.Welcome,
	})
	if err != nil {
		return err
	}
	s.grants = &grants.Service{DB: s.DB, AccessTTL: s.options.AccessTTL, FindAccount: owner.FindAccount, Exposed: s.Site.Exposed()}
	s.calls = monitor.NewCalls()
	s.Gate = ops.NewGate(backend{DB: s.DB, auth: s.Auth, calls: s.calls}, s.options.QuotaPerMinute)
	audit.Bind(s.Gate)
	s.Auth.Bind(s.Gate)
	s.grants.Bind(s.Gate)
	console.Bind(s.Gate)
	s.wireAccounts()
	s.wireNotices()

	web.Static(s)
	httpapi.API{Site: s.Site, Gate: s.Gate, Auth: s.Auth}.Routes(s)
	(&oauth.Server{Site: s.Site, Gate: s.Gate, DB: s.DB, Auth: s.Auth, Grants: s.grants, Network: s.options.Network}).Routes(s)
	(&remote.Server{Site: s.Site, Gate: s.Gate, DB: s.DB}).Routes(s)
	console.Console{DB: s.DB, Auth: s.Auth}.Routes(s)
	s.wireAttach()
	s.serviceRoutes()
	s.probes.DB = s.DB
	s.probes.Routes(s)
	return s.checkHandlers()
}

// checkHandlers keeps a service from starting with an operation that it cannot run.
func (s *Server) checkHandlers() error {
	bound := s.Gate.Bound()
	for _, op := range api.Operations {
		if _, found := slices.BinarySearch(bound, op.Spec().Name); !found {
			return fmt.Errorf("the operation %s has no handler", op.Spec().Name)
		}
	}
	return nil
}
