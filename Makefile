BIST := $(CURDIR)/bin/bist
GOLANGCI_LINT ?= golangci-lint
PREFIX ?= /usr/local
# A tag such as v1.2 names the version; before the first, the last commit's date does.
VERSION ?= $(or $(patsubst v%,%,$(shell git describe --tags --match 'v[0-9]*' 2>/dev/null)),\
	0.0$(shell git log -1 --date=format:%Y%m%d --format=.%cd+%h 2>/dev/null))
GO_FLAGS = -ldflags '-X main.release=$(strip $(VERSION))'
PACKAGE = bist-$(strip $(VERSION))-$(shell go env GOOS)-$(shell go env GOARCH)
MAINTAINER ?= The bist project <bist@localhost>

.PHONY: build example test lint install uninstall dist clean $(BIST)

build: $(BIST)

# Go knows what is out of date, so this always runs.
$(BIST):
	CGO_ENABLED=0 go build $(GO_FLAGS) -o $@ ./cmd/bist

# The example has faults, so status 1 is the one to expect.
example: $(BIST)
	$(BIST) run examples/grades || [ $$? = 1 ]

test:
	go test ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run

# Only bash expands the tilde of PREFIX=~/.local.
root = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))

install: $(BIST)
	install -d "$(root)/share/man/man1" "$(root)/share/doc/bist" "$(root)/share/bash-completion/completions" \
		"$(root)/share/zsh/site-functions" "$(root)/share/fish/vendor_completions.d"
	install -D $(BIST) "$(root)/bin/bist"
	CGO_ENABLED=0 go run $(GO_FLAGS) -tags manual ./cmd/bist manual "$(root)/share/man/man1"
	$(BIST) completion bash >"$(root)/share/bash-completion/completions/bist"
	$(BIST) completion zsh >"$(root)/share/zsh/site-functions/_bist"
	$(BIST) completion fish >"$(root)/share/fish/vendor_completions.d/bist.fish"
	tar -c --exclude=.bist --exclude=bist-out --exclude='*.o' $(wildcard README.md LICENSE) docs examples | \
		tar -x --no-same-owner -C "$(root)/share/doc/bist"

uninstall:
	cd "$(root)" && rm -rf bin/bist share/doc/bist share/man/man1/bist.1 share/man/man1/bist-*.1 \
		share/bash-completion/completions/bist share/zsh/site-functions/_bist share/fish/vendor_completions.d/bist.fish

dist:
	rm -rf dist
	umask 022 && $(MAKE) install DESTDIR= PREFIX="$(CURDIR)/dist/$(PACKAGE)"
	tar -czf dist/$(PACKAGE).tar.gz --owner=0 --group=0 -C dist $(PACKAGE)
	install -d dist/deb/DEBIAN
	mv dist/$(PACKAGE) dist/deb/usr
	mv dist/deb/usr/share/zsh/site-functions dist/deb/usr/share/zsh/vendor-completions
	gzip -9n dist/deb/usr/share/man/man1/*.1
	printf '%s\n' 'Package: bist' 'Version: $(strip $(VERSION))' "Architecture: $$(dpkg --print-architecture)" \
		'Maintainer: $(MAINTAINER)' 'Section: devel' 'Priority: optional' 'Depends: gcc | c-compiler, libc6-dev | libc-dev' \
		"Installed-Size: $$(du -sk dist/deb/usr | cut -f1)" 'Description: built-in self-test for C' \
		' Finds memory faults and uninitialized variables, and measures branch coverage,' \
		' from one build of a C program.' >dist/deb/DEBIAN/control
	dpkg-deb -Zgzip --root-owner-group --build dist/deb dist
	rm -rf dist/deb

clean:
	rm -rf bin dist

-include bench/*.mk
