package jstest

import (
	"strings"
	"testing"
)

func TestBothCheckersFindFaults(t *testing.T) {
	found := problems(t, "(() => { const unused = known; document.body.clack(); return missing })()", []string{"known"})
	for _, want := range []string{"'unused' is assigned a value but never used", "'missing' is not defined", "Property 'clack' does not exist"} {
		if !strings.Contains(found, want) {
			t.Errorf("want %q in:\n%s", want, found)
		}
	}
	if strings.Contains(found, "'known'") {
		t.Errorf("a given global was reported:\n%s", found)
	}
}
