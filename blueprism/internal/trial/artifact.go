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

// exportsOf reads the definitions of some artifacts, in their order, and then the user's exports that they call.
func exportsOf(ctx context.Context, artifacts ...*artifact.Artifact) (*model.Exports, error) {
	var own, called, variables []*model.Document
	var paths []string
	for _, a := range artifacts {
		exports, err := a.Exports()
		if err != nil {
			return nil, err
		}
		own = append(own, exports.Documents...)
		if a.ExportsPath == "" {
			continue
		}
		paths = append(paths, a.ExportsPath)
		// The plan's values come last, and so win over those that the exports ship.
		release, err := model.Parse(a.Release.Content)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", a.Release.Name, err)
		}
		variables = append(variables, &model.Document{Release: &model.Release{Variables: release.Release.Variables}})
	}
	for _, path := range slices.Compact(paths) {
		set, err := loader.Load(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("read the exports that the plan calls: %w", err)
		}
		called = append(called, set.Documents...)
	}
	// The folder may have gained a copy of an artifact since it was prepared.
	generated := model.NewExports(own...)
	called = slices.DeleteFunc(called, func(document *model.Document) bool {
		return slices.ContainsFunc(document.Definitions, func(d *model.Definition) bool { return generated.Process(nil, d.ID) != nil })
	})
	return model.NewExports(slices.Concat(own, called, variables)...), nil
}

// Rehearse runs an artifact's process. A seed, which may be nil, fills a
// consumer's queue first. Rehearsals that use a queue take turns. The log lies
// beside the setting's folder, and replaces the artifact's last.
func (b *Bench) Rehearse(ctx context.Context, a, seed *artifact.Artifact, c Case, setting Setting) (*Outcome, error) {
	artifacts := []*artifact.Artifact{a}
	if seed != nil {
		artifacts = append(artifacts, seed)
	}
	exports, err := exportsOf(ctx, artifacts...)
	if err != nil {
		return nil, err
	}
	t, err := prepare(exports, exports.Definitions[len(a.Objects)].Pages[0], a, c, setting)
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

// prepareQueue gives a seed an empty queue. A consumer finds its items as the
// last rehearsal left them, unless it is given a seed.
func (b *Bench) prepareQueue(ctx context.Context, t *trial, seed *artifact.Artifact) error {
	a := t.artifact
	queue := a.Queue.Model()
	t.queues[model.Fold(queue.Name)] = queue
	switch {
	case a.Kind == artifact.QueueSeed, seed != nil, b.queues.Items(queue.Name) == nil:
		b.queues.Create(queue.Name, queue.KeyField, queue.MaxAttempts)
	case !b.queues.Reuse(queue.Name, queue.KeyField, queue.MaxAttempts):
		t.warn(fmt.Sprintf("an earlier rehearsal left the queue %q with another key field, so it began empty", queue.Name))
		b.queues.Create(queue.Name, queue.KeyField, queue.MaxAttempts)
	}
	if seed == nil {
		return nil
	}
	// The seed meets the same files, variables, credentials and stubs as the consumer.
	session := t.session
	session.Page = session.Exports.Definitions[len(a.Definitions())].Pages[0]
	session.Inputs, session.Data, session.Watched = nil, nil, nil
	// Its calls are not the consumer's, so they are counted apart.
	apart := newSwitchboard(session.Exports)
	apart.stubs = t.switchboard.stubs
	session.Hook = apart.hook
	session.Objects = t.objects(&b.queues)
	b.queues.Clock = session.Clock
	result, err := rehearsal.Run(ctx, session)
	if err != nil {
		return err
	}
	if result.Failure != nil {
		return fmt.Errorf("the seed failed: %s; rehearse it alone", session.Mask(result.Failure.Error()))
	}
	for _, warning := range result.Warnings {
		t.warn(warning)
	}
	return nil
}
