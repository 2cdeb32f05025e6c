package generator

import (
	"cmp"
	"fmt"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
	"example.com/rpa-mcp.git/blueprism/internal/review"
)

// Validate reads an artifact's process and objects back from their XML, and
// reviews them together with every rule on.
func Validate(a *artifact.Artifact, known *catalog.Catalog) (review.Report, error) {
	_, report, err := reviewed(a, review.Options{Catalog: known})
	return report, err
}

func reviewed(a *artifact.Artifact, options review.Options) (*model.Exports, review.Report, error) {
	exports, err := a.Exports()
	if err != nil {
		return nil, review.Report{}, err
	}
	report, err := review.Run(exports, options)
	return exports, report, err
}

// secretRule judges by names, so a plan can break it innocently.
const secretRule = "plain-secret"

// chosenRules find what only a plan's own calls to Sleep and to Work Queues can
// bring about. Their warnings are left to [Validate], and refuse nothing.
var chosenRules = []string{"fixed-sleep", "locked-item"}

// check refuses a plan whose XML the review objects to, such as one that spells
// out a secret, and says where in the plan each finding comes from.
func (b *build) check() error {
	exports, report, err := reviewed(b.artifact, review.Options{Catalog: b.Catalog, Skip: chosenRules})
	if err != nil || len(report.Findings) == 0 {
		return err
	}
	type place struct {
		definition string
		line       int
	}
	origins := map[place]string{}
	for _, def := range exports.Definitions {
		for _, stage := range def.Stages {
			origins[place{def.Name, stage.Node.Line}] = b.origins[stage.ID]
		}
	}
	var faults plan.Faults
	for _, f := range report.Findings {
		fix := f.Fix
		if f.Rule == secretRule {
			fix = "Get it with a credential step. If it is no secret, give it a name that does not suggest one."
		}
		faults = append(faults, plan.Fault{
			Path:    cmp.Or(origins[place{f.Definition, f.Line}], b.origins[id(f.Definition)]),
			Problem: fmt.Sprintf("%s (%s at %s). %s", f.Message, f.Rule, f.Place(), fix),
		})
	}
	return faults
}
