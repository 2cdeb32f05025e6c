package review

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// cleanUpName matches the stages that a run passes on its way out, whatever has happened.
var cleanUpName = regexp.MustCompile(`(?i)clos|clean|log ?(out|off)|sign ?out|kill|terminat|exit|quit|shut|detach|release`)

// checkSwallowed looks on a process's Main Page for a straight way from a Recover
// to an End on which nothing notes the failure or takes up the work again.
func (c *checker) checkSwallowed() {
	if c.def.Object {
		return
	}
	main := c.def.Pages[0]
	outputs := main.Outputs()
	notes := func(stage *model.Stage) bool { return notesFailure(stage, outputs) }
	noting, normal := c.pagesThat(notes), newStageSet(c.def)
	c.walk([]*model.Stage{main.Start}, func(stage *model.Stage) []*model.Stage {
		normal.add(stage)
		return successors(stage)
	})
	for _, handler := range c.flows[main] {
		if handler.Type != model.Recover {
			continue
		}
		stage := handler
		for range retryHorizon {
			exits := stage.Exits()
			resumesWork := normal.has(stage) && doesWork(stage) && !cleanUpName.MatchString(stage.Name)
			if len(exits) != 1 || exits[0].To == nil || resumesWork || notes(stage) || noting[stage.CalledPage()] {
				break
			}
			stage = exits[0].To
		}
		if stage.Type == model.End {
			c.report(swallowedException, handler, "the failure that it catches leads to %q unrecorded, so the session ends Completed", stage.Name)
		}
	}
}

// notesFailure reports whether a stage passes a failure on: it throws, alerts,
// marks an item, reads the exception, or sets an output of the process.
func notesFailure(stage *model.Stage, outputs []model.Parameter) bool {
	if stage.Type == model.Exception || stage.Type == model.Alert || isQueueAction(stage, "Mark Exception", "Defer") {
		return true
	}
	for _, assignment := range stage.Assignments {
		if slices.ContainsFunc(outputs, func(p model.Parameter) bool { return p.Item == assignment.Item }) {
			return true
		}
	}
	return slices.ContainsFunc(stage.Expressions(), func(source string) bool {
		return strings.Contains(source, "ExceptionDetail(") || strings.Contains(source, "ExceptionType(")
	})
}

// usualTypes are those of Blue Prism and of the vendor's templates, folded.
var usualTypes = []string{
	"business exception", "system exception", "internal", "login system exception", "system unavailable exception", "system exception try once",
}

func (c *checker) checkExceptionTypes() {
	// A test without Lower or Upper tells letter cases apart.
	exact := map[string]string{}
	for _, stage := range c.def.Stages {
		for _, use := range xref.ExceptionTypes(stage) {
			if use.Tested && !use.AnyCase {
				exact[model.Fold(use.Type)] = use.Type
			}
		}
	}
	meant := map[string]string{}
	for _, stage := range c.def.Stages {
		for _, use := range xref.ExceptionTypes(stage) {
			folded := model.Fold(use.Type)
			if _, judged := meant[folded]; !judged {
				meant[folded] = c.likelyType(folded)
			}
			switch tested := exact[folded]; {
			case meant[folded] != "":
				c.report(exceptionTypo, stage, "the exception type %q is nearly %q", use.Type, meant[folded])
			case !use.Tested && tested != "" && tested != use.Type:
				c.report(exceptionTypo, stage, "the exception type %q is nearly %q, which a stage tests for exactly", use.Type, tested)
			}
			if !use.Tested && !c.policy.allowsType(use.Type) {
				c.group(exceptionType, c.at(stage), "the type "+quoted(use.Type)+" is not allowed, and is thrown by", "stage", stage.Name)
			}
		}
	}
}

// likelyType returns the type that a folded one seems to be a slip for: a usual
// or allowed one, or one that the files use more. It returns "" if there is none.
func (r *run) likelyType(folded string) string {
	accepted := slices.Concat(usualTypes, r.policy.exceptionTypes)
	if slices.Contains(accepted, folded) {
		return ""
	}
	if i := slices.IndexFunc(accepted, func(other string) bool { return isSlip(folded, other) }); i >= 0 {
		return titleCase(accepted[i])
	}
	r.countExceptionTypes()
	for _, other := range r.commonTypes {
		// Of two that are used as often, the later in the alphabet is reported.
		lead := r.exceptionTypes[other] - r.exceptionTypes[folded]
		if (lead > 0 || lead == 0 && other < folded) && isSlip(folded, other) {
			return titleCase(other)
		}
	}
	return ""
}

func (r *run) countExceptionTypes() {
	if r.exceptionTypes != nil {
		return
	}
	r.exceptionTypes = map[string]int{}
	for _, def := range r.exports.Definitions {
		for _, stage := range def.Stages {
			for _, use := range xref.ExceptionTypes(stage) {
				r.exceptionTypes[model.Fold(use.Type)]++
			}
		}
	}
	// Comparing every pair would cost the square of their number.
	const most = 200
	r.commonTypes = slices.Sorted(maps.Keys(r.exceptionTypes))
	slices.SortStableFunc(r.commonTypes, func(a, b string) int { return r.exceptionTypes[b] - r.exceptionTypes[a] })
	r.commonTypes = r.commonTypes[:min(len(r.commonTypes), most)]
}

func titleCase(folded string) string { return cases.Title(language.Und).String(folded) }
