package tools

import (
	"context"
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/tool"
)

type reviewArgs struct {
	Path   string   `json:"path" path:"true" jsonschema:"Export file or folder"`
	Skip   []string `json:"skip,omitempty" jsonschema:"Rules to switch off"`
	Rules  string   `json:"rules,omitempty" path:"true" jsonschema:"Rules file"`
	Vendor bool     `json:"vendor,omitempty"`
	Offset int      `json:"offset,omitempty" min:"0"`
}

type reviewReply struct {
	Verdict  string `json:"verdict"`
	Errors   int    `json:"errors"`
	Warnings int    `json:"warnings"`
	// Rules counts the findings of all pages by rule.
	Rules        map[string]int                `json:"rules,omitempty"`
	Findings     columnar.Rows[review.Finding] `json:"findings,omitempty"`
	Dependencies []string                      `json:"dependencies,omitempty"`
	LeftOut      string                        `json:"leftOut,omitempty"`
	More         string                        `json:"more,omitempty"`
}

// InstalledCatalog is the catalogue of the Blue Prism on this machine, or else the built-in one.
func (s *Server) InstalledCatalog(ctx context.Context) *catalog.Catalog { return s.catalog(ctx) }

type reviewKey struct {
	skip, policy string
	vendor       bool
	// probed tells the installation's catalogue from the built-in one.
	probed bool
}

func (s *Server) reviewExports(ctx context.Context, in reviewArgs) (reviewReply, error) {
	policy, err := review.LoadPolicy(in.Rules)
	if err != nil {
		return reviewReply{}, fmt.Errorf("rules: %w", err)
	}
	set, err := s.readExports(ctx, "path", in.Path)
	if err != nil {
		return reviewReply{}, err
	}
	options := review.Options{Catalog: s.catalog(ctx), Advice: true, Skip: in.Skip, Policy: policy, Vendor: in.Vendor}
	key := reviewKey{skip: fmt.Sprintf("%q", in.Skip), policy: policy.Source, vendor: in.Vendor, probed: options.Catalog != nil && options.Catalog.Complete}
	reply, err := loader.Remember(set, key, func() (reviewReply, error) {
		report, err := review.RunIndexed(ctx, set.Index(), options)
		if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("skip: %w", err)
		}
		return wholeReview(in.Path, report), err
	})
	if err != nil {
		return reviewReply{}, err
	}
	return tool.Page(reply.Findings, tool.Paging{Offset: in.Offset, Noun: "findings"}, func(findings []review.Finding, more string) reviewReply {
		reply.Findings, reply.More = findings, more
		return reply
	}), nil
}

func wholeReview(path string, report review.Report) reviewReply {
	reply := reviewReply{
		Verdict: report.Verdict(), Errors: report.Errors, Warnings: report.Warnings,
		Rules: map[string]int{}, Findings: report.Findings, Dependencies: model.ShortList(report.Dependencies, replyList),
	}
	for i, finding := range report.Findings {
		reply.Rules[finding.Rule]++
		reply.Findings[i].File = shortPath(path, finding.File)
	}
	if len(report.LeftOut) > 0 {
		reply.LeftOut = "the vendor's own objects, which vendor=true reviews too: " + strings.Join(model.ShortList(report.LeftOut, replyList), ", ")
	}
	return reply
}
