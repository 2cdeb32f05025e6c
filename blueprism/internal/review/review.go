// Package review finds what must fail in Blue Prism exports, and what goes
// against good practice.
//
// An error needs proof from the files and from documented or observed behaviour.
// Where a fault rests on an assumption, the finding is a warning.
package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Options adjust a review. The zero value runs every rule.
type Options struct {
	// Catalog is the built-in one when nil.
	Catalog *catalog.Catalog
	// Skip names rules to switch off.
	Skip []string
}

// Report is the result of a review.
type Report struct {
	Errors, Warnings int
	// Findings has the errors first, then follows the order of [Rules] and of the files.
	Findings []Finding
	// Dependencies are the objects and processes that are called but not in the files.
	Dependencies []string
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

// Run reviews exports together. It fails only for an unknown name in Skip.
func Run(exports *model.Exports, options Options) (Report, error) {
	off, err := skipped(options.Skip)
	if err != nil {
		return Report{}, err
	}
	r := &run{exports: exports, catalog: options.Catalog, off: off, dependencies: map[string]bool{}, signatures: map[*model.Page]signature{}}
	if r.catalog == nil {
		r.catalog = catalog.Builtin()
	}
	for _, file := range exports.Unreadable {
		r.add(unreadableFile, Finding{File: file.Path, Message: strings.TrimPrefix(file.Err.Error(), file.Path+": ")})
	}
	for _, doc := range exports.Documents {
		r.checkDefinitionIDs(doc)
		r.checkVariables(doc)
		for _, def := range doc.Definitions {
			r.definition(doc, def).check()
		}
	}
	errs, warnings := slices.Concat(r.errors[:]...), slices.Concat(r.warnings[:]...)
	return Report{
		Errors:       len(errs),
		Warnings:     len(warnings),
		Findings:     append(errs, warnings...),
		Dependencies: slices.Sorted(maps.Keys(r.dependencies)),
	}, nil
}

// run is the state of one review.
type run struct {
	exports          *model.Exports
	catalog          *catalog.Catalog
	off              [ruleCount]bool
	errors, warnings [ruleCount][]Finding
	dependencies     map[string]bool
	signatures       map[*model.Page]signature
}

// add files a finding, with the rule's severity and fix unless it has its own.
func (r *run) add(id ruleID, f Finding) {
	if r.off[id] {
		return
	}
	rule := rules[id]
	f.Rule, f.Severity, f.Fix = rule.Name, cmp.Or(f.Severity, rule.Severity), cmp.Or(f.Fix, rule.Fix)
	// Names come from the file, and one finding must not fill a reply.
	f.Definition, f.Page, f.Stage, f.Message = phrase.Line(f.Definition, 200), phrase.Line(f.Page, 200), phrase.Line(f.Stage, 200), phrase.Line(f.Message, 500)
	if f.Severity == Error {
		r.errors[id] = append(r.errors[id], f)
	} else {
		r.warnings[id] = append(r.warnings[id], f)
	}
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
	return c
}

func (c *checker) check() {
	c.carriers = secret.Carriers(c.def, c.app)
	c.checkIDs()
	c.checkOrphans()
	for _, page := range c.def.Pages {
		c.checkPage(page)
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
	}
	c.add(id, f)
}

func (c *checker) at(stage *model.Stage) Finding {
	f := Finding{File: c.file, Line: stage.Node.Line, Definition: c.def.Name, Stage: stage.Name}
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
