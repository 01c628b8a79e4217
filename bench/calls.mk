# The cost of each common library call: plain, under -fsanitize=address, and in test mode.
.PHONY: bench-calls
bench-calls: $(BIST)
	@work=$$(mktemp -d) && trap 'rm -r "$$work"' EXIT && export BIST_DIR=$$work/data && \
	gcc -O2 bench/calls/calls.c -o $$work/plain && $$work/plain > $$work/1 && \
	gcc -O2 -fsanitize=address bench/calls/calls.c -o $$work/asan && ASAN_OPTIONS=detect_leaks=0 $$work/asan | cut -c17- > $$work/2 && \
	$(BIST) cc -O2 bench/calls/calls.c -o $$work/bist && $$work/bist | cut -c17- > $$work/3 && \
	printf '%-16s%8s%8s%8s\n' 'ns a call' plain asan bist && paste -d '' $$work/1 $$work/2 $$work/3
