package boundary

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
)

// spell writes the values in order, each invalid one behind a "!".
func spell[T any](cases []Case[T]) string {
	var words []string
	for _, c := range cases {
		word := fmt.Sprint(c.Value)
		if !c.Valid {
			word = "!" + word
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestCases(t *testing.T) {
	for name, c := range map[string]struct{ got, want string }{
		"int8":     {spell(IntType(8, true).Cases()), "42 -128 127 -127 126 0 1 -1 !-129 !128"},
		"uint64":   {spell(IntType(64, false).Cases()), "42 0 18446744073709551615 1 18446744073709551614 !-1 !18446744073709551616"},
		"constant": {spell(Ints(10, 20).Cases(big.NewInt(13), big.NewInt(99))), "15 10 20 11 19 13 12 14 !9 !21"},
		"single":   {spell(Ints(7, 7).Cases()), "7 !6 !8"},
		"float32":  {spell(FloatRange{2, 4, 32}.Cases()), "3 2 4 2.000000238418579 3.999999761581421 !1.9999998807907104 !4.000000476837158 !NaN"},
		"string":   {spell(StringRange{1, 8}.Cases("GET")), "abcde a abcdefgh ab abcdefg GET GETa GE GEx ! !abcdefghi"},
		"empty":    {spell(StringRange{0, 1}.Cases()), " a !ab"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", name, c.got, c.want)
		}
	}
}

func TestWholeFloatTypeHasInfiniteNeighbours(t *testing.T) {
	for _, bits := range []int{32, 64} {
		if got := spell(FloatType(bits).Cases()); !strings.HasSuffix(got, "!-Inf !+Inf !NaN") {
			t.Errorf("%d bits: %s", bits, got)
		}
	}
}
