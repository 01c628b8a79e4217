package engine

import "bist/preproc/analysis/ir"

// domain is the integers from low to high, without those of a hole that lies strictly between them. An empty hole
// has holeLow > holeHigh. The ends least and most stand for no bound.
type domain struct{ low, high, holeLow, holeHigh int64 }

var (
	anything = between(least, most)
	notNull  = domain{least, most, 0, 0}
)

func between(low, high int64) domain { return domain{low, high, 1, 0} }

func domainOf(t ir.Scalar) domain { return between(t.Range()) }

func (d domain) isEmpty() bool  { return d.low > d.high }
func (d domain) isSingle() bool { return d.low == d.high }
func (d domain) hasHole() bool  { return d.holeLow <= d.holeHigh }

func (d domain) has(n int64) bool {
	return d.low <= n && n <= d.high && (n < d.holeLow || d.holeHigh < n)
}

func (d domain) liesIn(low, high int64) bool { return low <= d.low && d.high <= high }

// only keeps the part from low to high.
func (d domain) only(low, high int64) domain {
	d.low, d.high = max(d.low, low), min(d.high, high)
	if !d.hasHole() || d.low < d.holeLow && d.holeHigh < d.high {
		return d
	}
	if d.holeLow <= d.low && d.low <= d.holeHigh {
		d.low = d.holeHigh + 1
	}
	if d.holeLow <= d.high && d.high <= d.holeHigh {
		d.high = d.holeLow - 1
	}
	return between(d.low, d.high)
}

// without removes the part from low to high. Where that takes a second hole, it keeps the one at zero, and is not exact.
func (d domain) without(low, high int64) (rest domain, exact bool) {
	switch {
	case high < d.low || d.high < low || low > high:
	case d.liesIn(low, high):
		return between(1, 0), true
	case low <= d.low:
		return d.only(high+1, most), true
	case d.high <= high:
		return d.only(least, low-1), true
	case !d.hasHole():
		d.holeLow, d.holeHigh = low, high
	case low <= d.holeHigh+1 && d.holeLow-1 <= high:
		d.holeLow, d.holeHigh = min(low, d.holeLow), max(high, d.holeHigh)
	case d.has(0):
		return domain{d.low, d.high, low, high}, false
	default:
		return d, false
	}
	return d, true
}

func (d domain) meet(e domain) domain {
	d, _ = d.only(e.low, e.high).without(e.holeLow, e.holeHigh)
	return d
}

func (d domain) hull(e domain) domain {
	all := between(min(d.low, e.low), max(d.high, e.high))
	switch {
	case d == e:
		return d
	case !d.has(0) && !e.has(0):
		all, _ = all.without(0, 0)
	case d.high < e.low:
		all, _ = all.without(d.high+1, e.low-1)
	case e.high < d.low:
		all, _ = all.without(e.high+1, d.low-1)
	case d.hasHole() && e.only(d.holeLow, d.holeHigh).isEmpty():
		all, _ = all.without(d.holeLow, d.holeHigh)
	}
	return all
}

// isUnion reports that a hull of two domains has nothing between them.
func (d domain) isUnion(e, f domain) bool {
	d, _ = d.without(e.low, e.high)
	d, _ = d.without(f.low, f.high)
	return d.isEmpty()
}

func (d domain) shifted(n int64) domain {
	if n == 0 {
		return d
	}
	moved := between(boundedSum(d.low, n), boundedSum(d.high, n))
	if d.hasHole() {
		moved, _ = moved.without(boundedSum(d.holeLow, n), boundedSum(d.holeHigh, n))
	}
	return moved
}

func (d domain) sum(e domain) domain {
	all := anything
	if d.low != least && e.low != least {
		all.low = boundedSum(d.low, e.low)
	}
	if d.high != most && e.high != most {
		all.high = boundedSum(d.high, e.high)
	}
	return all
}

func (d domain) scaled(n int64) domain {
	low, high := boundedProduct(d.low, n), boundedProduct(d.high, n)
	all := between(min(low, high), max(low, high))
	if n != 0 && !d.has(0) {
		all, _ = all.without(0, 0)
	}
	return all
}

// boundedSum adds n to a bound; one that is or becomes infinite stays so.
func boundedSum(bound, n int64) int64 {
	switch sum := bound + n; {
	case bound == least || bound == most:
		return bound
	case n > 0 && sum < bound:
		return most
	case n < 0 && sum > bound:
		return least
	default:
		return sum
	}
}

func boundedProduct(bound, n int64) int64 {
	if product := bound * n; n == 0 || bound != least && bound != most && product/n == bound {
		return product
	}
	if (bound < 0) == (n < 0) {
		return most
	}
	return least
}
