package tools

import (
	"context"
	"fmt"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/scanner"
	"example.com/rpa-mcp.git/blueprism/internal/trial"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/tool"
)

type scanOpenArgs struct {
	URL string `json:"url"`
}

type scanSignInArgs struct {
	URL        string        `json:"url" jsonschema:"The page to scan afterwards"`
	ArtifactID string        `json:"artifactId"`
	Actions    []string      `json:"actions,omitempty" jsonschema:"Such as Launch, Sign In. Default: its process"`
	Inputs     trial.Members `json:"inputs,omitempty"`
}

type scanObserveArgs struct {
	Offset int `json:"offset,omitempty" min:"0"`
}

type scanVerifyArgs struct {
	XPath   string `json:"xpath"`
	FrameID string `json:"frameId,omitempty" jsonschema:"From the last observation; default all frames"`
}

func (s *Server) scanTools() []tool.Tool {
	return []tool.Tool{
		tool.Read("scan_open", "Load a page twice in a temporary browser; list fields, buttons and messages with XPaths that survive the reload. Never clicks or types.", s.scanOpen).WithTitle("Scan page").
			WithTimeout(2 * time.Minute),
		tool.Write("scan_sign_in", "scan_open for a page behind a sign-in: first rehearses a prepared sign-in, under bp_rehearse's gate.", s.gateSignIn, s.scanSignIn).WithTitle("Sign in and scan").
			WithTimeout(5 * time.Minute),
		tool.Read("scan_observe", "List the open page again, or its later elements.", s.scanObserve).WithTitle("Observe page"),
		tool.Read("scan_verify", "Check that an XPath finds exactly one visible element, also after a reload.", s.scanVerify).WithTitle("Verify XPath"),
		tool.Read("scan_close", "Close the scan browser.", s.scanClose).WithTitle("Close scanner").Offline(),
	}
}

type observation struct {
	URL       string                         `json:"url"`
	Title     string                         `json:"title,omitempty"`
	Total     int                            `json:"total"`
	Truncated bool                           `json:"truncated,omitempty"`
	Notes     []string                       `json:"notes,omitempty"`
	Elements  columnar.Rows[scanner.Element] `json:"elements,omitempty"`
	More      string                         `json:"more,omitempty"`
}

func (s *Server) scanOpen(ctx context.Context, in scanOpenArgs) (observation, error) {
	seen, err := s.scanner.Open(ctx, s.ChromePath, in.URL)
	if err != nil {
		return observation{}, err
	}
	return fitObservation(seen, 0), nil
}

func (s *Server) gateSignIn(in scanSignInArgs) error {
	address, err := browser.ParseURL(in.URL)
	if err != nil {
		return err
	}
	if !browser.IsLoopback(address) {
		if err := s.checkWrites(); err != nil {
			return fmt.Errorf("a sign-in really clicks and submits, and %s is not on loopback: %w", browser.Redact(in.URL), err)
		}
	}
	return s.gateRehearsal(rehearseArgs{ArtifactID: in.ArtifactID})
}

func (s *Server) scanSignIn(ctx context.Context, in scanSignInArgs) (observation, error) {
	a, err := s.Artifacts.Load(in.ArtifactID)
	if err != nil {
		return observation{}, err
	}
	signedIn, err := trial.SignIn(ctx, a, in.Actions, in.Inputs, s.rehearsalSetting(ctx))
	if err != nil {
		return observation{}, err
	}
	seen, err := s.scanner.OpenIn(ctx, signedIn, in.URL)
	if err != nil {
		return observation{}, err
	}
	if asked := browser.Redact(in.URL); strings.TrimSuffix(seen.URL, "/") != strings.TrimSuffix(asked, "/") {
		seen.Notes = append(seen.Notes, "the site led from "+asked+" to this page, so the sign-in may not have held; end its action with a wait for what shows that it did")
	}
	return fitObservation(seen, 0), nil
}

func (s *Server) scanObserve(ctx context.Context, in scanObserveArgs) (observation, error) {
	seen, err := s.scanner.Observe(ctx, in.Offset)
	if err != nil {
		return observation{}, err
	}
	return fitObservation(seen, in.Offset), nil
}

func fitObservation(seen *scanner.Observation, offset int) observation {
	paging := tool.Paging{Offset: offset, Noun: "elements", More: "%d more: scan_observe with offset %d"}
	return tool.Fit(len(seen.Elements), tool.MaxText, func(n int) observation {
		o := observation{URL: seen.URL, Title: seen.Title, Total: seen.Total, Truncated: seen.Truncated, Notes: seen.Notes, Elements: seen.Elements[:n]}
		o.More = paging.Notice(n, seen.Total)
		o.Truncated = o.Truncated || offset+n < seen.Total
		return o
	})
}

func (s *Server) scanVerify(ctx context.Context, in scanVerifyArgs) (*scanner.Verdict, error) {
	return s.scanner.Verify(ctx, in.XPath, in.FrameID)
}

func (s *Server) scanClose(context.Context, struct{}) (string, error) {
	return "Closed; no browser or temporary profile remains.", s.scanner.Close()
}
