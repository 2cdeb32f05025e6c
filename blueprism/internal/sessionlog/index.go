package sessionlog

import (
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// defaultName matches the names that Studio gives, which tell an unknown stage's type.
var defaultName = regexp.MustCompile(`^(Start|End|Recover|Resume) ?\d*$`)

// Index finds the stages that log rows name. An id can belong to several, since
// a copied process keeps its ids.
type Index struct {
	exports      *model.Exports
	byID, byName map[string][]*model.Stage
}

// NewIndex indexes exports, which may be nil.
func NewIndex(exports *model.Exports) *Index {
	if exports == nil {
		exports = model.NewExports()
	}
	index := &Index{exports, map[string][]*model.Stage{}, map[string][]*model.Stage{}}
	for _, definition := range exports.Definitions {
		for _, stage := range definition.Stages {
			if stage.Page != nil && stage.Runs() {
				name := strings.ToLower(strings.TrimSpace(stage.Name))
				index.byID[stage.ID] = append(index.byID[stage.ID], stage)
				index.byName[name] = append(index.byName[name], stage)
			}
		}
	}
	return index
}

// Name is the index's [Names].
func (x *Index) Name(stageID string) (string, bool) {
	if stages := x.byID[stageID]; len(stages) > 0 {
		return stages[0].Name, true
	}
	return "", false
}

// callee returns the page that a stage calls, or nil.
func (x *Index) callee(stage *model.Stage) *model.Page {
	if stage == nil {
		return nil
	}
	switch from := stage.Page.Definition; stage.Type {
	case model.SubSheet:
		return stage.CalledPage()
	case model.Action:
		if object := x.exports.Object(from, stage.Object); object != nil {
			return object.Action(stage.Action)
		}
	case model.Process:
		if process := x.exports.Process(from, stage.Callee); process != nil {
			return process.Pages[0]
		}
	}
	return nil
}

// rowKey is all that a row says of its stage.
type rowKey struct {
	id, name, stageType, definition, page string
}

func keyOf(row Row) rowKey {
	key := rowKey{id: row.StageID, name: row.StageName}
	if v := row.Viewer; v != nil {
		key.stageType, key.definition, key.page = v.StageType, v.Process, v.Page
		if v.inObject() {
			key.definition, key.page = v.Object, v.Action
		}
	}
	return key
}

// match is the stages that a rowKey can mean.
type match struct {
	rowKey
	// stages has the likeliest first, once the whole log has been matched.
	stages []*model.Stage
	onPage map[*model.Page][]*model.Stage
	// guessedType stands in for the type of a stage that is not in the exports.
	guessedType model.StageType
}

func (x *Index) match(key rowKey) *match {
	stages := x.byID[key.id]
	if key.id == "" {
		stages = x.byName[strings.ToLower(key.name)]
	}
	for _, column := range []struct {
		value string
		of    func(*model.Stage) string
	}{
		{key.name, func(s *model.Stage) string { return s.Name }},
		{key.definition, func(s *model.Stage) string { return s.Page.Definition.Name }},
		{key.page, func(s *model.Stage) string { return s.Page.Name }},
		{key.stageType, func(s *model.Stage) string { return string(s.Type) }},
	} {
		agreeing := slices.DeleteFunc(slices.Clone(stages), func(s *model.Stage) bool { return !strings.EqualFold(column.of(s), column.value) })
		if len(agreeing) > 0 {
			stages = agreeing
		}
	}
	// A name alone, such as Start, must not match in a definition that the row rules out.
	if key.id == "" && key.definition != "" && len(x.exports.Named(key.definition)) == 0 {
		stages = nil
	}
	m := &match{rowKey: key, stages: slices.Clone(stages), onPage: map[*model.Page][]*model.Stage{}}
	for _, stage := range stages {
		m.onPage[stage.Page] = append(m.onPage[stage.Page], stage)
	}
	m.guessedType = model.StageType(strings.ReplaceAll(key.stageType, " ", ""))
	if name := defaultName.FindStringSubmatch(key.name); name != nil && key.stageType == "" {
		m.guessedType = model.StageType(name[1])
	}
	return m
}

// matchAll matches each row, and counts how many of the log's stages each
// definition has: of two copies, the one that ran has the most.
func (x *Index) matchAll(rows []Row) ([]*match, map[*model.Definition]int) {
	matches, distinct := make([]*match, len(rows)), map[rowKey]*match{}
	votes := map[*model.Definition]int{}
	for i, row := range rows {
		key := keyOf(row)
		if matches[i] = distinct[key]; matches[i] != nil {
			continue
		}
		matches[i] = x.match(key)
		distinct[key] = matches[i]
		voted := map[*model.Definition]bool{}
		for _, stage := range matches[i].stages {
			if definition := stage.Page.Definition; !voted[definition] {
				voted[definition] = true
				votes[definition]++
			}
		}
	}
	for _, m := range distinct {
		slices.SortStableFunc(m.stages, func(a, b *model.Stage) int { return votes[b.Page.Definition] - votes[a.Page.Definition] })
	}
	return matches, votes
}
