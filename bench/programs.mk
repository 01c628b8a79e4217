# Real programs, from Debian's source packages. Flags go in BENCH and CORPUS; -h lists them.
.PHONY: bench corpus

bench: $(BIST)
	go run ./bench/speed -bist $(BIST) $(BENCH)

corpus: $(BIST)
	go run ./bench/corpus -bist $(BIST) $(CORPUS)
