package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/shared/store"
)

// QueueCreated is the state of a queue that is known to be this runner's own.
// Its only other state is [Uncertain].
const QueueCreated Step = "created"

// Queue is the record of a queue that this runner tried to create.
type Queue struct {
	Name    string `json:"name"`
	State   Step   `json:"state"`
	ID      string `json:"queueId,omitempty"`
	SeedRun string `json:"seedRunId,omitempty"`
	Note    string `json:"note,omitempty"`
}

// QueueOptions are a new queue's settings. The zero value means the usual key field and one attempt.
type QueueOptions struct {
	KeyField    string
	MaxAttempts int
}

// CreateQueue makes a work queue, or returns the one that it made before.
func (r *Runner) CreateQueue(ctx context.Context, name string, options QueueOptions) (Queue, error) {
	hasOptions := options != QueueOptions{}
	options.KeyField = cmp.Or(options.KeyField, artifact.KeyField)
	if err := errors.Join(bridge.CheckName("name", name), bridge.CheckName("keyField", options.KeyField)); err != nil {
		return Queue{}, err
	}
	return exclusively(ctx, r, func(w *work) (Queue, error) {
		earlier, err := w.queues(ctx, name)
		switch {
		case err != nil:
			return Queue{}, err
		case len(earlier) > 0 && earlier[0].State == QueueCreated:
			if hasOptions {
				earlier[0].Note = "the queue was created earlier and keeps its settings; keyField and maxAttempts were not applied, so choose another name to change them"
			}
			return earlier[0], nil
		case len(earlier) > 0:
			return Queue{}, uncertainQueue(errors.New("an earlier attempt was not confirmed"))
		}
		if _, err := w.ready(ctx); err != nil {
			return Queue{}, err
		}
		return w.createQueue(context.WithoutCancel(ctx), name, options)
	})
}

func (w *work) createQueue(ctx context.Context, name string, options QueueOptions) (Queue, error) {
	key, connection := queueKey(name), w.target.Connection
	queue := Queue{Name: w.mask(name), State: Uncertain}
	if err := w.db.Exec(ctx, `INSERT INTO queues (name_hash, connection, name, state) VALUES (?, ?, ?, ?)`, key, connection, queue.Name, queue.State); err != nil {
		return Queue{}, err
	}
	id, err := w.Bridge.CreateQueue(ctx, name, options.KeyField, max(options.MaxAttempts, 1))
	if errors.Is(err, bridge.ErrNoEffect) {
		return Queue{}, errors.Join(err, w.db.Exec(ctx, `DELETE FROM queues WHERE name_hash = ? AND connection = ?`, key, connection))
	}
	if err != nil {
		return Queue{}, uncertainQueue(err)
	}
	queue.State, queue.ID = QueueCreated, id
	return queue, w.db.Exec(ctx, `UPDATE queues SET state = ?, queue_id = ? WHERE name_hash = ? AND connection = ?`, queue.State, id, key, connection)
}

func uncertainQueue(cause error) error {
	return fmt.Errorf("the queue's state is unknown: %w; this name is not tried again or seeded, so choose another", cause)
}

// checkUnseeded allows one batch, because a queue does not drop repeated keys.
func (w *work) checkUnseeded(ctx context.Context, name string) error {
	queues, err := w.queues(ctx, name)
	switch {
	case err != nil:
		return err
	case len(queues) == 0:
		return fmt.Errorf("queue %q was not created by this server, which seeds only its own; call bp_create_queue first", w.mask(name))
	case queues[0].State != QueueCreated:
		return uncertainQueue(errors.New("its creation was not confirmed"))
	case queues[0].SeedRun != "":
		return fmt.Errorf("queue %q was already seeded by run %s, and takes one batch whatever the requestKey; inspect that run, or create a new queue", w.mask(name), queues[0].SeedRun)
	}
	return nil
}

// queues selects the named queue, or all for an empty name.
func (w *work) queues(ctx context.Context, name string) ([]Queue, error) {
	fields := func(q *Queue) []any { return []any{&q.Name, &q.State, &q.ID, &q.SeedRun} }
	return store.Rows(ctx, w.db, fields, `SELECT name, state, queue_id, seed_run FROM queues
		WHERE connection = ?1 AND (?2 = '' OR name_hash = ?3) ORDER BY rowid DESC`, w.target.Connection, name, queueKey(name))
}

// queueKey ignores letter case, as Blue Prism does.
func queueKey(name string) string { return digest(strings.ToLower(strings.TrimSpace(name))) }
