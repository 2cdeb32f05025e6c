package profile

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	maxInstances = 100
	// flushDelay is a little more than a browser takes to write local storage to its files.
	flushDelay = 1300 * time.Millisecond
)

// ErrNoInstance is wrapped by the error for an id that is unknown, closed or expired.
var ErrNoInstance = errors.New("no such instance_id")

type instance struct {
	id, source string
	expires    time.Time
}

// Instance describes a temporary clone of a profile.
type Instance struct {
	ID, Name, Source string
	Remaining, Idle  time.Duration
	// Skipped counts the source's files that could not be copied. Only [Manager.Spawn] sets it.
	Skipped int
}

func newID() string {
	var id [6]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// Spawn clones a profile, or another instance, with the cookies and storage that
// it has now, and runs first on it. The clone is deleted if first fails, or else
// ttl after it, however much it is used.
func (m *Manager) Spawn(ctx context.Context, sourceName string, ttl time.Duration, first func(context.Context, *Session) error) (Instance, error) {
	source, err := m.find(sourceName)
	if err != nil {
		return Instance{}, err
	}
	id := newID()
	p := m.newProfile(cloneName(source.name, id))
	p.instance = &instance{id: id, source: source.name, expires: time.Now().Add(ttl)}
	skipped, err := m.clone(ctx, source, p, p.name)
	if err != nil {
		return Instance{}, err
	}
	if err := m.register(p); err != nil {
		return Instance{}, errors.Join(err, m.discard(p))
	}
	if err := m.use(ctx, p, false, first); err != nil {
		m.reap(id)
		return Instance{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	p.instance.expires = time.Now().Add(ttl)
	reaper := time.AfterFunc(ttl, func() { m.reap(id) })
	context.AfterFunc(p.life, func() { reaper.Stop() })
	spawned := p.describe()
	spawned.Skipped = skipped
	return spawned, nil
}

func (m *Manager) register(p *profile) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	err := context.Cause(m.life)
	if len(m.instances) >= maxInstances {
		err = fmt.Errorf("there are already %d instances; close some with close_instance", maxInstances)
	}
	if err != nil {
		p.end(err)
		return err
	}
	m.instances[p.instance.id] = p
	return nil
}

func (m *Manager) reap(id string) {
	if err := m.CloseInstance(id); err != nil && !errors.Is(err, ErrNoInstance) {
		m.log.Warn("removing an instance failed", "instance", id, "error", err)
	}
}

// clone gives p a temporary copy of a source's folder, and a seed.
func (m *Manager) clone(ctx context.Context, source, p *profile, name string) (skipped int, err error) {
	from := m.folderPath(source.name)
	seed := func() (saved, error) { return m.load(from) }
	// What the state lacks has to come from the files, once they have it.
	var unwritten time.Duration
	if b := m.running(source); b != nil {
		from = b.dir
		state, err := b.capture(ctx)
		if err != nil {
			return 0, fmt.Errorf("clone %s: %w", source.name, err)
		}
		seed = func() (saved, error) { return state, nil }
		if state.Partial {
			m.mu.Lock()
			unwritten = flushDelay - time.Since(source.lastUsed)
			m.mu.Unlock()
		}
	} else if state, err := seed(); err == nil && state.Partial {
		unwritten = flushDelay // another process may be using it
	}
	select {
	case <-time.After(unwritten):
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
	folder, err := m.claim(name)
	if err != nil {
		return 0, err
	}
	if skipped, err = copyProfile(ctx, from, folder.path); err != nil {
		return 0, errors.Join(fmt.Errorf("clone %s: %w", source.name, err), folder.release())
	}
	p.folder, p.seed = folder, seed
	return skipped, nil
}

// Instances lists the live instances, the first to expire first.
func (m *Manager) Instances() []Instance {
	m.mu.Lock()
	defer m.mu.Unlock()
	var all []Instance
	for _, p := range m.instances {
		all = append(all, p.describe())
	}
	slices.SortFunc(all, func(a, b Instance) int { return int(a.Remaining - b.Remaining) })
	return all
}

// describe needs the manager's mutex.
func (p *profile) describe() Instance {
	return Instance{
		ID: p.instance.id, Name: p.name, Source: p.instance.source,
		Remaining: max(0, time.Until(p.instance.expires)), Idle: time.Since(p.lastUsed),
	}
}

// CloseInstance ends an instance's calls, closes its browser and deletes its folder.
func (m *Manager) CloseInstance(id string) error {
	m.mu.Lock()
	p, err := m.instanceLocked(id)
	if err != nil || m.life.Err() != nil {
		m.mu.Unlock()
		return err // or Close is removing it
	}
	delete(m.instances, p.instance.id)
	m.background.Add(1)
	m.mu.Unlock()
	defer m.background.Done()
	p.end(fmt.Errorf("instance %s was closed, or has expired; spawn another", p.instance.id))
	return m.discard(p)
}

func (m *Manager) findInstance(id string) (*profile, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, err := m.instanceLocked(id)
	if err != nil {
		return nil, fmt.Errorf("%w; it may have expired, so call list_instances or spawn_instance", err)
	}
	return p, nil
}

// instanceLocked takes an instance's id or the name of its profile.
func (m *Manager) instanceLocked(id string) (*profile, error) {
	if match := instanceID.FindStringSubmatch(id); match != nil && m.instances[match[1]] != nil {
		return m.instances[match[1]], nil
	}
	return nil, fmt.Errorf("%w: %.120s", ErrNoInstance, id)
}
