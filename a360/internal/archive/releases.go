package archive

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"example.com/rpa-mcp.git/shared/store"
)

// releasesSchema holds the Control Room's own numbers for versions, where its
// label was seen, and the deployments that it may not list yet.
const releasesSchema = `
CREATE TABLE releases (file_id TEXT NOT NULL, number INTEGER NOT NULL, hash TEXT NOT NULL REFERENCES contents, PRIMARY KEY (file_id, number));
CREATE TABLE labels (file_id TEXT NOT NULL, number INTEGER NOT NULL, last_seen INTEGER NOT NULL, PRIMARY KEY (file_id, number));
CREATE TABLE deployments (file_id TEXT PRIMARY KEY, id TEXT NOT NULL, at INTEGER NOT NULL);
`

// AddRelease records a bot's content under the Control Room's number for it.
func (a *Archive) AddRelease(ctx context.Context, fileID string, number int, content []byte) error {
	hash := Hash(content)
	return a.db.Update(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO contents VALUES (?, ?)`, hash, content); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `REPLACE INTO releases VALUES (?, ?, ?)`, fileID, number, hash)
		return err
	})
}

// Release returns the hash of a version by the Control Room's number, or "".
func (a *Archive) Release(ctx context.Context, fileID string, number int) (string, error) {
	hashes, err := store.Rows(ctx, a.db, store.Column[string], `SELECT hash FROM releases WHERE file_id = ? AND number = ?`, fileID, number)
	if len(hashes) == 0 {
		return "", err
	}
	return hashes[0], nil
}

// Label is a version that was seen with the production label.
type Label struct {
	Number   int
	LastSeen time.Time
}

// AddLabel records a sighting of the label.
func (a *Archive) AddLabel(ctx context.Context, fileID string, l Label) error {
	return a.db.Exec(ctx, `REPLACE INTO labels VALUES (?, ?, ?)`, fileID, l.Number, l.LastSeen.UnixMilli())
}

// Labels lists where a bot's label has been seen, oldest first.
func (a *Archive) Labels(ctx context.Context, fileID string) ([]Label, error) {
	fields := func(l *Label) []any { return []any{&l.Number, millis{&l.LastSeen}} }
	return store.Rows(ctx, a.db, fields, `SELECT number, last_seen FROM labels WHERE file_id = ? ORDER BY last_seen`, fileID)
}

// Deployment is the last time that this account asked for a bot to run.
type Deployment struct {
	FileID string
	// ID is empty until the Control Room has answered, and stays so if it never did.
	ID string
	At time.Time
}

const selectDeployments = `SELECT file_id, id, at FROM deployments `

func (d *Deployment) fields() []any { return []any{&d.FileID, &d.ID, millis{&d.At}} }

// ClaimDeployment records that a bot is about to be deployed, unless it has been
// since a time: then it returns that deployment. Of several processes, one succeeds.
func (a *Archive) ClaimDeployment(ctx context.Context, fileID string, since, now time.Time) (earlier *Deployment, err error) {
	err = a.db.Update(ctx, func(tx *sql.Tx) error {
		var d Deployment
		err := tx.QueryRowContext(ctx, selectDeployments+`WHERE file_id = ? AND at >= ?`, fileID, since.UnixMilli()).Scan(d.fields()...)
		if err == nil {
			earlier = &d
		}
		if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		_, err = tx.ExecContext(ctx, `REPLACE INTO deployments VALUES (?, '', ?)`, fileID, now.UnixMilli())
		return err
	})
	return earlier, err
}

// ConfirmDeployment gives a claim its id.
func (a *Archive) ConfirmDeployment(ctx context.Context, fileID, id string) error {
	return a.db.Exec(ctx, `UPDATE deployments SET id = ? WHERE file_id = ?`, id, fileID)
}

// DropDeployment forgets a claim.
func (a *Archive) DropDeployment(ctx context.Context, d Deployment) error {
	return a.db.Exec(ctx, `DELETE FROM deployments WHERE file_id = ? AND id = ?`, d.FileID, d.ID)
}

// Deployment returns the claim with an id, or nil.
func (a *Archive) Deployment(ctx context.Context, id string) (*Deployment, error) {
	found, err := store.Rows(ctx, a.db, (*Deployment).fields, selectDeployments+`WHERE id = ?`, id)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}
