package login

import (
	"testing"

	"example.com/rpa-mcp.git/shared/jstest"
)

func TestJavaScript(t *testing.T) {
	t.Parallel()
	jstest.Check(t, formScript, "autopilot")
	jstest.Check(t, guardScript, "autopilot")
}
