package trial

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/shared/store"
)

const (
	runPrefix = "run-"
	// The folders of the latest keptRuns rehearsals stay, and any that may still be in use.
	keptRuns = 20
	inUseFor = 30 * time.Minute
)

// NewFolder names a folder inside parent for one rehearsal, and deletes those of old ones.
func NewFolder(parent string) string {
	entries, _ := os.ReadDir(parent) // It may not exist yet.
	runs := slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !strings.HasPrefix(entry.Name(), runPrefix) })
	for _, run := range runs[:max(len(runs)-keptRuns, 0)] {
		if info, err := run.Info(); err == nil && time.Since(info.ModTime()) > inUseFor {
			_ = store.RemoveAll(filepath.Join(parent, run.Name())) // The next rehearsal tries again.
		}
	}
	return filepath.Join(parent, runPrefix+time.Now().UTC().Format("20060102-150405-")+uuid.NewString()[:6])
}
