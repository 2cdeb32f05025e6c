package diff

// matching pairs the things of two versions. Ids cannot be relied on, so it is
// refined in passes, from the strongest likeness to the weakest.
type matching[T comparable] struct {
	before, after     []T
	forward, backward map[T]T
}

func match[T comparable](before, after []T) *matching[T] {
	return &matching[T]{before, after, make(map[T]T, len(before)), make(map[T]T, len(after))}
}

func (m *matching[T]) pair(before, after T) {
	m.forward[before], m.backward[after] = after, before
}

func (m *matching[T]) free(before, after T) bool {
	_, taken := m.forward[before]
	_, claimed := m.backward[after]
	return !taken && !claimed
}

// by pairs, in order, the things that are left and have the same key. A blank key matches nothing.
func (m *matching[T]) by(key func(T) string) *matching[T] { return m.pass(key, false) }

// byUnique is like by, for the keys that only one thing has on each side.
func (m *matching[T]) byUnique(key func(T) string) *matching[T] { return m.pass(key, true) }

func (m *matching[T]) pass(key func(T) string, unique bool) *matching[T] {
	group := func(things []T) map[string][]T {
		groups := map[string][]T{}
		for _, thing := range things {
			if k := key(thing); k != "" {
				groups[k] = append(groups[k], thing)
			}
		}
		return groups
	}
	afters := group(m.added())
	for k, befores := range group(m.removed()) {
		if unique && (len(befores) != 1 || len(afters[k]) != 1) {
			continue
		}
		for i := range min(len(befores), len(afters[k])) {
			m.pair(befores[i], afters[k][i])
		}
	}
	return m
}

func (m *matching[T]) removed() []T { return unpaired(m.before, m.forward) }

func (m *matching[T]) added() []T { return unpaired(m.after, m.backward) }

func unpaired[T comparable](things []T, pairs map[T]T) (left []T) {
	for _, thing := range things {
		if _, paired := pairs[thing]; !paired {
			left = append(left, thing)
		}
	}
	return left
}

// each visits the removed things, then the others in their new order. The side that lacks one is zero.
func (m *matching[T]) each(visit func(before, after T)) {
	var none T
	for _, before := range m.removed() {
		visit(before, none)
	}
	for _, after := range m.after {
		visit(m.backward[after], after)
	}
}
