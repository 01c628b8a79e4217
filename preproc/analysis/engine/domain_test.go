package engine

import "testing"

const smallest, largest = -3, 3

func smallDomains() (all []domain) {
	for low := int64(smallest); low <= largest; low++ {
		for high := low; high <= largest; high++ {
			all = append(all, between(low, high))
			for from := low + 1; from < high; from++ {
				for to := from; to < high; to++ {
					all = append(all, domain{low, high, from, to})
				}
			}
		}
	}
	return all
}

// A domain that loses a number makes a path look impossible, and its neighbours' faults certain.
func TestDomainsLoseNoNumber(t *testing.T) {
	for _, d := range smallDomains() {
		for _, e := range smallDomains() {
			rest, exact := d.without(e.low, e.high)
			for n := int64(smallest); n <= largest; n++ {
				inRange := e.low <= n && n <= e.high
				switch wanted := d.has(n) && !inRange; {
				case d.only(e.low, e.high).has(n) != (d.has(n) && inRange):
					t.Fatalf("%v.only(%v) is wrong about %d", d, e, n)
				case wanted && !rest.has(n) || exact && rest.has(n) != wanted:
					t.Fatalf("%v.without(%v) is wrong about %d", d, e, n)
				case d.has(n) && e.has(n) && !d.meet(e).has(n), (d.has(n) || e.has(n)) && !d.hull(e).has(n):
					t.Fatalf("the meet or the hull of %v and %v lacks %d", d, e, n)
				case d.has(n) && (!d.sum(e).has(n+e.high) || !d.scaled(e.low).has(n*e.low) || !d.shifted(e.low).has(n+e.low)):
					t.Fatalf("arithmetic on %v and %v loses %d", d, e, n)
				}
			}
		}
	}
}
