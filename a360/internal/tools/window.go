package tools

import (
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/shared/timespan"
)

// windowArgs is the since and until of a tool that lists by time.
type windowArgs struct {
	Since string `json:"since,omitempty" jsonschema:"RFC 3339, date, 24h or 7d"`
	Until string `json:"until,omitempty"`
}

func (in windowArgs) window(now time.Time) (controlroom.Window, error) {
	span, err := timespan.Parse(in.Since, in.Until, now)
	return controlroom.Window(span), err
}

func stamp(at time.Time) string { return controlroom.Time{Time: at}.String() }
