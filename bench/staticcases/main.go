// Command staticcases scores the static checks on generated cases. Each crosses a kind of fault with a control shape
// and a data shape, and has a correct twin. A case is found if its rule is reported in it; a twin is flagged by any
// finding at all.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bist/internal/finding"
	"bist/preproc"
	"bist/preproc/analysis"
)

// sample is a case or a twin.
type sample struct {
	prefix, title string
	rule          finding.Rule
	faulty        bool
	near, far     string
}

func generate(seed uint64, count int) (samples []sample) {
	random := rand.New(rand.NewPCG(seed, 0))
	for len(samples) < 2*count {
		k, c, d := kinds[random.IntN(len(kinds))], controls[random.IntN(len(controls))], dataFlows[random.IntN(len(dataFlows))]
		if k.usesFrame && d.away || k.badSink != "" && (c.skips || d.keeps) {
			continue
		}
		noise := noises[random.IntN(len(noises))]
		for _, faulty := range []bool{true, false} {
			samples = append(samples, write(fmt.Sprintf("case%d_", len(samples)), k, c, d, noise, faulty))
		}
	}
	return samples
}

func write(prefix string, k kind, c control, d dataFlow, noise string, faulty bool) sample {
	body, sink := c.twin, k.sink
	sources := map[string]string{"GOOD": k.good, "BAD": k.bad, "SOURCE": k.good, "OTHER": k.bad}
	switch {
	case c.plain == "" && faulty:
		body = c.faulty
	case c.plain == "":
	case faulty && k.badSink != "":
		body, sink = c.plain, k.badSink
	case faulty:
		body, sources["SOURCE"], sources["OTHER"] = c.plain, k.bad, k.good
	default:
		body = c.plain
	}
	if !faulty && c.plain == "" && !c.skips && k.badSink == "" && strings.Contains(k.bad, "malloc") && !strings.Contains(k.bad, "free") {
		sources["BAD"] = "" // the twin keeps the sink, which frees the block, away from it
	}
	if !faulty && (d.away && k.unsetValue || k.rule == finding.UseAfterScope) {
		sources["BAD"], sources["OTHER"] = "", "" // such a source is a fault in itself
	}
	var near, far string
	if !d.away {
		near, far = d.near, d.far
	}
	for _, role := range slices.Sorted(maps.Keys(sources)) {
		source := sources[role]
		if d.away && source != "" && strings.Contains(body, role) {
			fill := strings.NewReplacer("ROLE", strings.ToLower(role), "SOURCE", source)
			near, far, source = near+fill.Replace(d.near)+"\n", far+fill.Replace(d.far)+"\n", fill.Replace(d.source)
		}
		body = strings.ReplaceAll(body, role, source)
	}
	body = strings.NewReplacer("NOISE", noise, "SINK", d.sink).Replace(body)
	near += "\nvoid @run(int n) { $ data; int ints[10]; char small[50], large[100];\n" + body + "\n}\n"
	finish := func(text string) string {
		for _, name := range slices.Sorted(maps.Keys(returners)) {
			if strings.Contains(text, name) {
				text = returners[name] + text
			}
		}
		// Each case prints text by itself, or a fault in doing so would be reported for one of them only.
		if text = strings.ReplaceAll(text, "SINK", sink); strings.Contains(text, "show_text") {
			text = showText + strings.ReplaceAll(text, "show_text", "@show_text")
		}
		return strings.NewReplacer("@", prefix, "$", prefix+"type").Replace("typedef " + k.typ + " $;\n" + text + "\n")
	}
	return sample{prefix, k.name + ", " + c.name + ", " + d.name, k.rule, faulty, finish(near), finish(far)}
}

// score checks the samples as one program in a folder, and returns the cases missed and the twins flagged.
func score(dir string, samples []sample) (missed, flagged []sample, err error) {
	var near, far strings.Builder
	for _, s := range samples {
		near.WriteString(s.near)
		far.WriteString(s.far)
	}
	var files []*analysis.File
	for _, file := range [][2]string{{"near.c", near.String()}, {"far.c", far.String()}, {"support.c", support}} {
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(header+file[1]), 0o666); err != nil {
			return nil, nil, err
		}
		unit, err := preproc.Load(context.Background(), preproc.Source{Path: file[0], Dir: dir, Compiler: []string{"gcc"}})
		if err != nil {
			return nil, nil, err
		}
		files = append(files, analysis.Digest(unit, nil))
	}
	rules := map[string][]finding.Rule{}
	for _, f := range analysis.Check(files, analysis.Options{}).Findings {
		prefix, _, _ := strings.Cut(f.Function, "_")
		rules[prefix+"_"] = append(rules[prefix+"_"], f.Rule)
	}
	for _, s := range samples {
		if s.faulty && !slices.Contains(rules[s.prefix], s.rule) {
			missed = append(missed, s)
		} else if !s.faulty && len(rules[s.prefix]) > 0 {
			flagged = append(flagged, s)
		}
	}
	return missed, flagged, nil
}

func main() {
	seed, count := flag.Uint64("seed", 1, "the random seed"), flag.Int("cases", 3000, "how many cases, each with a twin")
	dir := flag.String("dir", ".", "the folder to write the cases to")
	flag.Parse()
	if err := os.MkdirAll(*dir, 0o777); err != nil {
		log.Fatal(err)
	}
	missed, flagged, err := score(*dir, generate(*seed, *count))
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range missed {
		fmt.Println("missed ", s.prefix, s.title)
	}
	for _, s := range flagged {
		fmt.Println("flagged", s.prefix, s.title)
	}
	total := float64(*count) / 100
	fmt.Printf("seed %d: found %d of %d cases (%.1f%%), flagged %d of their twins (%.2f%%)\n",
		*seed, *count-len(missed), *count, float64(*count-len(missed))/total, len(flagged), float64(len(flagged))/total)
}
