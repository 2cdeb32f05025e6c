package vault

import (
	"errors"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/masterkey"
)

// The values of [Config.Transport].
const (
	Auto  = "auto"
	Serve = "serve"
	CLI   = "cli"
)

// Config is the vault's settings.
type Config struct {
	Transport string        `env:"AUTOPILOT_BW_TRANSPORT" default:"auto" enum:"auto,serve,cli" help:"How Bitwarden is reached: a shared bw serve, one bw command per operation, or the first of these that works"`
	Timeout   time.Duration `env:"AUTOPILOT_BW_TIMEOUT_SECONDS" default:"45" unit:"1s" help:"Limit on one bw command or request"`
	Startup   time.Duration `env:"AUTOPILOT_BW_SERVE_STARTUP_SECONDS" default:"45" unit:"1s" help:"How long bw serve may take to start"`
	SyncTTL   time.Duration `env:"AUTOPILOT_BW_SYNC_TTL_MINUTES" default:"30" unit:"1m" help:"Age of the local copy of the vault at which a read syncs first"`
	Idle      time.Duration `env:"AUTOPILOT_BW_IDLE_MINUTES" default:"15" unit:"1m" help:"The vault is locked once no server has used it for this long"`
	StateDir  string        `env:"AUTOPILOT_BW_STATE_DIR" path:"directory" help:"Where servers meet to share one bw serve; by default the data folder"`
	Keyring   masterkey.Config
}

// Validate refuses limits under which nothing could succeed.
func (c Config) Validate() error {
	var errs []error
	if c.Timeout == 0 {
		errs = append(errs, errors.New("AUTOPILOT_BW_TIMEOUT_SECONDS: want more than 0"))
	}
	if c.Startup == 0 {
		errs = append(errs, errors.New("AUTOPILOT_BW_SERVE_STARTUP_SECONDS: want more than 0"))
	}
	return errors.Join(errs...)
}
