// Package reorder tells the items of a list that moved from those that only shifted.
package reorder

import "slices"

// Stayed takes the items' old places, in their new order, and marks the most items
// that kept their order: a longest rising subsequence. The others have moved.
func Stayed(places []int) []bool {
	// ends[n] is the index of the least place that ends a rising subsequence of n+1.
	var ends []int
	previous := make([]int, len(places))
	for i, place := range places {
		n, _ := slices.BinarySearchFunc(ends, place, func(end, place int) int { return places[end] - place })
		previous[i] = -1
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	members := make([]bool, len(places))
	if len(ends) > 0 {
		for i := ends[len(ends)-1]; i >= 0; i = previous[i] {
			members[i] = true
		}
	}
	return members
}
