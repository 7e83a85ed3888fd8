PREFIX ?= $(HOME)/.local
TESTFLAGS ?=

.PHONY: run build install test generate lint bench clean

run: build
	@bin/pfin demo

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o bin/ ./cmd/...

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install bin/pfin bin/pfin-mcp '$(DESTDIR)$(PREFIX)/bin'
	@case ':$(PATH):' in *':$(PREFIX)/bin:'*) ;; *) echo 'Add $(PREFIX)/bin to your PATH.';; esac

# Tests that lack a program note it in the log. PFIN_TEST_NO_SKIP=1 fails them instead.
test:
	@log=$$(mktemp); PFIN_TEST_SKIP_LOG=$$log go test -count=1 $(TESTFLAGS) ./...; status=$$?; \
	if [ -s $$log ]; then echo; echo 'Skipped:'; sort -u $$log | sed 's/^/  /'; else echo 'No test was skipped.'; fi; \
	rm -f $$log; exit $$status

generate:
	go generate ./...

lint: node_modules
	go vet ./...
	golangci-lint run
	npm run --silent check

bench: build node_modules
	go run ./bench

node_modules: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

clean:
	rm -rf bin node_modules
