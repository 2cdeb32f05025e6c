package reorder

import (
	"slices"
	"testing"
)

func TestStayed(t *testing.T) {
	for _, c := range []struct {
		places []int
		want   []bool
	}{
		{},
		{places: []int{2, 5, 9}, want: []bool{true, true, true}},
		{places: []int{4, 1, 2, 3}, want: []bool{false, true, true, true}},
		{places: []int{2, 3, 1, 5, 6, 4}, want: []bool{true, true, false, true, true, false}},
	} {
		if got := Stayed(c.places); !slices.Equal(got, c.want) {
			t.Errorf("Stayed(%v) = %v, want %v", c.places, got, c.want)
		}
	}
}
