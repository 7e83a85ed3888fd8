// Command pfin-mcp is the MCP server that an agent's client starts. It holds no
// authority of its own: it relays calls to the service under a profile's grant.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/pfin/pfin/calc"
	"github.com/pfin/pfin/calc/artifact"
	"github.com/pfin/pfin/client"
	"github.com/pfin/pfin/config"
	"github.com/pfin/pfin/mcp"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/profiles"
)

const usage = `pfin-mcp serves pfin's tools to an MCP client, over standard input and output.

Usage: pfin-mcp [--profile NAME | --store DIR] [--toolset NAME] [--packs a,b] [doctor [--json]]

It uses PFIN_PROFILE, or else the only agent profile.
With --store, it calculates over a folder of artifacts, and opens no account.
With "doctor", it says what it would offer, and exits.

`

func main() {
	// The heap is tiny, so by default one large input would start several collections.
	debug.SetGCPercent(400)
	log.SetFlags(0)
	log.SetPrefix("pfin-mcp: ")
	toolset := flag.String("toolset", "", "offer exactly the packs of this `toolset`, less what the profile may not use")
	packList := flag.String("packs", "", "offer exactly these `packs`; with --toolset, those of them that it has")
	profile := flag.String("profile", os.Getenv("PFIN_PROFILE"), "the profile's `name`")
	var store *artifact.Folder
	flag.Func("store", "keep artifacts in this `folder`, and use no profile", func(path string) (err error) {
		store, err = artifact.NewFolder(path)
		return err
	})
	version := flag.Bool("version", false, "print the version")
	asJSON := flag.Bool("json", false, "print what doctor finds as JSON")
	flag.Usage = func() {
		fmt.Fprint(flag.CommandLine.Output(), usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	diagnose := flag.Arg(0) == "doctor"
	if diagnose {
		_ = flag.CommandLine.Parse(flag.Args()[1:]) // it exits on an error
	}

	packs, err := mcp.Select(*toolset, *packList)
	var access func() mcp.Access
	if store == nil {
		access = accessOf(*profile)
	} else {
		access = storeAccess(store)
		packs = storePacks(packs)
		err = cmp.Or(err, refuseProfileFlag())
	}
	switch {
	case err != nil:
		log.Print(err)
		os.Exit(2)
	case *version:
		fmt.Println("pfin-mcp", config.Version)
	case flag.NArg() > 0:
		log.Printf("unknown argument %q: see pfin-mcp --help", flag.Arg(0))
		os.Exit(2)
	case diagnose:
		os.Exit(doctor(packs, access(), store, *asJSON))
	default:
		if err := serve(packs, access); err != nil {
			log.Fatal(err)
		}
	}
}

// accessOf never fails: a client shows a server that exits as broken, with no
// word of why, so every problem becomes setup instructions.
func accessOf(profile string) func() mcp.Access {
	local := calc.Local{Reader: ops.Reader{Medium: ops.InLocalMCP, Profile: profile}}
	home, err := config.FindHome()
	if err != nil {
		return func() mcp.Access {
			return mcp.Access{Problem: ops.Errorf(ops.Misconfigured, "%v", err), Local: local}
		}
	}
	access := &mcp.ProfileAccess{
		Folder:     profiles.Folder{Home: home, Start: client.StartExisting},
		Name:       profile,
		AllowOwner: os.Getenv(mcp.AllowOwnerVariable) == "1",
		Local:      local,
	}
	return withCoresToSuit(access.Access)
}

func serve(packs []*ops.Pack, access func() mcp.Access) error {
	// Dying in the middle of a rotation could cost the grant.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return mcp.ServeStdio(ctx, mcp.New(packs, access), os.Stdin, os.Stdout)
}
