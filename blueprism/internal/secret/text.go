package secret

import (
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/mask"
)

// Known returns a masker for the secrets that some exports store as values, so
// that one which is repeated in a note or in code is hidden there too.
func Known(exports *model.Exports) *mask.Masker {
	var values []string
	add := func(named bool, value string) {
		if named {
			values = append(values, value)
		} else {
			values = append(values, mask.Secrets(value)...)
		}
	}
	for _, release := range exports.Releases {
		for _, v := range release.Variables {
			add(Named(v.Type, v.Name), v.Value)
		}
	}
	for _, def := range exports.Definitions {
		carriers := Carriers(def, exports.Application(def))
		for _, stage := range def.Stages {
			if stage.Item != nil && stage.Item.Initial != "" {
				add(carriers[stage] || Named(stage.Item.DataType, stage.Name), stage.Item.Initial)
			}
		}
	}
	// A placeholder such as "password" would hide that word everywhere.
	return mask.New(Hidden, slices.DeleteFunc(values, func(value string) bool {
		return mask.IsSecretName(value) && !mask.LooksGenerated(value)
	})...)
}

var (
	// statedPassword matches "the password is x". Its groups are the words and the value.
	statedPassword = regexp.MustCompile(`(?i)(\b(?:password|passcode|pwd|pin|secret|token|key)\b[^.\r\n]{0,30}?\b(?:is|was|to)\s+)(\S+)`)
	// codeText matches a text literal of C#, Visual Basic or Python.
	codeText = regexp.MustCompile(`"(?:[^"\\\r\n]|\\.)*\\?"|'[^'\s]+'`)
)

// Prose hides what may be a secret in a note or a description.
func Prose(text string) string {
	text = mask.ScrubAll(text, Hidden)
	if !mask.MentionsSecret(text) {
		return text
	}
	return statedPassword.ReplaceAllStringFunc(text, func(match string) string {
		parts := statedPassword.FindStringSubmatch(match)
		if !strings.ContainsAny(parts[2], `0123456789!@#$%*_"'`) {
			return match
		}
		return parts[1] + Hidden
	})
}

// Code hides what may be a secret in a stage's source: what [Scrub] finds, and
// each text literal on a line that speaks of a secret or names a parameter that holds one.
func Code(stage *model.Stage, source string) string {
	var parameters []string
	for _, p := range slices.Concat(stage.Inputs, stage.Outputs) {
		if Named(p.Type, p.Name) || p.Item != "" && stage.Page != nil && Item(stage.Page, p.Item) {
			parameters = append(parameters, strings.ToLower(strings.ReplaceAll(p.Name, " ", "_")))
		}
	}
	var out strings.Builder
	for line := range strings.Lines(source) {
		lower := strings.ToLower(line)
		named := slices.ContainsFunc(parameters, func(name string) bool { return strings.Contains(lower, name) })
		if named || mask.MentionsSecret(line) || strings.Contains(lower, "credential") {
			line = codeText.ReplaceAllLiteralString(line, `"`+Hidden+`"`)
		}
		if comment := strings.TrimSpace(line); strings.HasPrefix(comment, "'") || strings.HasPrefix(comment, "//") || strings.HasPrefix(comment, "#") {
			line = Prose(line)
		}
		out.WriteString(Scrub(line))
	}
	return out.String()
}
