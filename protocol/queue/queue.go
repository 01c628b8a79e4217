// Package queue is a typed priority queue for the best-first searches.
package queue

import "container/heap"

// Queue gives its values back lowest priority first, and in order of arrival among equals.
type Queue[T any] struct {
	order  order
	values []T
}

// Len returns the number of values waiting.
func (q *Queue[T]) Len() int { return len(q.order) }

// Push adds a value.
func (q *Queue[T]) Push(value T, priority float64) {
	heap.Push(&q.order, ticket{priority, len(q.values)})
	q.values = append(q.values, value)
}

// Pop takes the first value.
func (q *Queue[T]) Pop() T { return q.values[heap.Pop(&q.order).(ticket).index] }

type ticket struct {
	priority float64
	index    int
}

type order []ticket

func (o order) Len() int      { return len(o) }
func (o order) Swap(i, j int) { o[i], o[j] = o[j], o[i] }
func (o *order) Push(t any)   { *o = append(*o, t.(ticket)) }

func (o order) Less(i, j int) bool {
	return o[i].priority < o[j].priority || o[i].priority == o[j].priority && o[i].index < o[j].index
}

func (o *order) Pop() any {
	last := (*o)[len(*o)-1]
	*o = (*o)[:len(*o)-1]
	return last
}
