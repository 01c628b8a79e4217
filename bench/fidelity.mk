# Whether test mode leaves programs as they are, and what it finds. Flags go in FIDELITY and FAULTS; -h lists them.
.PHONY: torture csmith faults

CORPUS_CACHE := $(or $(BIST_CORPUS),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/bist-corpus)
TORTURE := $(CORPUS_CACHE)/testsuite/gcc.c-torture/execute

$(TORTURE):
	mkdir -p $(CORPUS_CACHE)/gcc
	cd $(CORPUS_CACHE)/gcc && apt-get download gcc-12-source && dpkg-deb -x gcc-12-source_*.deb . && \
		tar xf usr/src/gcc-12/gcc-12*.tar.xz --wildcards '*/gcc/testsuite/gcc.c-torture/execute' '*/gcc/testsuite/gcc.dg/*.h' && \
		mv gcc-12*/gcc/testsuite ..
	rm -rf $(CORPUS_CACHE)/gcc

torture: $(BIST) $(TORTURE)
	go run ./bench/fidelity -bist $(BIST) $(FIDELITY) torture $(TORTURE)

# Needs Debian's csmith and libcsmith-dev. About one program in twenty-five never ends, and is skipped.
csmith: $(BIST)
	go run ./bench/fidelity -bist $(BIST) -flags=-O1 $(FIDELITY) csmith 1 1100

faults: $(BIST)
	go run ./bench/faults -bist $(BIST) $(FAULTS)
