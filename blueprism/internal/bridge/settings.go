// Package bridge talks to a Blue Prism installation: to AutomateC as a child
// process, and to the runtime's listener over TCP.
//
// Replies are parsed as they came, because a password such as "Session" would
// wreck the markers. Errors are masked afterwards. Logs and outputs are returned
// unmasked, for the caller to judge and then pass through [Client.Mask].
package bridge

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"example.com/rpa-mcp.git/shared/userpath"
)

const defaultAutomateC = `C:\Program Files\Blue Prism Limited\Blue Prism Automate\AutomateC.exe`

// Settings say where Blue Prism is and how to sign in.
type Settings struct {
	User            string        `env:"BP_USER" title:"Blue Prism user" help:"Blue Prism user name"`
	Password        string        `env:"BP_PASSWORD" title:"Blue Prism password" secret:"true" help:"Password of BP_USER"`
	SSO             bool          `env:"BP_SSO" help:"Sign in to AutomateC as the Windows user, which keeps the password out of the process list"`
	ResourceName    string        `env:"BP_RESOURCE_NAME" title:"Runtime resource" help:"Runtime resource that runs the processes"`
	DBConnection    string        `env:"BP_DB_CONNECTION" help:"Blue Prism connection name, if not the default"`
	AutomateCPath   string        `env:"BP_AUTOMATEC_PATH" path:"file" help:"AutomateC executable, if not in Blue Prism's default folder"`
	OutputEncoding  string        `env:"BP_OUTPUT_ENCODING" default:"windows-1252" help:"ANSI code page of AutomateC's output"`
	ListenerPort    int           `env:"BP_LISTENER_PORT" default:"8181" help:"Port of the runtime's listener on this machine"`
	CommandTimeout  time.Duration `env:"BP_AUTOMATEC_TIMEOUT" default:"120" unit:"1s" help:"Seconds that one AutomateC command may take"`
	ListenerTimeout time.Duration `env:"BP_LISTENER_TIMEOUT" default:"10" unit:"1s" help:"Seconds that one exchange with the listener may take"`
}

// Validate reports settings that are set but malformed.
func (s Settings) Validate() error {
	var faults []error
	if _, err := htmlindex.Get(s.OutputEncoding); err != nil {
		faults = append(faults, fmt.Errorf("BP_OUTPUT_ENCODING: %q is not a code page such as windows-1252 or utf-8", s.OutputEncoding))
	}
	if s.ListenerPort < 1 || s.ListenerPort > 65535 {
		faults = append(faults, fmt.Errorf("BP_LISTENER_PORT: %d is not a port from 1 to 65535", s.ListenerPort))
	}
	if s.CommandTimeout <= 0 || s.ListenerTimeout <= 0 {
		faults = append(faults, errors.New("BP_AUTOMATEC_TIMEOUT and BP_LISTENER_TIMEOUT must be above zero"))
	}
	if hasControl(s.Password) {
		faults = append(faults, errors.New("BP_PASSWORD holds a line break or another control character"))
	}
	for _, named := range [][2]string{{"BP_USER", s.User}, {"BP_RESOURCE_NAME", s.ResourceName}, {"BP_DB_CONNECTION", s.DBConnection}} {
		if named[1] != "" {
			faults = append(faults, CheckName(named[0], named[1]))
		}
	}
	return errors.Join(faults...)
}

// Missing names the settings that must be added before Blue Prism can be used.
func (s Settings) Missing() error {
	var names []string
	if s.User == "" && !s.SSO {
		names = append(names, "BP_USER")
	}
	if s.Password == "" && !s.SSO {
		names = append(names, "BP_PASSWORD")
	}
	if s.ResourceName == "" {
		names = append(names, "BP_RESOURCE_NAME")
	}
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("Blue Prism is not configured: set %s in this server's environment or .env file, then restart it", strings.Join(names, ", ")) //nolint:staticcheck // a proper noun
}

// AutomateC is the path of the executable.
func (s Settings) AutomateC() string {
	if s.AutomateCPath != "" {
		return s.AutomateCPath
	}
	return defaultAutomateC
}

// WithDotEnv adds a file's variables to an environment, whose own values win. The
// file is BP_ENV_FILE, or else .env in the working directory, which may be absent.
func WithDotEnv(getenv func(string) string) (func(string) string, error) {
	path := userpath.Unquote(getenv("BP_ENV_FILE"))
	if strings.HasPrefix(path, "${") {
		path = "" // a client's reference to a value that the user left blank
	}
	optional := path == ""
	if optional {
		path = ".env"
	}
	// Python's virtual environments are often a folder named .env.
	if info, err := os.Stat(path); optional && (errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir()) {
		return getenv, nil
	}
	values, err := readDotEnv(path)
	if err != nil {
		return nil, err
	}
	values["BP_ENV_FILE"] = path
	return func(name string) string {
		// A client may pass on, as it is, a reference to a variable that it lacks.
		if value := getenv(name); value != "" && value != "${"+name+"}" && !strings.HasPrefix(value, "${user_config.") {
			return value
		}
		return values[name]
	}, nil
}
