// Package validator checks an artifact with our review and, where Blue Prism is
// installed, with the installation's own catalogue and parser.
package validator

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/generator"
	"example.com/rpa-mcp.git/blueprism/internal/probe"
	"example.com/rpa-mcp.git/blueprism/internal/review"
)

// Validator checks artifacts. Both fields are required.
type Validator struct {
	// Builtin serves when the probe cannot read an installation's catalogue.
	Builtin *catalog.Catalog
	Probe   *probe.Probe
}

// Catalog prefers the installation's table. The probe is optional, so its
// failure only shows in the source of the built-in one.
func (v Validator) Catalog(ctx context.Context) *catalog.Catalog {
	installed, err := v.Probe.Catalog(ctx)
	switch {
	case err == nil:
		return installed
	case errors.Is(err, probe.ErrAbsent):
		return v.Builtin
	}
	builtin := *v.Builtin
	builtin.Source += "; the installation's could not be read: " + err.Error()
	return &builtin
}

// Check reviews an artifact, and adds what Blue Prism's own parser refuses. It
// also says what became of that native check, if there is a probe.
func (v Validator) Check(ctx context.Context, a *artifact.Artifact) (report review.Report, native string, err error) {
	report, err = generator.Validate(a, v.Catalog(ctx))
	if err != nil {
		return report, "", err
	}
	native = "Blue Prism's parser accepted every file and expression"
	for _, definition := range a.Definitions() {
		objection, err := v.Probe.Check(ctx, definition.File.Path)
		switch {
		case errors.Is(err, probe.ErrAbsent):
			return report, "", nil
		case err != nil:
			return report, "not checked by Blue Prism's parser: " + err.Error(), nil
		case objection != "":
			native = "Blue Prism's parser refused a file"
			report.Errors++
			report.Findings = slices.Insert(report.Findings, 0, review.Finding{
				Severity:   review.Error,
				Rule:       "native-parser",
				Definition: definition.Name,
				Message:    objection,
				Fix:        "correct the plan and prepare it again",
			})
		}
	}
	return report, native, nil
}

// CheckDeployable returns an error if [Validator.Check] finds one.
func (v Validator) CheckDeployable(ctx context.Context, a *artifact.Artifact) error {
	report, _, err := v.Check(ctx, a)
	if err == nil && report.Errors > 0 {
		return fmt.Errorf("artifact %s fails validation, so nothing was imported; bp_validate lists its %d errors", a.ID, report.Errors)
	}
	return err
}
