package runner

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
)

func (w *work) exec(ctx context.Context, statement string, arguments ...any) error {
	if _, err := w.db.ExecContext(ctx, statement, arguments...); err != nil {
		return fmt.Errorf("write the run records: %w", err)
	}
	return nil
}

// atomically commits all of a function's statements or none.
func (w *work) atomically(ctx context.Context, write func(*sql.Tx) error) error {
	tx, err := w.db.BeginTx(ctx, nil)
	if err == nil {
		defer func() { _ = tx.Rollback() }()
		err = write(tx)
	}
	if err == nil {
		err = tx.Commit()
	}
	if err != nil {
		return fmt.Errorf("write the run records: %w", err)
	}
	return nil
}

// selectAll reads each row into the places that fields gives for a new record.
func selectAll[T any](ctx context.Context, w *work, fields func(*T) []any, query string, arguments ...any) ([]T, error) {
	rows, err := w.db.QueryContext(ctx, query, arguments...)
	if err != nil {
		return nil, fmt.Errorf("read the run records: %w", err)
	}
	defer rows.Close()
	var records []T
	for err == nil && rows.Next() {
		var record T
		err = rows.Scan(fields(&record)...)
		records = append(records, record)
	}
	if err := errors.Join(err, rows.Err()); err != nil {
		return nil, fmt.Errorf("read the run records: %w", err)
	}
	return records, nil
}

// asJSON is a value, or a pointer to one, that a column holds as JSON.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value)
	return string(text), err
}

func (j asJSON) Scan(column any) error {
	text, _ := column.(string)
	return json.Unmarshal([]byte(text), j.value)
}
