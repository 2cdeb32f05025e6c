package trial

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
)

// Bench keeps the queues that one rehearsal of an artifact leaves for the next.
// Its zero value is ready to use.
type Bench struct {
	// turn holds a token while a rehearsal uses the queues.
	turn     chan struct{}
	makeTurn sync.Once
	queues   rehearsal.Queues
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
	if filled, worked := seed.Queue.Model().KeyField, consumer.Queue.Model().KeyField; filled != worked {
		return fmt.Errorf("seedArtifactId has the key field %q, but the consumer has %q; prepare both with one keyField", filled, worked)
	}
	return nil
}

// exportsOf reads an artifact's definitions, and the user's exports that it calls.
func exportsOf(ctx context.Context, a *artifact.Artifact) (*model.Exports, error) {
	exports, err := a.Exports()
	if err != nil || a.ExportsPath == "" {
		return exports, err
	}
	called, err := loader.Load(ctx, a.ExportsPath)
	if err != nil {
		return nil, fmt.Errorf("read the exports that the plan calls: %w", err)
	}
	// The folder may have gained a copy of the artifact since it was prepared.
	others := slices.DeleteFunc(slices.Clone(called.Documents), func(document *model.Document) bool {
		return slices.ContainsFunc(document.Definitions, func(d *model.Definition) bool { return d.ID == a.Process.ID })
	})
	return model.NewExports(slices.Concat(exports.Documents, others)...), nil
}

// Rehearse runs an artifact's process. A seed, which may be nil, fills a
// consumer's queue first. Rehearsals that use a queue take turns. The log lies
// beside the setting's folder, and replaces the artifact's last.
func (b *Bench) Rehearse(ctx context.Context, a, seed *artifact.Artifact, c Case, setting Setting) (*Outcome, error) {
	exports, err := exportsOf(ctx, a)
	if err != nil {
		return nil, err
	}
	page, err := exports.FindPage(a.Process.Name, "")
	if err != nil {
		return nil, err
	}
	t, err := prepare(exports, page, a, c, setting)
	if err != nil {
		return nil, err
	}
	logFile := filepath.Join(filepath.Dir(setting.Dir), a.ID+".log")
	if a.Queue == nil {
		return t.run(ctx, &rehearsal.Queues{}, logFile)
	}
	if err := b.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer func() { <-b.turn }()
	if err := b.prepareQueue(ctx, t, seed); err != nil {
		return nil, err
	}
	return t.run(ctx, &b.queues, logFile)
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
func (b *Bench) prepareQueue(ctx context.Context, t *trial, seed *artifact.Artifact) error {
	a := t.artifact
	queue := a.Queue.Model()
	t.queues[model.Fold(queue.Name)] = queue
	if a.Kind == artifact.QueueSeed || seed != nil || b.queues.Items(queue.Name) == nil {
		b.queues.Create(queue.Name, queue.KeyField, queue.MaxAttempts)
	}
	if seed == nil {
		return nil
	}
	exports, err := exportsOf(ctx, seed)
	if err != nil {
		return err
	}
	b.queues.Clock = t.session.Clock
	result, err := rehearsal.Run(ctx, rehearsal.Session{
		Definitions: exports.Definitions,
		Process:     seed.Process.Name,
		Environment: t.session.Environment,
		Objects:     map[string]rehearsal.Object{catalog.WorkQueues: b.queues.Call},
		Clock:       t.session.Clock,
		Culture:     t.session.Culture,
		Files:       t.session.Files,
		Browser:     t.session.Browser,
	})
	if err == nil && result.Failure != nil {
		return fmt.Errorf("the seed failed: %w; rehearse it alone", result.Failure)
	}
	return err
}
