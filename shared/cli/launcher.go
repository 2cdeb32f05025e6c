package cli

import (
	"os"
	"strconv"
	"time"
)

// launcherVariable holds the process id of the npm package's launcher.
const launcherVariable = "RPA_MCP_LAUNCHER"

// followLauncher calls stop once the launcher has gone, since one that is killed
// cannot pass the signal on. On Windows, Node.js ends its children by itself.
func followLauncher(stop func()) {
	launcher, err := strconv.Atoi(os.Getenv(launcherVariable))
	if err != nil {
		return
	}
	_ = os.Unsetenv(launcherVariable) // our own children have another parent
	go func() {
		for os.Getppid() == launcher {
			time.Sleep(250 * time.Millisecond)
		}
		stop()
	}()
}
