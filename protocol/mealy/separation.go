package mealy

// Separation knows, for each pair of states, the shortest input sequence that both take and answer differently.
type Separation struct {
	table   *Table
	states  int
	lengths []uint16
}

// Separation searches backwards from the pairs that one input tells apart.
func (m *Table) Separation() *Separation {
	n := m.States()
	s := &Separation{m, n, make([]uint16, n*n)}
	sources := make([][]int32, len(m.Next))
	for i, next := range m.Next {
		if next != Undefined {
			at := int(next)*m.Inputs + i%m.Inputs
			sources[at] = append(sources[at], int32(i/m.Inputs))
		}
	}
	var queue [][2]int32
	found := func(a, b int32, length uint16) {
		if s.Length(int(a), int(b)) == 0 {
			s.lengths[int(a)*n+int(b)], s.lengths[int(b)*n+int(a)] = length, length
			queue = append(queue, [2]int32{a, b})
		}
	}
	for a := range n {
		for b := range a {
			for input := range m.Inputs {
				if m.differ(a, b, input) {
					found(int32(a), int32(b), 1)
					break
				}
			}
		}
	}
	for i := 0; i < len(queue) && len(queue) < n*(n-1)/2; i++ {
		a, b := int(queue[i][0]), int(queue[i][1])
		for input := range m.Inputs {
			for _, x := range sources[a*m.Inputs+input] {
				for _, y := range sources[b*m.Inputs+input] {
					found(x, y, uint16(s.Length(a, b))+1)
				}
			}
		}
	}
	return s
}

func (m *Table) differ(a, b, input int) bool {
	_, x := m.Step(a, input)
	_, y := m.Step(b, input)
	return x != y && x != Undefined && y != Undefined
}

// Length returns the length of the shortest sequence that separates two states, or 0 if none does.
func (s *Separation) Length(a, b int) int { return int(s.lengths[a*s.states+b]) }

// Sequence returns a shortest sequence that separates two states, or nil if none does.
func (s *Separation) Sequence(a, b int) (inputs []int) {
	for left := s.Length(a, b); left > 0; left-- {
		for input := range s.table.Inputs {
			x, _ := s.table.Step(a, input)
			y, _ := s.table.Step(b, input)
			if left == 1 && s.table.differ(a, b, input) || left > 1 && x != Undefined && y != Undefined && s.Length(x, y) == left-1 {
				inputs, a, b = append(inputs, input), x, y
				break
			}
		}
	}
	return inputs
}

// Inseparable returns two states that no sequence separates, if there are any.
func (s *Separation) Inseparable() (a, b int, found bool) {
	for b := range s.states {
		for a := range b {
			if s.Length(a, b) == 0 {
				return a, b, true
			}
		}
	}
	return 0, 0, false
}
