package desktop

import (
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/shared/jstest"
)

func TestJavaScript(t *testing.T) {
	t.Parallel()
	jstest.Check(t, browser.Function(script))
}
