package complete

import (
	"slices"

	"bist/protocol/mealy"
)

// counter builds a suite by state counting, for a partial machine in which some states cannot be told apart.
//
// The shortest way from the state cover to a fault never meets the same pair of model and implementation state twice.
// So once a walk has been in a group of mutually separable states so often that these visits and the group's own
// states outnumber the implementation's, no first fault can lie beyond it.
type counter struct {
	*mealy.Table
	separation *mealy.Separation
	limit      int
	access     [][]int
	groups     [][]int
	groupsOf   [][]int // by state
	counts     []int   // by group: its states, plus the walk's visits to them
	identified []bool  // by group: whether its states' access sequences have their separating sequences
	tests      [][]int
	steps      int
}

func countStates(m *mealy.Table, separation *mealy.Separation, limit int) ([][]int, error) {
	c := &counter{Table: m, separation: separation, limit: limit, groupsOf: make([][]int, m.States())}
	c.access, _ = m.Access()
	for state := range m.States() {
		if len(c.groupsOf[state]) == 0 {
			c.addGroup(state)
		}
	}
	for state, way := range c.access {
		if !c.walk(state, way, len(way)) {
			return nil, ErrTooLarge
		}
	}
	return withoutPrefixes(c.tests), nil
}

func (c *counter) addGroup(first int) {
	group := []int{first}
	for state := range c.States() {
		if !slices.ContainsFunc(group, func(member int) bool { return c.separation.Length(member, state) == 0 }) {
			group = append(group, state)
		}
	}
	for _, member := range group {
		c.groupsOf[member] = append(c.groupsOf[member], len(c.groups))
	}
	c.groups, c.counts, c.identified = append(c.groups, group), append(c.counts, len(group)), append(c.identified, false)
}

// walk tries every way on from a test whose first inputs, up to start, are an access sequence.
func (c *counter) walk(state int, test []int, start int) bool {
	leaf := true
	for input := 0; input < c.Inputs && c.steps <= MaxSteps; input++ {
		next, _ := c.Step(state, input)
		if next == mealy.Undefined {
			continue
		}
		leaf = false
		longer, full := append(slices.Clip(test), input), -1
		c.steps++
		for _, group := range c.groupsOf[next] {
			if c.counts[group]++; c.counts[group] > c.limit {
				full = group
			}
		}
		if full >= 0 {
			c.separateVisits(longer, start, full)
		} else {
			c.walk(next, longer, start)
		}
		for _, group := range c.groupsOf[next] {
			c.counts[group]--
		}
	}
	if leaf {
		c.add(test)
	}
	return c.steps <= MaxSteps
}

func (c *counter) separateVisits(test []int, start, group int) {
	c.add(test)
	if !c.identified[group] {
		c.identified[group] = true
		for _, member := range c.groups[group] {
			c.identify(c.access[member], member, group)
		}
	}
	state := c.After(0, test[:start])
	for i := start; i < len(test); i++ {
		if state, _ = c.Step(state, test[i]); slices.Contains(c.groupsOf[state], group) {
			c.identify(test[:i+1], state, group)
		}
	}
}

func (c *counter) identify(prefix []int, state, group int) {
	for _, other := range c.groups[group] {
		if other != state {
			c.add(slices.Concat(prefix, c.separation.Sequence(min(state, other), max(state, other))))
		}
	}
}

func (c *counter) add(test []int) {
	c.tests = append(c.tests, test)
	c.steps += len(test)
}
