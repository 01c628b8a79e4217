# Other C libraries and processors, under qemu. TARGETS holds more flags and files of cases; -h lists the flags.
CROSS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/bist-cross
.PHONY: targets targets-hosted targets-tools

targets: targets-hosted

targets-tools:
	bench/targets/tools "$(CROSS)"

targets-hosted: $(BIST) targets-tools
	PATH="$$PATH:$(CROSS)/usr/bin" go run ./bench/targets -bist $(BIST) $(TARGETS) $(wildcard testdata/cases/*.c)
