// Package trial sets up a rehearsal, runs it in the interpreter, and judges how it ended.
package trial

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
)

// Bench keeps the queues that one rehearsal of an artifact leaves for the next.
// Its zero value is ready to use.
type Bench struct {
	// turn holds a token while a rehearsal uses the queues.
	turn     chan struct{}
	makeTurn sync.Once
	queues   rehearsal.Queues
}

// Rehearsal is an artifact and what it runs with.
type Rehearsal struct {
	Artifact *artifact.Artifact
	// Seed, if set, fills a consumer's queue first.
	Seed        *artifact.Artifact
	Inputs      rehearsal.Values
	Credentials rehearsal.Credentials
	Browser     browser.Options
	// Progress is told of each row of the log.
	Progress func(rows int, stage string)
}

// RemoteAddress returns the first fixed address of an artifact that is not on
// loopback, without its secrets.
func RemoteAddress(a *artifact.Artifact) (address string, found bool) {
	for _, address := range a.URLs {
		parsed, err := browser.ParseURL(address)
		if err != nil || !browser.IsLoopback(parsed) {
			return browser.Redact(address), true
		}
	}
	return "", false
}

// CheckSeed returns an error unless the seed fills the queue that the consumer works.
func CheckSeed(consumer, seed *artifact.Artifact) error {
	if consumer.Kind != artifact.QueueConsumer || seed.Kind != artifact.QueueSeed {
		return errors.New("seedArtifactId must come from bp_prepare_queue_seed, and artifactId from bp_prepare_queue_consumer")
	}
	if !strings.EqualFold(seed.Queue.Name, consumer.Queue.Name) {
		return fmt.Errorf("seedArtifactId fills the queue %q, but the consumer works %q; prepare both with one queueName", seed.Queue.Name, consumer.Queue.Name)
	}
	return nil
}

// Rehearse runs an artifact and judges it. Rehearsals that use a queue take turns.
func (b *Bench) Rehearse(ctx context.Context, r Rehearsal) (*Outcome, error) {
	a := r.Artifact
	if a.Queue != nil {
		if err := b.takeTurn(ctx); err != nil {
			return nil, err
		}
		defer func() { <-b.turn }()
		if err := b.prepareQueue(ctx, r); err != nil {
			return nil, err
		}
	}
	outcome := &Outcome{}
	session := rehearsal.Session{Inputs: r.Inputs, Browser: r.Browser, Log: func(row sessionlog.Row) {
		outcome.Rows = append(outcome.Rows, row)
		r.Progress(len(outcome.Rows), row.StageName)
	}}
	result, err := b.run(ctx, a, session, r.Credentials)
	if err != nil {
		return nil, err
	}
	outcome.Result = result
	if a.Queue != nil {
		outcome.Items = b.queues.Items(a.Queue.Name)
	}
	outcome.judge(a)
	return outcome, nil
}

// takeTurn waits for the queues. A rehearsal that is cancelled first leaves them alone.
func (b *Bench) takeTurn(ctx context.Context) error {
	b.makeTurn.Do(func() { b.turn = make(chan struct{}, 1) })
	select {
	case b.turn <- struct{}{}:
		if ctx.Err() == nil {
			return nil
		}
		<-b.turn
	case <-ctx.Done():
	}
	return fmt.Errorf("the rehearsal did not start, and its queue is unchanged: %w", context.Cause(ctx))
}

// prepareQueue gives a seed an empty queue. A consumer finds its queue as the
// last rehearsal left it, unless it is given a seed.
func (b *Bench) prepareQueue(ctx context.Context, r Rehearsal) error {
	a := r.Artifact
	if a.Kind == artifact.QueueSeed || r.Seed != nil || b.queues.Items(a.Queue.Name) == nil {
		b.queues.Create(a.Queue.Name, artifact.KeyField, 1)
	}
	if r.Seed == nil {
		return nil
	}
	result, err := b.run(ctx, r.Seed, rehearsal.Session{Browser: r.Browser}, nil)
	if err == nil && result.Failure != nil {
		return fmt.Errorf("the seed failed: %w; rehearse it alone", result.Failure)
	}
	return err
}

func (b *Bench) run(ctx context.Context, a *artifact.Artifact, session rehearsal.Session, credentials rehearsal.Credentials) (*rehearsal.Result, error) {
	exports, err := a.Exports()
	if err != nil {
		return nil, err
	}
	session.Definitions = exports.Definitions
	session.Process = a.Process.Name
	session.Objects = map[string]rehearsal.Object{catalog.WorkQueues: b.queues.Call, catalog.Credentials: credentials.Call}
	return rehearsal.Run(ctx, session)
}
