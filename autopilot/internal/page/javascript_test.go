package page

import (
	"testing"

	"example.com/rpa-mcp.git/shared/jstest"
)

func TestJavaScript(t *testing.T) {
	t.Parallel()
	jstest.Check(t, librarySource(), "autopilot")
	jstest.Check(t, valueScript)
}
