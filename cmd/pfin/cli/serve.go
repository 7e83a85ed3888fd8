package cli

import (
	"log/slog"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/pfin/pfin/cmd/pfin/startup"
	"github.com/pfin/pfin/config"
	"github.com/pfin/pfin/config/settings"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/service"
)

// heapBallast is never touched, so it takes no memory. The service's own heap
// is so small that under load the garbage collector would otherwise never rest.
const heapBallast = 16 << 20

func (a *app) serveCommand() *cobra.Command {
	var command *cobra.Command
	var background, noCreate bool
	command = a.simple("serve", "Run the service in the foreground; other commands start it by themselves", func() error {
		startup.CollectAsUsual()
		loaded, err := settings.Load(a.folder.Home, command.Flags())
		if err != nil {
			return usage("%v", err)
		}
		if noCreate && !databaseExists(loaded.Database) {
			return usage("there is no database, and only a pfin command creates one").WithHint("Run: pfin setup")
		}
		return a.serve(service.Options{Home: a.folder.Home, Settings: loaded, Background: background, Now: time.Now})
	})
	flags := command.Flags()
	flags.String("listen", "", "the `address` of the pages and the HTTP API; by default a remembered port on 127.0.0.1")
	flags.String("database", "", "a SQLite file or a postgres:// `URL`; by default pfin.db in pfin's folder")
	flags.String("public-url", "", "the https:// `URL` at which a network reaches the service")
	flags.String("tls-cert", "", "the TLS certificate's `file`")
	flags.String("tls-key", "", "the TLS key's `file`")
	flags.String("trusted-proxy", "", "the `addresses` or CIDR ranges of a proxy that ends TLS")
	flags.String("key-file", "", "the key `file` for unattended broker calls; several nodes need the same one")
	flags.String("metrics-listen", "", "the `address` of the Prometheus metrics; by default there are none")
	flags.String("log-format", "", "`text` or json")
	flags.String("drain", "", "how `long` a stopping node still answers, so that its balancer can notice")
	flags.BoolVar(&background, "background", false, "")
	flags.BoolVar(&noCreate, "no-create", false, "")
	flags.Lookup("background").Hidden = true
	flags.Lookup("no-create").Hidden = true
	return command
}

// databaseExists takes PostgreSQL on trust: pfin never creates that database.
func databaseExists(location string) bool {
	_, err := os.Stat(location)
	return err == nil || store.IsPostgres(location)
}

func (a *app) serve(options service.Options) error {
	ballast := make([]byte, heapBallast)
	defer runtime.KeepAlive(ballast)
	var log slog.Handler = slog.NewTextHandler(a.err, nil)
	if options.LogFormat == "json" {
		log = slog.NewJSONHandler(a.err, nil)
	}
	slog.SetDefault(slog.New(log))

	server, err := service.Start(a.ctx, options)
	if err != nil {
		return err
	}
	slog.Info("pfin is serving", "url", server.Site.URL, "version", config.Version)
	if server.MetricsAddress != "" {
		slog.Info("the metrics are served", "address", server.MetricsAddress)
	}
	if err := server.DB.Read(a.ctx, server.Auth.CheckKeyFile); ops.CodeOf(err) == ops.Locked {
		slog.Warn("broker calls that need the key file will fail on this node", "key_file", options.KeyFile, "error", err)
	}
	defer slog.Info("pfin has stopped")
	return server.Wait()
}
