package playbook

import (
	"encoding/json"
	"slices"
	"strings"
)

// A file is saved with the lowest version that can hold it, so that an older
// server runs what it can and refuses what it would run wrongly. The original
// project's files have no version, and mean the same as the first.
const (
	firstVersion  = 1
	newestVersion = 2
)

// lowestVersion is the oldest format that has all that the playbook uses.
func (p Playbook) lowestVersion() int {
	version := firstVersion
	if p.LoginSteps != nil || p.AlreadyDone != nil {
		version = newestVersion
	}
	scan := parser{inspect: func(_ Position, step Step, raw json.RawMessage) error {
		version = max(version, step.lowestVersion(raw))
		return nil
	}}
	_, _ = scan.steps(p.Steps, nil) // Check reports what is wrong with them
	return version
}

func (s Step) lowestVersion(raw json.RawMessage) int {
	act, _ := actionNamed(s.Action)
	read, _ := splitFields(s.Action, raw)
	old := strings.Fields(commonFields + act.fields)
	for field := range read {
		if !slices.Contains(old, strings.ToLower(field)) {
			return newestVersion
		}
	}
	if s.To != nil && (s.To.Record != nil || s.To.NameLike != "") {
		return newestVersion
	}
	return max(act.since, firstVersion)
}
