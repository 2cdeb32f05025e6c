package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/apisim"
	"example.com/rpa-mcp.git/blueprism/internal/health"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/blueprism/internal/tools"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

// showNight triages the sample estate through the server's own tools.
func showNight(ctx context.Context, w io.Writer, client *tool.Client) error {
	var report tools.HealthReport
	if err := client.CallInto(ctx, "bp_health", struct{}{}, &report); err != nil {
		return err
	}
	fmt.Fprintf(w, "\nWhat failed overnight, and why?\n  bp_health: %s\n", report.Summary)
	for _, p := range report.Problems {
		fmt.Fprintf(w, "  %4d %-17s %s\n", p.Count, p.Kind, phrase.Clip(p.Subject+": "+p.Evidence, 110))
	}
	// The failure on a web page has a selector to show, but needs a browser.
	at := slices.IndexFunc(report.Problems, func(p tools.HealthProblem) bool { return strings.HasPrefix(p.Subject, apisim.ServiceDesk) })
	if at < 0 {
		at = slices.IndexFunc(report.Problems, func(p tools.HealthProblem) bool { return p.Kind == health.Terminated })
	}
	if at < 0 {
		return errors.New("bp_health found no terminated session in the sample night")
	}
	next := report.Problems[at].Next
	var arguments struct {
		SessionID string `json:"session_id"`
	}
	_, arguments.SessionID, _ = strings.Cut(next, "session_id=")
	var explanation sessionlog.Explanation
	if err := client.CallInto(ctx, "bp_explain_log", arguments, &explanation); err != nil {
		return err
	}
	fmt.Fprintf(w, "  %s\n    %s\n", next, explanation.Summary)
	if failure := explanation.Failure; failure != nil {
		fmt.Fprintf(w, "    Called from: %s\n", strings.Join(failure.CallChain, " > "))
		for _, element := range failure.Elements {
			fmt.Fprintf(w, "    Element %q: %s\n", element.Name, element.Selector)
		}
	}
	return nil
}
