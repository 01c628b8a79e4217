# Coverage beside gcov and gcovr. NEW_GCC is the path of gcc 14 or later, with its gcov beside it.
.PHONY: gcov-agreement bench-report formats mcdc

gcov-agreement: $(BIST)
	go run ./bench/coverage -bist $(BIST) agreement $(PROGRAMS)

bench-report: $(BIST)
	go run ./bench/coverage -bist $(BIST) html $(PROGRAMS)

formats:
	SCHEMAS=$$(go run ./bench/coverage schemas) go test ./report -run FormatsAgree -count 1 -v

mcdc:
	@test -n "$(NEW_GCC)" || { echo "usage: make mcdc NEW_GCC=PATH" >&2; exit 2; }
	NEW_GCC=$(NEW_GCC) go test ./report -run MCDC -count 1 -v
