package archive

import (
	"context"
	"database/sql"

	"example.com/rpa-mcp.git/shared/store"
)

const catalogSchema = `
CREATE TABLE catalog (
	file_id TEXT PRIMARY KEY,
	name TEXT NOT NULL,
	path TEXT NOT NULL,
	stamp TEXT NOT NULL,
	hash TEXT NOT NULL,
	problem TEXT NOT NULL
);
`

// Listed is a file of the repository as it was last read. One with neither a Hash
// nor a Problem is not a bot.
type Listed struct {
	FileID, Name, Path string
	// Stamp is what the repository's list said of its version. It changes with the content.
	Stamp string
	// Hash is of the content, which [Archive.AddVersion] holds.
	Hash string
	// Problem says why the content is not a sound bot.
	Problem string
}

// Catalog returns the files that have been read, by id.
func (a *Archive) Catalog(ctx context.Context) ([]Listed, error) {
	fields := func(l *Listed) []any { return []any{&l.FileID, &l.Name, &l.Path, &l.Stamp, &l.Hash, &l.Problem} }
	return store.Rows(ctx, a.db, fields, `SELECT file_id, name, path, stamp, hash, problem FROM catalog ORDER BY file_id`)
}

// AddToCatalog records a file, in place of what was known of it.
func (a *Archive) AddToCatalog(ctx context.Context, l Listed) error {
	return a.db.Exec(ctx, `REPLACE INTO catalog VALUES (?, ?, ?, ?, ?, ?)`, l.FileID, l.Name, l.Path, l.Stamp, l.Hash, l.Problem)
}

// DropFromCatalog forgets files that the repository no longer lists. Their versions stay.
func (a *Archive) DropFromCatalog(ctx context.Context, fileIDs []string) error {
	return a.db.Update(ctx, func(tx *sql.Tx) error {
		for _, id := range fileIDs {
			if _, err := tx.ExecContext(ctx, `DELETE FROM catalog WHERE file_id = ?`, id); err != nil {
				return err
			}
		}
		return nil
	})
}
