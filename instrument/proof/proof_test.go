package proof_test

import (
	"testing"

	"bist/instrument/proof"
	"bist/preproc/flow"
	"bist/preproc/preproctest"
)

// TestFacts looks at the access in each body's last statement, which is a return.
func TestFacts(t *testing.T) {
	set := func(a *proof.Access) bool { return a.Set }
	nonNull := func(a *proof.Access) bool { return a.NonNull }
	valid := func(a *proof.Access) bool { return a.Valid }
	near := func(a *proof.Access) bool { return a.Near }
	for _, test := range []struct {
		body   string
		fact   func(*proof.Access) bool
		proven bool
	}{
		{"int x; if (n) x = 1; else x = 2; return x;", set, true},
		{"int x; if (n) x = 1; return x;", set, false},
		{"int x; while (n--) x = 1; return x;", set, false},
		{"int x, y = x; return y;", set, false},
		{"if (n) goto end; int x = 1; end:; return x;", set, false},
		{"*p = 1; other(); return *p;", nonNull, true},
		{"if (!p) other(); return *p;", nonNull, false},
		{"*p = 1; p = q; return *p;", nonNull, false},
		{"*p = 1; return *p;", valid, true},
		{"*p = 1; other(); return *p;", valid, false},
		{"*p = 1; p++; return *p;", valid, false},
		{"p[n] = 1; n++; return p[n];", valid, false},
		{"*--p = 1; return *p;", valid, true},
		{"*p = 1; return *--p;", valid, false},
		{"*p++ = 1; return *p;", valid, false},
		{"struct { int a[9], b, c; } *s = (void *)p; s[n].b = 1; return s[n].c;", near, true},
		{"struct { int a[9], b, c; } *s = (void *)p; s[n].b = 1; return s[n + 1].b;", near, false},
		{"p[n] = 1; n++; return p[n + 1];", near, true},
		{"int i = 0; while (i < n) p[i++] = 1; return p[i];", near, true},
		{"int i = 0; while (i < n) i++; return p[i];", near, false},
		{"p[n] = 1; n += 3; return p[n + 2];", near, false},
		{"p[n] = 1; p = q; return p[n + 1];", near, false},
		{"unsigned i = n; p[i] = 1; i--; return p[i];", near, false},
		{"int **rows = (int **)q; rows[n][n] = 1; n++; return rows[n][n];", near, false},
	} {
		t.Run(test.body, func(t *testing.T) {
			t.Parallel()
			unit := preproctest.Load(t, "gcc", "void other(void); int f(int n, int *p, int *q) {"+test.body+"}")
			f := unit.Functions[0]
			known := proof.Prove(unit, flow.Build(f), proof.Placement{})
			if access := known.Accesses[f.Body.List[len(f.Body.List)-1].X]; test.fact(access) != test.proven {
				t.Errorf("got %+v", access)
			}
		})
	}
}

func TestRanges(t *testing.T) {
	for text, want := range map[string][2]float64{
		"byte + byte": {0, 510}, "byte - 1": {-1, 254}, "n & 15": {0, 15}, "byte >> 4": {0, 15}, "byte % 10": {0, 9},
		"n < 3": {0, 1}, "n ? 2 : 9": {2, 9}, "byte | 256": {0, 511}, "(signed char)byte": {-128, 127},
		"n % 10": {-1 << 31, 1<<31 - 1}, "byte - 1u": {0, 1<<32 - 1},
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			unit := preproctest.Load(t, "gcc", "long f(unsigned char byte, int n) { return "+text+"; }")
			if got := proof.RangeOf(unit.Functions[0].Body.List[0].X); got != (proof.Range{Low: want[0], High: want[1]}) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}
