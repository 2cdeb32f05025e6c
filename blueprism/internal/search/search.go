// Package search finds the stages of some exports that use a thing, and the
// processes that depend on them.
package search

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// Kind is what a query names.
type Kind string

// The kinds of query.
const (
	Action     Kind = "action"
	Credential Kind = "credential"
	Queue      Kind = "queue"
	Variable   Kind = "variable"
	Data       Kind = "data"
	Element    Kind = "element"
	Exception  Kind = "exception"
	Text       Kind = "text"
)

// Hit is a stage that fits a query.
type Hit struct {
	Stage *model.Stage
	// Match says how, and is safe to show.
	Match string
}

// Result is the answer to a query.
type Result struct {
	// Hits has each stage once, in the order of the files.
	Hits []Hit
	// Processes hold a hit, or call a page that does, however indirectly.
	Processes []string
	// Elsewhere describes what fits and is no stage, such as an element or an entry of a release.
	Elsewhere []string
	// Computed are the stages whose queue or credential only a run can tell, and so may be the one.
	Computed []*model.Stage
	// Similar are names in the files that are like the query. It is set when nothing fits.
	Similar []string
	// Searched counts the stages that were looked at.
	Searched int
}

// searcher holds the state of one query.
type searcher struct {
	*xref.Index
	query  string
	result Result
	// pattern is set when the query has a wildcard.
	pattern *regexp.Regexp
	// seen holds whether each name that was tried fits.
	seen map[string]bool

	// elements holds the elements that fit, with how.
	elements map[*model.Element]string
	// bySelector says that the query is taken as part of a selector, since it names no element.
	bySelector bool
	// items holds the stages that name a data item which fits, with how.
	items map[*model.Stage]string
	// text finds the query in any letter case.
	text *regexp.Regexp
	// lowered is the query in lower case, and buffer the text in hand.
	lowered    []byte
	buffer     []byte
	describers map[*model.Definition]*describe.Describer
}

// Find searches all stages. A name must fit whole, in any letter case, and * in
// it stands for any text. A query of kind [Text] fits anywhere, and has no wildcard.
func Find(ctx context.Context, index *xref.Index, kind Kind, query string) (Result, error) {
	if strings.TrimSpace(query) == "" {
		return Result{}, fmt.Errorf("query is blank; give a name, or * for every %s", kind)
	}
	s := newSearcher(index, query)
	match, err := s.prepare(kind)
	if err != nil {
		return Result{}, err
	}
	var pages []*model.Page
	for _, def := range index.Exports.Definitions {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		for _, page := range def.Pages {
			s.result.Searched += len(page.Stages)
			for _, stage := range page.Stages {
				if how := match(stage); how != "" {
					s.result.Hits = append(s.result.Hits, Hit{Stage: stage, Match: how})
					pages = append(pages, index.PagesOf(stage)...)
				}
			}
		}
	}
	s.result.Processes = index.Impact(pages...).Processes
	if len(s.result.Hits)+len(s.result.Elsewhere) == 0 {
		s.result.Similar = s.similar()
	}
	return s.result, nil
}

func newSearcher(index *xref.Index, query string) *searcher {
	s := &searcher{
		Index: index, query: query, lowered: []byte(strings.ToLower(query)), seen: map[string]bool{},
		elements: map[*model.Element]string{}, items: map[*model.Stage]string{}, describers: map[*model.Definition]*describe.Describer{},
		text: regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(query, "\uFFFD"))),
	}
	if strings.Contains(query, "*") {
		quoted := regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSpace(query), "\uFFFD"))
		s.pattern = regexp.MustCompile("(?is)^" + strings.ReplaceAll(quoted, `\*`, ".*") + "$")
	}
	return s
}

// prepare looks at what is no stage, and returns the test for stages, which says how one fits.
func (s *searcher) prepare(kind Kind) (func(*model.Stage) string, error) {
	switch kind {
	case Action:
		before, after, qualified := strings.Cut(s.query, "::")
		if qualified {
			s.query = strings.TrimSpace(before) + "::" + strings.TrimSpace(after)
		}
		return s.call, nil
	case Credential, Queue:
		resource := xref.ResourceKind(kind)
		s.findShipped(resource)
		return func(stage *model.Stage) string { return s.resource(resource, stage) }, nil
	case Variable, Data:
		s.query = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(s.query), "["), "]")
		if kind == Variable {
			s.findShipped(xref.Variable)
		}
		s.findItems(kind == Variable)
		return func(stage *model.Stage) string { return s.items[stage] }, nil
	case Element:
		s.findElements()
		return s.element, nil
	case Exception:
		return s.exception, nil
	case Text:
		s.findSelectors()
		s.findTextOutsideStages()
		return s.stageText, nil
	}
	return nil, fmt.Errorf("kind %q is not known", kind)
}

// names reports whether the query means a name, and notes the name as one that the files have.
func (s *searcher) names(name string) bool {
	fits, tried := s.seen[name]
	if !tried {
		fits = s.means(name)
		s.seen[name] = fits
	}
	return fits
}

func (s *searcher) means(name string) bool {
	return name != "" && (model.SameName(name, s.query) || s.pattern != nil && s.pattern.MatchString(strings.TrimSpace(name)))
}

// similar returns the names tried that hold the query, or are spelled most like it.
func (s *searcher) similar() []string {
	const most, longest = 12, 200
	query := model.Fold(s.query)
	distances := map[string]int{}
	for name := range s.seen {
		switch folded := model.Fold(name); {
		case name == "" || len(name)+len(query) > 2*longest:
		case strings.Contains(folded, query):
			distances[name] = 0
		default:
			distances[name] = levenshtein.ComputeDistance(folded, query)
		}
	}
	names := slices.Sorted(maps.Keys(distances))
	slices.SortStableFunc(names, func(a, b string) int { return distances[a] - distances[b] })
	return names[:min(len(names), most)]
}
