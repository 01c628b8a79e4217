# What bist gen achieves on real libraries. GENERATE holds flags and a job; -h lists them.
.PHONY: bench-generate
bench-generate: $(BIST)
	go run ./bench/generate -bist $(BIST) $(or $(GENERATE),coverage)
