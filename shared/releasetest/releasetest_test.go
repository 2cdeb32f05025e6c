package releasetest

import (
	"context"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/tool"
)

func find[In any]() []tool.Tool {
	return []tool.Tool{tool.Read("find", "", func(context.Context, In) (string, error) { return "", nil })}
}

type releasedArgs struct {
	Kind  string `json:"kind,omitempty" enum:"a,b"`
	Limit int    `json:"limit,omitempty" max:"10"`
}

type releasedConfig struct {
	Mode string `env:"X_MODE" enum:"on,off"`
}

func TestLossesAreFound(t *testing.T) {
	app := cli.App[releasedConfig]{Prefix: "X_", Commands: []cli.Command[releasedConfig]{{Name: "show"}}}
	released := describe(app, map[string][]tool.Tool{"all": find[releasedArgs]()})

	type narrower struct {
		Kind  string `json:"kind,omitempty" enum:"a"`
		Limit int    `json:"limit,omitempty" max:"9"`
		Path  string `json:"path"`
	}
	faults := released.losses(describe(cli.App[struct{}]{}, nil))
	faults = append(faults, released.argumentLosses("all", find[narrower]())...)
	for _, want := range []string{"command show", "setting X_MODE", "tool find", "argument kind", "argument limit", "now requires path"} {
		if !strings.Contains(strings.Join(faults, "\n"), want) {
			t.Errorf("want %q among %q", want, faults)
		}
	}

	type wider struct {
		Kind  string  `json:"kind,omitempty"`
		Limit float64 `json:"limit,omitempty" max:"20"`
		Path  string  `json:"path,omitempty"`
	}
	if faults := released.argumentLosses("all", find[wider]()); len(faults) > 0 {
		t.Errorf("a wider tool was refused: %q", faults)
	}
}
