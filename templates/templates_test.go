package templates

import "testing"

func TestEffectsAreResolved(t *testing.T) {
	library, err := New(nil)
	if err != nil {
		t.Fatal(err)
	}
	entry := library.Lookup("__builtin_memcpy")
	if write := entry.Writes[0]; write.At != 0 || write.From != 1 || write.Count.Parameter != 2 || entry.Returns != 0 {
		t.Errorf("memcpy is %+v", entry)
	}
	if format := library.Lookup("snprintf").Format; *format != (Format{Kind: Printf, At: 2, First: 3}) {
		t.Errorf("the format of snprintf is %+v", format)
	}
}
