package generator

import (
	"cmp"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

var loggingNamed = map[string]model.Logging{"enabled": model.LogAlways, "errors": model.LogErrors, "disabled": model.LogNever}

// setLogging gives each stage of the flow the logging that its step asks for, or else the usual.
func (p *page) setLogging() {
	passwords := map[string]bool{}
	for _, item := range slices.Concat(p.items(), cmp.Or(p.host, p).items()) {
		passwords[item.Name] = passwords[item.Name] || item.Item != nil && item.Item.DataType == string(expr.Password)
	}
	for _, stage := range p.sheet.Stages {
		if !stage.Runs() || stage.Type == model.Anchor {
			continue
		}
		logging, chosen := loggingNamed[p.logs[stage]]
		if !chosen && p.isQuiet(stage) || logging == model.LogAlways && handlesPassword(stage, passwords) {
			logging = model.LogErrors
		}
		stage.Logging = logging
	}
}

// isQuiet reports whether a stage usually logs only its errors. What is typed
// and read may be personal. Production also leaves out an object's inner workings
// and a process's arithmetic, and keeps its calls, decisions and exceptions.
func (p *page) isQuiet(stage *model.Stage) bool {
	switch stage.Type {
	case model.Read, model.Write, model.Navigate:
		return true
	case model.Exception, model.Recover, model.Resume:
		return false
	case model.Calculation, model.MultipleCalculation, model.LoopStart, model.LoopEnd, model.Note:
		return p.common.Production
	}
	return p.common.Production && p.model.Object
}

func handlesPassword(stage *model.Stage, passwords map[string]bool) bool {
	passes := slices.ContainsFunc(slices.Concat(stage.Inputs, stage.Outputs), func(p model.Parameter) bool {
		return p.Type == string(expr.Password) && p.Expression+p.Item != "" || passwords[bareItem(p.Expression)]
	})
	stores := slices.ContainsFunc(stage.Assignments, func(a model.Assignment) bool { return passwords[a.Item] })
	// A password is only ever written whole.
	writes := slices.ContainsFunc(stage.Steps, func(s model.Step) bool { return passwords[bareItem(s.Expression)] })
	return passes || stores || writes
}
