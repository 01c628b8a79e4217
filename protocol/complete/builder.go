package complete

import (
	"math"
	"math/rand/v2"
	"slices"

	"bist/protocol/mealy"
)

// tuning holds the weights of the greedy choices. None of them bears on the guarantee.
type tuning struct {
	beam   int     // sequences kept at each length
	owed   float32 // how much it counts that a rival has yet to be given the sequence
	again  float32 // the expected length of a further separating sequence
	crowd  float32 // further sequences for each doubling of the rivals left
	share  float32 // further sequences if all the rivals are left
	alive  float32 // further inputs for each doubling of the rivals that a sequence has yet to tell apart
	entry  float32 // the share of a state's depth that it costs to get there
	ending float32 // how much it counts that a test ends where there is work left
}

var firstTuning = tuning{beam: 6, owed: 0.2, again: 6, crowd: 0.2, share: 1.5, alive: 0.3, entry: 0.6, ending: 0.15}

// varied scales each weight at random, by up to two either way.
func (t tuning) varied(random *rand.Rand) tuning {
	for _, weight := range []*float32{&t.owed, &t.again, &t.crowd, &t.share, &t.alive, &t.entry, &t.ending} {
		*weight *= float32(math.Exp2(2*random.Float64() - 1))
	}
	return t
}

// builder makes one suite.
type builder struct {
	*knowledge
	separation *mealy.Separation
	tuning     tuning
	random     *rand.Rand
	extra      int
	longest    int // the longest separating sequence that the search considers
	unproven   []int
	basis      []class
	logs       []float32
	scratch    []rival
	work       int
}

func newBuilder(m *mealy.Table, separation *mealy.Separation, extra int, t tuning, random *rand.Rand) *builder {
	b := &builder{knowledge: newKnowledge(m), separation: separation, tuning: t, random: random, extra: extra}
	b.unproven = make([]int, b.states)
	for state := range b.states {
		b.basis = append(b.basis, class(state))
		b.logs = append(b.logs, float32(math.Log2(float64(max(state, 1)))))
		for other := range state {
			b.longest = max(b.longest, separation.Length(state, other))
		}
		for input := range m.Inputs {
			if b.isOpen(state, input) {
				b.unproven[state]++
			}
		}
	}
	b.longest += 8 + int(b.logs[b.states-1])
	return b
}

func (b *builder) isOpen(state, input int) bool {
	next, _ := b.Step(state, input)
	return next != mealy.Undefined && !b.inBasis(b.next(class(state), input))
}

func (b *builder) build() {
	for _, state := range b.random.Perm(b.states) {
		b.separate(class(state), b.rivalsOf(class(state), nil))
	}
	for {
		state, input, found := b.pick()
		if !found {
			return
		}
		c := b.apply(class(state), []int{input})
		b.converge(c, b.state[c], nil, b.extra)
		b.prove(class(state), input)
		b.unproven[state]--
	}
}

// rivalsOf returns the classes of the basis and of a trail that stand for other states than c does.
func (b *builder) rivalsOf(c class, trail []class) []class {
	return slices.DeleteFunc(slices.Concat(b.basis, trail), func(r class) bool { return b.state[r] == b.state[c] })
}

// converge adds the tests which prove that two classes of one model state are one state of the implementation.
//
// Were they not, then along the shortest sequence that shows it, they would differ at each of the first depth+1
// places. If all those places are apart from each other and from the basis wherever the model's states differ, each
// place adds one state to the basis, which is one more than the implementation may have.
func (b *builder) converge(c, d class, trail []class, depth int) {
	if c == d {
		return
	}
	for _, side := range []class{c, d} {
		if !b.inBasis(side) {
			trail = append(slices.Clip(trail), side)
		}
	}
	// Going deeper first, the longer tests often separate these two as well.
	for input := 0; depth > 0 && input < b.Inputs; input++ {
		if next, _ := b.Step(int(b.state[c]), input); next != mealy.Undefined {
			b.converge(b.apply(c, []int{input}), b.apply(d, []int{input}), trail, depth-1)
		}
	}
	for _, side := range []class{c, d} {
		if !b.inBasis(side) {
			b.separate(side, b.rivalsOf(side, trail))
		}
	}
}

// pick chooses the next transition to prove: one that a test has begun, in a state where a test ends if possible.
func (b *builder) pick() (state, input int, found bool) {
	best := float32(-1)
	for s := range b.states {
		worth := b.endingWorth(s)
		if worth == 0 {
			continue
		}
		if len(b.ends[s]) == 0 {
			worth = 0
		}
		for i := range b.Inputs {
			if !b.isOpen(s, i) {
				continue
			}
			score := worth + b.random.Float32()
			if b.next(class(s), i) != unknown {
				score += float32(b.states + 1)
			}
			if score > best {
				best, state, input, found = score, s, i, true
			}
		}
		b.work += b.Inputs
	}
	return state, input, found
}
