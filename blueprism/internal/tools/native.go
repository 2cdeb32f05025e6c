package tools

import (
	"context"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/blueprism/internal/validator"
)

func (s *Server) validator() validator.Validator {
	return validator.Validator{Builtin: s.Catalog, Probe: &s.Probe}
}

func (s *Server) catalog(ctx context.Context) *catalog.Catalog {
	return s.validator().Catalog(ctx)
}

func (s *Server) check(ctx context.Context, a *artifact.Artifact) (report review.Report, native string, err error) {
	return s.validator().Check(ctx, a)
}

func (s *Server) checkDeployable(ctx context.Context, a *artifact.Artifact) error {
	return s.validator().CheckDeployable(ctx, a)
}
