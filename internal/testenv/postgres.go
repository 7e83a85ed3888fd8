package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Postgres returns the URL of an empty database on a private server, or skips.
func Postgres(t testing.TB) string {
	t.Helper()
	if postgresBin() == "" {
		Skip(t, "PostgreSQL")
	}
	socketDir, err := startPostgres()
	Must(t, err)
	name := "test_" + strings.ToLower(rand.Text())
	Must(t, execPostgres(socketDir, "CREATE DATABASE "+name))
	return postgresURL(socketDir, name)
}

// EachDatabase runs a test on an empty SQLite file and on an empty PostgreSQL database.
func EachDatabase(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "pfin.db")) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

func postgresBin() string {
	if path, err := exec.LookPath("initdb"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			return filepath.Dir(path)
		}
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(slices.Max(found))
	}
	return ""
}

// The server listens on a socket in its own folder, and on no port.
var startPostgres = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "pfin-pg-")
	if err != nil {
		return "", err
	}
	command := func(name string, args ...string) (*exec.Cmd, error) {
		cmd := exec.Command(filepath.Join(postgresBin(), name), append(args, "-D", filepath.Join(dir, "data"))...)
		cmd.Dir = dir
		return cmd, dropRoot(cmd, dir)
	}
	initdb, err := command("initdb", "--auth=trust", "--username=pfin", "--encoding=UTF8", "--locale=C", "--no-sync")
	if err != nil {
		return "", err
	}
	if output, err := initdb.CombinedOutput(); err != nil {
		return "", fmt.Errorf("initdb: %w: %s", err, output)
	}
	server, err := command("postgres", "-k", dir, "-c", "listen_addresses=", "-c", "fsync=off", "-c", "max_connections=300")
	if err != nil {
		return "", err
	}
	if err := server.Start(); err != nil {
		return "", err
	}
	atExit(func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait()
		_ = os.RemoveAll(dir)
	})
	for range 1000 {
		if err = execPostgres(dir, "SELECT 1"); err == nil {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return dir, err
})

func postgresURL(socketDir, database string) string {
	return "postgres://pfin@/" + database + "?host=" + url.QueryEscape(socketDir)
}

func execPostgres(socketDir, statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, postgresURL(socketDir, "postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
