# The static checks: on generated cases, and on real programs beside their peers. Flags go in STATIC; -h lists them.
.PHONY: bench-static-cases bench-static-findings bench-static-deletions bench-static-speed

bench-static-cases:
	dir=$$(mktemp -d) && go run ./bench/staticcases -dir $$dir $(STATIC); status=$$?; rm -rf $$dir; exit $$status

bench-static-findings bench-static-deletions bench-static-speed: bench-static-%: $(BIST)
	go run ./bench/staticreal -bist $(BIST) $(STATIC) $*
