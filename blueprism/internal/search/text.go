package search

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
	"example.com/rpa-mcp.git/shared/phrase"
)

// holds reports whether a text has the query in it, in any letter case.
func (s *searcher) holds(text string) bool {
	if len(text) < len(s.query) && len(text) < len(s.lowered) {
		return false
	}
	// The buffer spares an allocation for each of the files' many texts.
	s.buffer = s.buffer[:0]
	for _, r := range text {
		s.buffer = utf8.AppendRune(s.buffer, unicode.ToLower(r))
	}
	return bytes.Contains(s.buffer, s.lowered)
}

// mentions is a quick test that spares most stages the work of being described.
func (s *searcher) mentions(node *xmltree.Node) bool {
	return s.holds(node.Text) ||
		slices.ContainsFunc(node.Attrs, func(a xmltree.Attr) bool { return s.holds(a.Value) }) ||
		slices.ContainsFunc(node.Children, s.mentions)
}

// stageText searches what a reader may see of a stage, so that no query can confirm a hidden secret.
func (s *searcher) stageText(stage *model.Stage) string {
	if how := s.element(stage); how != "" {
		return how + ", whose selector holds the text"
	}
	callee := ""
	if stage.Type == model.Action {
		callee = describe.ObjectName(stage) + "::" + stage.Action
	}
	if !s.mentions(stage.Node) && !s.holds(callee) {
		return ""
	}
	def := stage.Page.Definition
	if s.describers[def] == nil {
		s.describers[def] = describe.New(s.Exports, def)
	}
	for _, p := range s.describers[def].Whole(stage, s.Secrets()) {
		if s.holds(p.Value) && !p.IsSetting() {
			return p.Name + ": " + s.excerpt(p.Value)
		}
	}
	for _, name := range stage.Targets() {
		if s.holds(name) {
			return "stores in [" + name + "]"
		}
	}
	for _, p := range slices.Concat(stage.Inputs, stage.Outputs) {
		if s.holds(p.Name) && p.Expression+p.Item != "" {
			return "parameter: " + p.Name
		}
	}
	for _, choice := range stage.Choices {
		if s.holds(choice.Name) {
			return "choice: " + choice.Name
		}
	}
	if s.holds(stage.Name) {
		return "its name"
	}
	return ""
}

// excerpt returns the part of a text around the query.
func (s *searcher) excerpt(text string) string {
	const lead, longest = 60, 200
	if at := s.text.FindStringIndex(text); at != nil && at[0] > lead && len(text) > longest {
		text = "…" + strings.ToValidUTF8(text[at[0]-lead:], "")
	}
	return phrase.Compact(text, longest)
}

func (s *searcher) findTextOutsideStages() {
	check := func(owner string, properties ...describe.Property) {
		for _, p := range properties {
			if s.holds(p.Value) && !p.Minor {
				s.elsewhere("%s%s: %s", owner, p.Name, s.excerpt(s.Secrets().Mask(p.Value)))
			}
		}
	}
	for _, def := range s.Exports.Definitions {
		check(def.Name+", ", describe.Application(def.Application)...)
		if s.holds(def.Narrative) {
			check(def.Name+", ", describe.Property{Name: "description", Value: secret.Prose(def.Narrative)})
		}
	}
	for _, release := range s.Exports.Releases {
		for _, v := range release.Variables {
			check("", describe.Value("environment variable "+v.Name, v.Type, v.Name, v.Value))
		}
		for _, api := range release.WebAPIs {
			check("", describe.WebAPI(api)...)
		}
	}
}
