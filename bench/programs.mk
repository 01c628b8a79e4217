# Real programs, from Debian's source packages. Flags go in BENCH and CORPUS; -h lists them.
.PHONY: bench bench-packages bench-commands corpus

bench: $(BIST)
	go run ./bench/speed -bist $(BIST) $(BENCH)

bench-packages: $(BIST)
	go run ./bench/speed -bist $(BIST) -packages -peers bist,asan,stack -runs 3 $(BENCH)

bench-commands: $(BIST)
	go run ./bench/speed -bist $(BIST) -only commands $(BENCH)

corpus: $(BIST)
	go run ./bench/corpus -bist $(BIST) $(CORPUS)
