package expr

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAListIndexNeverDeniesWhatASearchFinds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var index listIndex
	var spared int
	for _, separator := range []string{";", "\r\n", "é", "1"} {
		text := strings.Repeat("x", 5000)
		for i := range 1000 {
			part := fmt.Sprint(separator, r.IntN(500), separator)
			if index.lacks(text, part) {
				spared++
				if strings.Contains(text, part) {
					t.Fatalf("%q was denied", part)
				}
			}
			// The text may end inside an entry, and now and then is another text.
			text += part[:1+r.IntN(len(part))]
			if i%300 == 299 {
				text = strings.ReplaceAll(text, "2", "3")
			}
		}
	}
	if spared < 1000 {
		t.Errorf("only %d of 4000 searches were spared", spared)
	}
}
