# Suite sizes, mutant kills and times of `bist model gen`. MODELS is a folder of public models: see bench/protocol/main.go.
.PHONY: bench-protocol
bench-protocol: $(BIST)
	@test -n "$(MODELS)" || { echo "usage: make bench-protocol MODELS=DIR" >&2; exit 2; }
	go run ./bench/protocol $(BIST) "$(MODELS)"
