package complete

import (
	"math"
	"slices"

	"bist/protocol/mealy"
)

// rival is a class that the class being identified must be told from, as it stands after the inputs so far.
type rival struct {
	at    class // unknown once the inputs leave what the tests have tried there
	state int32
	owed  float32 // the cost of trying them
}

// trial is a candidate separating sequence.
type trial struct {
	inputs []int
	at     class
	state  int
	rivals []rival // those that may yet be told apart
	lost   int     // rivals that can no longer be
	cost   float32
	score  float32
}

// separate adds tests until a class is apart from each of its rivals. It reorders rivals.
func (b *builder) separate(c class, rivals []class) {
	for {
		rivals = slices.DeleteFunc(rivals, func(r class) bool { return b.isApart(c, r) })
		if len(rivals) == 0 {
			return
		}
		inputs := b.search(c, rivals)
		b.apply(c, inputs)
		for _, r := range rivals {
			if n := b.differAfter(int(b.state[c]), int(b.state[r]), inputs); n > 0 && !b.isApart(c, r) {
				b.apply(r, inputs[:n])
			}
		}
	}
}

// isApart is apart for any two classes. Two of the basis are compared only while it is still a tree.
func (b *builder) isApart(c, r class) bool {
	if b.inBasis(c) {
		c, r = r, c
	}
	b.work++
	return b.apart(c, r)
}

// differAfter returns how many of the inputs it takes to tell two states apart, or 0 if they do not.
func (b *builder) differAfter(x, y int, inputs []int) int {
	for i, input := range inputs {
		var p, q int
		x, p = b.Step(x, input)
		y, q = b.Step(y, input)
		if q == mealy.Undefined {
			break
		}
		if p != q {
			return i + 1
		}
	}
	return 0
}

// search runs a beam search for the sequence that tells the most rivals apart for the fewest new inputs.
// It always tells at least one apart.
func (b *builder) search(c class, rivals []class) []int {
	start := trial{at: c, state: int(b.state[c])}
	for _, r := range rivals {
		start.rivals = append(start.rivals, rival{at: r, state: b.state[r]})
	}
	again := b.entryCost(c) + b.tuning.again
	// Each further sequence costs a new test, and a few rivals need nearly as many sequences as a crowd does.
	penalty := func(left int) float32 {
		if left == 0 {
			return 0
		}
		return again * (1 + b.tuning.crowd*b.log(left) + b.tuning.share*float32(left)/float32(len(rivals)))
	}
	best := trial{score: math.MaxFloat32}
	for beam := []trial{start}; len(beam) > 0 && len(beam[0].inputs) < b.longest; {
		var deeper []trial
		for i := range beam {
			for input := range b.Inputs {
				t, farthest, ok := b.extend(&beam[i], input)
				if !ok {
					continue
				}
				left := t.lost + len(t.rivals)
				whole := t.cost + penalty(left) - b.tuning.ending*b.endingWorth(t.state)
				bound := t.cost + penalty(t.lost)
				t.score = bound + float32(farthest) + b.tuning.alive*b.log(len(t.rivals))
				isBest := left < len(rivals) && whole < best.score
				goesOn := len(t.rivals) > 0 && bound < best.score && (len(deeper) < b.tuning.beam || t.score < deeper[len(deeper)-1].score) &&
					!t.sameAs(beam[i]) && !slices.ContainsFunc(deeper, func(other trial) bool { return other.score <= t.score && t.sameAs(other) })
				if isBest || goesOn {
					t.inputs = append(slices.Clip(beam[i].inputs), input)
				}
				if isBest {
					best = trial{inputs: t.inputs, score: whole}
				}
				if goesOn {
					t.rivals = slices.Clone(t.rivals)
					at := slices.IndexFunc(deeper, func(other trial) bool { return t.score < other.score })
					if at < 0 {
						at = len(deeper)
					}
					deeper = slices.Insert(deeper, at, t)[:min(len(deeper)+1, b.tuning.beam)]
				}
			}
		}
		beam = deeper
	}
	if best.inputs == nil {
		return b.separation.Sequence(int(b.state[c]), int(b.state[rivals[0]]))
	}
	return best.inputs
}

func (t trial) sameAs(other trial) bool {
	return t.state == other.state && slices.EqualFunc(t.rivals, other.rivals, func(x, y rival) bool { return x.state == y.state })
}

// extend gives one more input. It also returns how many more the hardest rival needs. The result's rivals are
// overwritten by the next call.
func (b *builder) extend(from *trial, input int) (t trial, farthest int, ok bool) {
	state, output := b.Step(from.state, input)
	if state == mealy.Undefined {
		return t, 0, false
	}
	t = trial{at: unknown, state: state, rivals: b.scratch[:0], lost: from.lost, cost: from.cost + 1}
	if from.at != unknown {
		if t.at = b.next(from.at, input); t.at == unknown {
			t.cost += b.entryCost(from.at)
		}
	}
	b.work += len(from.rivals) + 10
	for _, r := range from.rivals {
		cell := int(r.state)*b.Inputs + input
		r.state = b.Next[cell]
		if r.state == mealy.Undefined {
			t.lost++
			continue
		}
		if r.at == unknown {
			r.owed++
		} else if next := b.next(r.at, input); next != unknown {
			r.at = next
		} else {
			r.at, r.owed = unknown, 1+b.entryCost(r.at)
		}
		if int(b.Output[cell]) != output {
			t.cost += b.tuning.owed * r.owed
		} else if length := b.separation.Length(state, int(r.state)); length == 0 {
			t.lost++
		} else {
			t.rivals, farthest = append(t.rivals, r), max(farthest, length)
		}
	}
	b.scratch = t.rivals
	return t, farthest, true
}

func (b *builder) log(n int) float32 { return b.logs[min(n, len(b.logs)-1)] }

// entryCost estimates wayIn's cost.
func (b *builder) entryCost(c class) float32 {
	steps := 0
	for ; len(b.ends[c]) == 0; c = b.parent[c] {
		if b.inBasis(c) {
			return float32(steps) + b.tuning.entry*float32(1+len(b.access[c]))
		}
		steps++
	}
	return float32(steps)
}

// endingWorth is what a test that ends in the state saves the next one.
func (b *builder) endingWorth(state int) float32 {
	if b.unproven[state] == 0 {
		return 0
	}
	return float32(1 + len(b.access[state]))
}
