package profile

import (
	"errors"
	"slices"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// A lasting profile that another process holds is stood in for by a clone. Once that
// process lets go, this one takes the profile's folder as the clone's home. The clone's
// page stays until the caller leaves it, and its new logins then move to the home.

// isStandIn reports whether a lasting profile is working on a clone.
func (p *profile) isStandIn() bool { return p.instance == nil && p.folder != nil && p.folder.temporary }

// claimHome takes the folder that a stand-in is a clone of, if it has come free.
func (m *Manager) claimHome(p *profile) {
	if p.isStandIn() && p.home == nil {
		p.home, _ = m.claim(p.name) // it is still held, and the next call tries again
	}
}

// moveHome ends a stand-in whose browser has stopped, if it has a home.
func (m *Manager) moveHome(p *profile) error {
	if p.home == nil {
		return nil
	}
	state, err := m.load(p.home.path)
	if err == nil {
		state.merge(p.cloned, p.lastState)
		err = writeState(m.stateFile(p.home.path), state)
	}
	err = errors.Join(err, p.folder.release(), p.home.release())
	p.folder, p.home, p.seed, p.cloned, p.lastState = nil, nil, nil, nil, saved{}
	return err
}

// merge adds what a clone has changed since its start. The rest of the clone's state
// may be older than what the other process left.
func (s *saved) merge(start *saved, end saved) {
	if start == nil {
		return // its browser never ran
	}
	for _, cookie := range end.Cookies {
		isSame := func(other page.Cookie) bool {
			return other.Name == cookie.Name && other.Domain == cookie.Domain && other.Path == cookie.Path
		}
		at := slices.IndexFunc(start.Cookies, isSame)
		if at < 0 || start.Cookies[at].Value != cookie.Value {
			s.Cookies = append(slices.DeleteFunc(s.Cookies, isSame), cookie)
		}
	}
	for _, storage := range end.Storage {
		isSame := func(other page.Storage) bool { return other.Origin == storage.Origin }
		at := slices.IndexFunc(start.Storage, isSame)
		if at < 0 || !sameItems(start.Storage[at].Local, storage.Local) || !sameItems(start.Storage[at].Session, storage.Session) {
			s.Storage = append(slices.DeleteFunc(s.Storage, isSame), storage)
		}
	}
}

func sameItems(a, b [][2]string) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(item [2]string) bool { return !slices.Contains(b, item) })
}
