package login

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	auditFile    = "audit.jsonl"
	auditVersion = 1
)

// A record is one line of the audit file.
type record struct {
	Version  int       `json:"version"`
	Time     time.Time `json:"time"`
	Event    string    `json:"event"`
	Outcome  string    `json:"outcome,omitempty"`
	ItemID   string    `json:"item_id,omitempty"`
	ItemName string    `json:"item_name,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	URL      string    `json:"url,omitempty"`
	Script   string    `json:"script,omitempty"`
}

// audit returns nil only once the record is on disk.
func (g *Guard) audit(r record) error {
	r.Version, r.Time = auditVersion, time.Now().UTC()
	for _, text := range []*string{&r.ItemName, &r.Reason, &r.URL, &r.Script} {
		*text = fmt.Sprintf("%.2000s", g.secrets.Mask(*text))
	}
	if err := appendLine(filepath.Join(g.dataDir, auditFile), r); err != nil {
		return fmt.Errorf("%s needs an audit record, which cannot be written: %w; the operator must fix that first", r.Event, err)
	}
	return nil
}

func appendLine(path string, r record) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// The encoder makes one write, so the lines of several processes do not mix.
	return errors.Join(json.NewEncoder(file).Encode(r), file.Sync(), file.Close())
}
