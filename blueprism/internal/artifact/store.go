package artifact

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"example.com/rpa-mcp.git/shared/store"
)

const (
	formatVersion = 1
	manifestName  = "artifact.json"
	planName      = "plan.json"
	idLength      = 16
)

var idPattern = regexp.MustCompile(fmt.Sprintf("^[0-9a-f]{%d}$", idLength))

// Store keeps each artifact in a folder of its own. Several processes may share one.
type Store struct {
	dir string
}

// NewStore returns the store inside a server's state folder, which is absolute.
// Nothing is created before the first Save.
func NewStore(stateDir string) *Store {
	return &Store{dir: filepath.Join(stateDir, "artifacts")}
}

type manifest struct {
	Version int `json:"version"`
	*Artifact
}

// Save writes an artifact, and sets its ID and its files' checksums and paths.
// Saving it again restores any file that was changed.
func (s *Store) Save(a *Artifact) error {
	for _, file := range a.Files() {
		file.SHA256 = checksum(file.Content)
	}
	encoded, err := json.MarshalIndent(manifest{formatVersion, a}, "", "  ")
	if err != nil {
		return fmt.Errorf("save the artifact: %w", err)
	}
	a.ID = checksum(encoded)[:idLength]
	for _, file := range a.Files() {
		file.Path = filepath.Join(s.dir, a.ID, file.Name)
		if err := store.WriteFile(file.Path, file.Content); err != nil {
			return fmt.Errorf("save the artifact: %w", err)
		}
	}
	if a.Plan.Content != nil {
		a.Plan.Name, a.Plan.Path = planName, filepath.Join(s.dir, a.ID, planName)
		if err := store.WriteFile(a.Plan.Path, a.Plan.Content); err != nil {
			return fmt.Errorf("save the artifact: %w", err)
		}
	}
	// The manifest goes last, so that an artifact that can be found is whole.
	if err := store.WriteFile(filepath.Join(s.dir, a.ID, manifestName), encoded); err != nil {
		return fmt.Errorf("save the artifact: %w", err)
	}
	return nil
}

// Load reads an artifact with its files, and refuses one that has been changed.
// Its errors name the next action.
func (s *Store) Load(id string) (*Artifact, error) {
	if !idPattern.MatchString(id) {
		return nil, notFound(id)
	}
	encoded, err := os.ReadFile(filepath.Join(s.dir, id, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notFound(id)
	}
	if err != nil {
		return nil, fmt.Errorf("load artifact %s: %w", id, err)
	}
	stored := manifest{Artifact: &Artifact{ID: id}}
	err = json.Unmarshal(encoded, &stored)
	if stored.Version > formatVersion {
		return nil, fmt.Errorf("artifact %s has format %d, from a newer blueprism-mcp; upgrade this one", id, stored.Version)
	}
	if err != nil || checksum(encoded)[:idLength] != id {
		return nil, changed(id, manifestName)
	}
	for _, file := range stored.Files() {
		file.Path = filepath.Join(s.dir, id, file.Name)
		if file.Content, err = os.ReadFile(file.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("load artifact %s: %w", id, err)
		}
		if checksum(file.Content) != file.SHA256 {
			return nil, changed(id, file.Name)
		}
	}
	plan := File{Name: planName, Path: filepath.Join(s.dir, id, planName)}
	plan.Content, err = os.ReadFile(plan.Path)
	switch {
	case err == nil:
		stored.Plan = plan
	case !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("load artifact %s: %w", id, err)
	}
	return stored.Artifact, nil
}

func notFound(id string) error {
	return fmt.Errorf("no artifact has the id %.40q; pass the artifactId that bp_prepare returned, or prepare the plan again", id)
}

func changed(id, name string) error {
	return fmt.Errorf("artifact %s: %q was changed or removed after it was prepared; prepare the same plan again to restore it", id, name)
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
