# Other C libraries and processors, under qemu. TARGETS holds more flags and files of cases; -h lists the flags.
CROSS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/bist-cross
.PHONY: targets targets-hosted targets-bare targets-tools

targets: targets-hosted targets-bare

targets-tools:
	bench/targets/tools "$(CROSS)"

targets-hosted: $(BIST) targets-tools
	PATH="$$PATH:$(CROSS)/usr/bin" go run ./bench/targets -bist $(BIST) $(TARGETS) $(wildcard testdata/cases/*.c)

targets-bare: $(BIST) targets-tools
	go run ./bench/targets -bist $(BIST) -bare $(TARGETS) bench/targets/device/cases.c
	go test -count=1 ./cmd/bist -run TestScripts/bare-metal
