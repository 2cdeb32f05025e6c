package bot

import "example.com/rpa-mcp.git/shared/reorder"

// Moves finds the actions that now run in another order or under another block. It
// leaves out those that only shifted, or that moved along with their block.
func Moves(before, after *Bot) []Change {
	oldOf := map[*Action]*Action{}
	older := map[string]*Action{}
	for i, key := range identities(before) {
		older[key] = before.Lines[i]
	}
	for i, key := range identities(after) {
		// Without a uid, equal actions cannot be told apart.
		if a := after.Lines[i]; older[key] != nil && a.UID != "" {
			oldOf[a] = older[key]
		}
	}
	moved := map[*Action]bool{}
	stayed := map[*Action][]*Action{} // by parent
	for _, a := range after.Lines {
		switch old := oldOf[a]; {
		case old == nil:
		case oldOf[a.Parent] != old.Parent || a.Parent != nil && old.Parent == nil:
			moved[a] = true
		default:
			stayed[a.Parent] = append(stayed[a.Parent], a)
		}
	}
	for _, siblings := range stayed {
		oldLines := make([]int, len(siblings))
		for i, a := range siblings {
			oldLines[i] = oldOf[a].Line
		}
		for i, kept := range reorder.Stayed(oldLines) {
			moved[siblings[i]] = !kept
		}
	}
	var changes []Change
	for _, a := range after.Lines {
		if moved[a] {
			changes = append(changes, Change{Change: "moved", Line: a.Line, OldLine: oldOf[a].Line, Name: a.Name()})
		}
	}
	return changes
}
