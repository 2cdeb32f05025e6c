package setting

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type config struct {
	URL    string        `env:"X_ROOM_URL"`
	Key    string        `env:"X_KEY" secret:"true"`
	Writes bool          `env:"X_WRITES"`
	Mode   string        `env:"X_MODE" enum:"open,closed" default:"open"`
	Wait   time.Duration `env:"WAIT" unit:"1ms" default:"500"`
	Inner  struct {
		Port int `env:"X_PORT"`
	}
}

func load(env map[string]string, args ...string) (config, error) {
	var c config
	set, fs := Bind(&c, "X_"), flag.NewFlagSet("", flag.ContinueOnError)
	fs.SetOutput(&strings.Builder{})
	set.AddFlags(fs)
	if err := fs.Parse(args); err != nil {
		return c, err
	}
	err := set.Load(func(name string) string { return env[name] })
	return c, err
}

func TestLoad(t *testing.T) {
	for _, test := range []struct {
		name   string
		env    map[string]string
		args   []string
		change func(*config)
	}{
		{"defaults", nil, nil, func(*config) {}},
		{"flag wins", map[string]string{"X_ROOM_URL": "a", "X_WRITES": "1"}, []string{"--room-url", "b", "--writes=false"}, func(c *config) { c.URL = "b" }},
		{"truthy", map[string]string{"X_WRITES": " YES"}, nil, func(c *config) { c.Writes = true }},
		{"anything else is off", map[string]string{"X_WRITES": "y"}, nil, func(*config) {}},
		{"reference", map[string]string{"X_KEY": "${VAULT}", "VAULT": " s$x "}, nil, func(c *config) { c.Key = " s$x " }},
		{"unexpanded reference", map[string]string{"X_KEY": "${X_KEY}", "X_MODE": "${NONE}"}, nil, func(*config) {}},
		{"enum in any case", map[string]string{"X_MODE": "Closed"}, nil, func(c *config) { c.Mode = "closed" }},
		{"duration with unit", map[string]string{"WAIT": "2s"}, nil, func(c *config) { c.Wait = 2 * time.Second }},
		{"nested", nil, []string{"--port=8"}, func(c *config) { c.Inner.Port = 8 }},
	} {
		want := config{Mode: "open", Wait: 500 * time.Millisecond}
		test.change(&want)
		got, err := load(test.env, test.args...)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", test.name, err, diff)
		}
	}
}

func TestMalformedSettingsAreAllNamed(t *testing.T) {
	env := map[string]string{"X_KEY": "hunter2${A}", "X_MODE": "ajar", "WAIT": "NaN", "X_PORT": "-1"}
	_, err := load(env)
	for name := range env {
		if err == nil || !strings.Contains(err.Error(), "setting "+name) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSecretHasNoFlag(t *testing.T) {
	if _, err := load(nil, "--key", "x"); err == nil {
		t.Error("a secret was accepted as a flag")
	}
}
