package conform

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"bist/internal/datadir"
	"bist/internal/finding"
	"bist/runtime/rundata"
)

// Probes reads what a test-mode build records. Each process gets a run of its own name; any other program ignores it.
type Probes struct {
	Prefix  string // of the runs' names
	dataDir string
	Dirs    func() []string // where maps may be

	mutex    sync.Mutex
	maps     map[string]*rundata.Map
	reported map[string]int // by run: how many of its findings have been given to a test
}

// Branch is one outcome of a condition or a switch.
type Branch struct {
	finding.Position
	Outcome            string
	ordinal, condition int
}

func (b Branch) compare(other Branch) int {
	return cmp.Or(b.Compare(other.Position), b.ordinal-other.ordinal, b.condition-other.condition, cmp.Compare(b.Outcome, other.Outcome))
}

// NewProbes names the runs after the model and the time. They go to the data folder nearest to the program, if there
// is one, or else to the working folder's.
func NewProbes(modelFile string, command []string, workingDir string) *Probes {
	var near []string
	if command != nil {
		if program, err := exec.LookPath(command[0]); err == nil {
			program, _ = filepath.Abs(program)
			near = datadir.Above(filepath.Dir(program))
		}
	}
	near = slices.Concat(near, datadir.Above(workingDir), []string{datadir.In(workingDir)})
	name := strings.Map(func(r rune) rune {
		if r < '0' || r > 'z' || strings.ContainsRune(":;<=>?@[\\]^`", r) {
			return '-'
		}
		return r
	}, strings.TrimSuffix(filepath.Base(modelFile), filepath.Ext(modelFile)))
	return &Probes{
		Prefix: fmt.Sprintf("model-%.40s-%s-%d-", name, time.Now().Format("150405"), os.Getpid()), dataDir: near[0],
		Dirs: sync.OnceValue(func() []string { return slices.Concat(near, datadir.Find(workingDir)) }),
		maps: map[string]*rundata.Map{}, reported: map[string]int{},
	}
}

// Units returns those that have run. There are none unless the implementation is a test-mode build.
func (p *Probes) Units() []string { return slices.Sorted(maps.Keys(p.maps)) }

func (p *Probes) environment(run string) []string {
	options := strings.TrimSpace(os.Getenv("BIST_OPTIONS") + " run=" + p.Prefix + run)
	return []string{"BIST_OPTIONS=" + options, datadir.Variable + "=" + p.dataDir}
}

func (p *Probes) dir(run string) string { return rundata.RunDir(p.dataDir, p.Prefix+run) }

// forget drops a run that is no test of the suite.
func (p *Probes) forget(run string) {
	os.RemoveAll(p.dir(run))
	delete(p.reported, run)
}

func (p *Probes) newFindings(run string) ([]finding.Finding, error) {
	all, err := rundata.RunFindings(p.dataDir, p.Prefix+run)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	fresh := append([]finding.Finding(nil), all[min(p.reported[run], len(all)):]...)
	p.reported[run] = len(all)
	return fresh, err
}

// branches returns those that a run has taken so far.
func (p *Probes) branches(run string) ([]Branch, error) {
	lanes, _ := os.ReadDir(p.dir(run)) // there is none for a plain program
	taken := map[Branch]bool{}
	for _, lane := range lanes {
		if filepath.Ext(lane.Name()) != ".flags" {
			continue
		}
		flags, err := rundata.ReadFlags(filepath.Join(p.dir(run), lane.Name()))
		if errors.Is(err, rundata.ErrUnfinished) {
			continue
		} else if err != nil {
			return nil, err
		}
		for id, stored := range flags.Units {
			if m := p.mapOf(id); m != nil && m.Check(stored) == nil {
				hits := m.NewHits()
				m.Add(hits, stored)
				addTaken(taken, m, hits)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(taken), Branch.compare), nil
}

func (p *Probes) mapOf(id string) *rundata.Map {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if _, tried := p.maps[id]; !tried {
		for _, dir := range p.Dirs() {
			if p.maps[id], _ = rundata.ReadMap(rundata.MapPath(dir, id)); p.maps[id] != nil {
				break
			}
		}
	}
	return p.maps[id]
}

func addTaken(taken map[Branch]bool, m *rundata.Map, hits rundata.Hits) {
	for _, file := range m.Files {
		at := func(place rundata.Place) finding.Position {
			return finding.Position{File: file.Path, Line: place.Line, Column: place.Column}
		}
		for _, decision := range file.Decisions {
			for i, condition := range decision.Conditions {
				for _, truth := range []bool{true, false} {
					if hits[condition.Outcome(truth).Taken] > 0 {
						taken[Branch{at(condition.Place), fmt.Sprintf("%s is %t", condition.Text, truth), decision.Ordinal, i}] = true
					}
				}
			}
		}
		for _, choice := range file.Switches {
			for i, arm := range choice.Arms {
				if hits[arm.Taken] > 0 {
					taken[Branch{at(choice.Place), cmp.Or(strings.Join(arm.Labels, ", "), "no case"), choice.Ordinal, i}] = true
				}
			}
		}
	}
}

func (p *Probes) markNew(results []*Result) {
	seen := map[Branch]bool{}
	for _, result := range results {
		for _, branch := range result.Branches {
			if !seen[branch] {
				seen[branch], result.NewBranches = true, append(result.NewBranches, branch)
			}
		}
	}
}
