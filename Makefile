BIST := $(CURDIR)/bin/bist
GOLANGCI_LINT ?= golangci-lint

.PHONY: build test lint clean $(BIST)

build: $(BIST)

# Go knows what is out of date, so this always runs.
$(BIST):
	CGO_ENABLED=0 go build -o $@ ./cmd/bist

test:
	go test ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run

clean:
	rm -rf bin dist

-include bench/*.mk
