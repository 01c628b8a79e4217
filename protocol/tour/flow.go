package tour

import "math"

const unlimited = math.MaxInt32

// flow is a network for minimum-cost flow. Arc i^1 is the reverse of arc i.
type flow struct {
	leaving [][]int
	arcs    []arc
}

type arc struct{ to, room, cost int }

func (f *flow) add(from, to, room, cost int) int {
	f.leaving[from], f.leaving[to] = append(f.leaving[from], len(f.arcs)), append(f.leaving[to], len(f.arcs)+1)
	f.arcs = append(f.arcs, arc{to, room, cost}, arc{from, 0, -cost})
	return len(f.arcs) - 2
}

func (f *flow) carried(arc int) int { return f.arcs[arc^1].room }

// solve sends as much as it can as cheaply as it can, along all the cheapest paths at once, until none is left.
func (f *flow) solve(source, sink int) (sent, cost int) {
	for {
		distance := f.distances(source)
		if distance[sink] == unlimited {
			return sent, cost
		}
		blocked := make([]bool, len(f.leaving))
		var push func(node, amount int) int
		push = func(node, amount int) int {
			if node == sink {
				return amount
			}
			blocked[node] = true
			for _, i := range f.leaving[node] {
				if a := f.arcs[i]; a.room > 0 && !blocked[a.to] && distance[a.to] == distance[node]+a.cost {
					if pushed := push(a.to, min(amount, a.room)); pushed > 0 {
						f.arcs[i].room -= pushed
						f.arcs[i^1].room += pushed
						blocked[node] = false
						return pushed
					}
				}
			}
			return 0
		}
		for pushed := push(source, unlimited); pushed > 0; pushed = push(source, unlimited) {
			sent, cost = sent+pushed, cost+pushed*distance[sink]
		}
	}
}

// distances is Bellman and Ford's algorithm, since reverse arcs have negative costs.
func (f *flow) distances(source int) []int {
	distance, waiting := make([]int, len(f.leaving)), make([]bool, len(f.leaving))
	for i := range distance {
		distance[i] = unlimited
	}
	distance[source] = 0
	for queue := []int{source}; len(queue) > 0; queue = queue[1:] {
		node := queue[0]
		waiting[node] = false
		for _, i := range f.leaving[node] {
			if a := f.arcs[i]; a.room > 0 && distance[node]+a.cost < distance[a.to] {
				distance[a.to] = distance[node] + a.cost
				if !waiting[a.to] {
					waiting[a.to], queue = true, append(queue, a.to)
				}
			}
		}
	}
	return distance
}
