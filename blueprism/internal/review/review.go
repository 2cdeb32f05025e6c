// Package review finds what must fail in Blue Prism exports, and what goes
// against good practice.
//
// An error needs proof from the files and from documented or observed behaviour.
// Where a fault rests on an assumption, the finding is a warning.
package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/blueprism/internal/standard"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Options adjust a review.
type Options struct {
	// Catalog is the built-in one when nil.
	Catalog *catalog.Catalog
	// Skip names rules to switch off.
	Skip []string
	// Advice adds the advisory rules.
	Advice bool
	// Policy is a team's rules file, or nil.
	Policy *Policy
	// Vendor also reviews the objects that are as the vendor supplied them.
	Vendor bool
	// Only limits the review to the definitions that it accepts. Nil accepts all.
	Only func(*model.Definition) bool
}

// Report is the result of a review.
type Report struct {
	Errors, Warnings int
	// Findings has the errors first, then follows the order of [Rules] and of the files.
	Findings []Finding
	// Dependencies are the objects and processes that are called but not in the files.
	Dependencies []string
	// LeftOut names the vendor's objects that were passed over.
	LeftOut []string
}

// Finding is one fault, at one place.
type Finding struct {
	Severity   Severity `json:"severity"`
	Rule       string   `json:"rule"`
	File       string   `json:"file,omitempty"`
	Line       int      `json:"line,omitempty"`
	Definition string   `json:"definition,omitempty"`
	Page       string   `json:"page,omitempty"`
	Stage      string   `json:"stage,omitempty"`
	Message    string   `json:"message"`
	Fix        string   `json:"fix"`

	// StageID is the id of the stage.
	StageID string `json:"-"`
	// Subjects name the things that one finding stands for, when they share a cause.
	Subjects []string `json:"-"`
	// Dormant marks a warning that would be an error if anything could reach its page.
	Dormant bool `json:"-"`
}

// Place joins the definition, page and stage.
func (f Finding) Place() string {
	return strings.Join(slices.DeleteFunc([]string{f.Definition, f.Page, f.Stage}, func(s string) bool { return s == "" }), " / ")
}

// Verdict is "failed" with errors, and otherwise "passed" or "passed with warnings".
func (r Report) Verdict() string {
	switch {
	case r.Errors > 0:
		return "failed"
	case r.Warnings > 0:
		return "passed with warnings"
	}
	return "passed"
}

// Run is like [RunIndexed], for exports that have no index yet.
func Run(exports *model.Exports, options Options) (Report, error) {
	return RunIndexed(context.Background(), xref.New(exports), options)
}

// RunIndexed reviews exports together. It fails for an unknown name in Skip, and when it is cancelled.
func RunIndexed(ctx context.Context, index *xref.Index, options Options) (Report, error) {
	r, err := newRun(index, options)
	if err != nil {
		return Report{}, err
	}
	for _, file := range r.exports.Unreadable {
		r.add(unreadableFile, Finding{File: file.Path, Message: strings.TrimPrefix(file.Err.Error(), file.Path+": ")})
	}
	for _, doc := range r.exports.Documents {
		r.checkDefinitionIDs(doc)
		r.checkReleaseSecrets(doc)
		for _, def := range doc.Definitions {
			if err := ctx.Err(); err != nil {
				return Report{}, err
			}
			r.checkDefinition(doc, def)
		}
	}
	r.checkShipping()
	errs, warnings := slices.Concat(r.errors[:]...), slices.Concat(r.warnings[:]...)
	return Report{
		Errors:       len(errs),
		Warnings:     len(warnings),
		Findings:     append(errs, warnings...),
		Dependencies: slices.Sorted(maps.Keys(r.dependencies)),
		LeftOut:      slices.Sorted(maps.Keys(r.leftOut)),
	}, nil
}

// run is the state of one review.
type run struct {
	options          Options
	index            *xref.Index
	exports          *model.Exports
	catalog          *catalog.Catalog
	policy           *Policy
	off              [ruleCount]bool
	errors, warnings [ruleCount][]Finding
	dependencies     map[string]bool
	leftOut          map[string]bool
	signatures       map[*model.Page]signature
	// errorsOnly is set while a definition is checked whose warnings are not wanted.
	errorsOnly bool
	// exceptionTypes counts the uses of each folded type in all the files, once that is needed.
	exceptionTypes map[string]int
	// commonTypes are the most used of them.
	commonTypes []string
}

func newRun(index *xref.Index, options Options) (*run, error) {
	r := &run{
		options: options, index: index, exports: index.Exports, catalog: options.Catalog, policy: cmp.Or(options.Policy, &Policy{}),
		dependencies: map[string]bool{}, leftOut: map[string]bool{}, signatures: map[*model.Page]signature{},
	}
	if r.catalog == nil {
		r.catalog = catalog.Builtin()
	}
	for id, rule := range rules {
		r.off[id] = r.policy.severities[id] == off || rule.Advisory && !options.Advice
	}
	for _, name := range options.Skip {
		id, err := ruleNamed(name)
		if err != nil {
			return nil, err
		}
		r.off[id] = true
	}
	return r, nil
}

func (r *run) checkDefinition(doc *model.Document, def *model.Definition) {
	if r.options.Only != nil && !r.options.Only(def) {
		return
	}
	origin := standard.Foreign
	if !r.options.Vendor {
		origin = standard.Judge(def)
	}
	switch origin {
	case standard.Unchanged:
		r.leftOut[def.Name] = true
		return
	case standard.Assumed:
		r.leftOut[def.Name+" (edition unknown, so only its errors are shown)"] = true
	}
	r.errorsOnly = origin == standard.Assumed
	r.definition(doc, def).check()
	r.errorsOnly = false
}

// add files a finding, with the rule's severity and fix unless it has its own.
func (r *run) add(id ruleID, f Finding) {
	rule := rules[id]
	f.Rule, f.Severity, f.Fix = rule.Name, cmp.Or(f.Severity, rule.Severity), cmp.Or(f.Fix, rule.Fix)
	if r.off[id] || r.errorsOnly && f.Severity != Error {
		return
	}
	f.Severity = cmp.Or(r.policy.severities[id], f.Severity)
	// Names come from the file, and one finding must not fill a reply.
	f.Definition, f.Page, f.Stage = phrase.Line(f.Definition, 200), phrase.Line(f.Page, 200), phrase.Line(f.Stage, 200)
	f.Message = phrase.Line(f.Message, 500)
	if f.Severity == Error {
		r.errors[id] = appendNew(r.errors[id], f)
	} else {
		r.warnings[id] = appendNew(r.warnings[id], f)
	}
}

// appendNew drops a finding that repeats the last one, as when a stage both reads and stores in a missing item.
func appendNew(findings []Finding, f Finding) []Finding {
	if len(findings) > 0 && f.StageID != "" && reflect.DeepEqual(findings[len(findings)-1], f) {
		return findings
	}
	return append(findings, f)
}

// checker reviews one definition.
type checker struct {
	*run
	file string
	def  *model.Definition
	// app is nil when the object borrows a model that is not in the files.
	app *model.Application

	flows   map[*model.Page][]*model.Stage
	reached stageSet
	// live holds the pages that a run can get to.
	live map[*model.Page]bool
	// recovering holds the stages that can run while an exception is in recovery.
	recovering stageSet
	// readers holds the pages that read each data item, once that is needed.
	readers map[*model.Stage]map[*model.Page]bool
	// groups gathers the findings that share a cause, until the definition is done.
	groups  []*group
	groupOf map[groupKey]*group
	// callers are the reachable SubSheet stages that call each page.
	callers map[*model.Page][]*model.Stage
	parsed  map[string]parsed
	// used and written are data items; quoted is the text that may name one at run time.
	used, written stageSet
	quoted        map[string]bool
	// strayItems are the names of global items whose page is gone, which Blue Prism may still find.
	strayItems map[string]bool
	// carriers are the items that are passed as secrets, and secrets the expressions of the stage in hand that are.
	carriers map[*model.Stage]bool
	secrets  map[string]bool
	// replaced holds the collections that a stage stores whole, once a field is not found.
	replaced stageSet
	// visits holds the number of the walk that last met each stage.
	visits []int
	walks  int
}

type parsed struct {
	*expr.Expr
	err error
}

func (r *run) definition(doc *model.Document, def *model.Definition) *checker {
	c := &checker{
		run: r, file: doc.Path, def: def, app: r.exports.Application(def),
		flows:      make(map[*model.Page][]*model.Stage, len(def.Pages)),
		reached:    newStageSet(def),
		callers:    map[*model.Page][]*model.Stage{},
		parsed:     map[string]parsed{},
		used:       newStageSet(def),
		written:    newStageSet(def),
		visits:     make([]int, len(def.Stages)),
		strayItems: map[string]bool{},
		quoted:     map[string]bool{},
		readers:    map[*model.Stage]map[*model.Page]bool{},
		groupOf:    map[groupKey]*group{},
	}
	for _, page := range def.Pages {
		c.flows[page] = page.Flow()
		for _, stage := range c.flows[page] {
			c.reached.add(stage)
			if callee := stage.CalledPage(); callee != nil {
				c.callers[callee] = append(c.callers[callee], stage)
			}
		}
	}
	c.live = c.livePages()
	return c
}

// livePages follows calls from where a run can begin: the first page, Clean Up and the actions.
func (c *checker) livePages() map[*model.Page]bool {
	live := map[*model.Page]bool{}
	pending := slices.DeleteFunc(slices.Clone(c.def.Pages), func(page *model.Page) bool {
		return page.ID != "" && !page.CleanUp && !c.isAction(page)
	})
	for ; len(pending) > 0; pending = pending[1:] {
		page := pending[0]
		if live[page] {
			continue
		}
		live[page] = true
		for _, stage := range c.flows[page] {
			if callee := stage.CalledPage(); callee != nil {
				pending = append(pending, callee)
			}
		}
	}
	return live
}

func (c *checker) check() {
	c.carriers = secret.Carriers(c.def, c.app)
	c.checkIDs()
	c.checkOrphans()
	for _, page := range c.def.Pages {
		c.checkPage(page)
		c.checkDeadBranches(page)
		for _, stage := range page.Stages {
			c.secrets = secret.Destinations(stage, c.app, c.carriers)
			c.checkLinks(stage)
			c.checkData(stage)
			c.checkCall(stage)
			c.checkSteps(stage)
			c.checkSecrets(stage)
		}
	}
	c.checkItems()
	c.checkModel()
	c.checkRecovery()
	c.checkWaits()
	c.checkActions()
	c.checkQueueLocks()
	if c.options.Advice {
		c.checkDesign()
	}
	c.fileGroups()
}

// report files a finding at a stage, with the rule's severity.
func (c *checker) report(id ruleID, stage *model.Stage, format string, args ...any) {
	c.reportIf(true, id, stage, format, args...)
}

// reportIf is like report, but gives only a warning unless the fault is certain.
func (c *checker) reportIf(certain bool, id ruleID, stage *model.Stage, format string, args ...any) {
	f := c.at(stage)
	f.Message = fmt.Sprintf(format, args...)
	if !certain {
		f.Severity = Warning
	} else if id != duplicateID && rules[id].Severity == Error {
		c.excuseIfDormant(&f, stage.Page)
	}
	c.add(id, f)
}

// excuseIfDormant makes an error a warning when no run can get to its page, which may be nil.
func (c *checker) excuseIfDormant(f *Finding, page *model.Page) {
	if page != nil && !c.live[page] {
		f.Severity, f.Dormant = Warning, true
		f.Message += dormantNote
	}
}

const dormantNote = "; nothing can reach the page"

// Awake returns the finding as it would be if a run could get to its page.
func (f Finding) Awake() Finding {
	if f.Dormant {
		f.Severity, f.Dormant, f.Message = Error, false, strings.TrimSuffix(f.Message, dormantNote)
	}
	return f
}

func (c *checker) at(stage *model.Stage) Finding {
	f := Finding{File: c.file, Line: stage.Node.Line, Definition: c.def.Name, Stage: stage.Name, StageID: stage.ID}
	if stage.Page != nil {
		f.Page = stage.Page.Name
	}
	return f
}

func (c *checker) parse(source string) parsed {
	result, known := c.parsed[source]
	if !known {
		result.Expr, result.err = expr.Parse(source)
		c.parsed[source] = result
	}
	return result
}
