/* Several callers that go wrong in one callee. */
static int twice(const int *p) { return *p * 2; } // want error uninitialized

int first(void) { int a; return twice(&a); }
int second(void) { int b; return twice(&b); }
int third(void) { int c; return twice(&c); } // bist:ignore uninitialized
