# What bist gen achieves on real libraries. GENERATE holds flags and jobs; -h lists them.
.PHONY: bench-generate
bench-generate: $(BIST)
	go run ./bench/generate -bist $(BIST) $(or $(GENERATE),-j 2 coverage own harness)
