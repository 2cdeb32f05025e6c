package tools

import (
	"context"
	"errors"
	"fmt"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/generator"
	"example.com/rpa-mcp.git/blueprism/internal/probe"
	"example.com/rpa-mcp.git/blueprism/internal/review"
)

// catalog prefers the installation's table. The probe is optional, so its
// failure only shows in the source of the built-in one.
func (s *Server) catalog(ctx context.Context) *catalog.Catalog {
	installed, err := s.Probe.Catalog(ctx)
	switch {
	case err == nil:
		return installed
	case errors.Is(err, probe.ErrAbsent):
		return s.Catalog
	}
	builtin := *s.Catalog
	builtin.Source += "; the installation's could not be read: " + err.Error()
	return &builtin
}

// check reviews an artifact, and adds what Blue Prism's own parser refuses. It
// also says what became of that native check, if there is a probe.
func (s *Server) check(ctx context.Context, a *artifact.Artifact) (report review.Report, native string, err error) {
	if report, err = generator.Validate(a, s.catalog(ctx)); err != nil {
		return report, "", err
	}
	native = "Blue Prism's parser accepted every file and expression"
	for _, definition := range a.Definitions() {
		objection, err := s.Probe.Check(ctx, definition.File.Path)
		switch {
		case errors.Is(err, probe.ErrAbsent):
			return report, "", nil
		case err != nil:
			return report, "not checked by Blue Prism's parser: " + err.Error(), nil
		case objection != "":
			native = "Blue Prism's parser refused a file"
			report.Errors++
			report.Findings = append([]review.Finding{{
				Severity: review.Error, Rule: "native-parser", Definition: definition.Name, Message: objection,
				Fix: "correct the plan and prepare it again",
			}}, report.Findings...)
		}
	}
	return report, native, nil
}

func (s *Server) checkDeployable(ctx context.Context, a *artifact.Artifact) error {
	report, _, err := s.check(ctx, a)
	if err == nil && report.Errors > 0 {
		return fmt.Errorf("artifact %s fails validation, so nothing was imported; bp_validate lists its %d errors", a.ID, report.Errors)
	}
	return err
}
