package build

import (
	"path/filepath"
	"slices"
	"strings"

	"bist/preproc/project"
)

// Defines reports whether the object defines an external symbol.
func (o *Object) Defines(symbol string) bool { return slices.Contains(o.Defined, symbol) }

// WithNeeded returns an object, followed by those among the others that it needs, directly or not, much as a linker
// draws them from a library. Objects with a main are never drawn. Where several would do, the nearest file wins.
func WithNeeded(start *Object, others []*Object) []*Object {
	providers := map[string][]*Object{}
	for _, object := range others {
		if !object.Defines("main") {
			for _, symbol := range object.Defined {
				providers[symbol] = append(providers[symbol], object)
			}
		}
	}
	chosen := []*Object{start}
	for i := 0; i < len(chosen); i++ {
		for _, symbol := range chosen[i].Needed {
			candidates := providers[symbol]
			if len(candidates) == 0 || start.Defines(symbol) ||
				slices.ContainsFunc(candidates, func(o *Object) bool { return slices.Contains(chosen, o) }) {
				continue
			}
			chosen = append(chosen, slices.MaxFunc(candidates, func(a, b *Object) int { return nearness(start, a) - nearness(start, b) }))
		}
	}
	return chosen
}

// nearness grows with the beginning that two sources' paths share, and is greatest within one folder.
func nearness(a, b *Object) int {
	p, q := project.AbsPath(a.Source), project.AbsPath(b.Source)
	shared := 0
	for shared < len(p) && strings.HasPrefix(q, p[:shared+1]) {
		shared++
	}
	if filepath.Dir(p) == filepath.Dir(q) {
		shared += len(p)
	}
	return shared
}
