package server

import (
	"cmp"
	"context"

	"github.com/pfin/pfin/internal/alpaca"
	"github.com/pfin/pfin/internal/jobs"
	"github.com/pfin/pfin/owner"
	"github.com/pfin/pfin/owner/pipeline"
	"github.com/pfin/pfin/owner/proposals"
)

func (s *Server) wireAccounts() {
	accounts := &owner.Service{DB: s.DB, Auth: s.Auth, Alpaca: cmp.Or(s.options.Alpaca, alpaca.Real), Targets: owner.FixedWeights{}}
	accounts.Bind(s.Gate)
	(&proposals.Service{Accounts: accounts, URL: s.Site.URL}).Bind(s.Gate)
	s.pipeline = &pipeline.Pipeline{Accounts: accounts}
	s.pipeline.Bind(s.Gate)
}

// startJobs begins the background work, and returns what waits for it once ctx has ended.
func (s *Server) startJobs(ctx context.Context) (wait func() error) {
	queue, stopped := jobs.New(s.DB), make(chan struct{})
	pipeline.Register(queue, s.Gate)
	go func() {
		defer close(stopped)
		if !s.options.Unscheduled {
			s.pipeline.Schedule(ctx, queue)
		}
	}()
	return func() error {
		<-stopped
		return queue.Close()
	}
}
