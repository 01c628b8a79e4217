package main

import "testing"

func TestMostCasesAreFoundAndNoTwinIsFlagged(t *testing.T) {
	const count = 500
	missed, flagged, err := score(t.TempDir(), generate(7, count))
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range flagged {
		t.Errorf("flagged the twin of %s:\n%s%s", s.title, s.near, s.far)
	}
	if len(missed) > count/50 {
		t.Errorf("missed %d of %d cases, such as %s:\n%s%s", len(missed), count, missed[0].title, missed[0].near, missed[0].far)
	}
}
