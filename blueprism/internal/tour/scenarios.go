package tour

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/runner"
	"example.com/rpa-mcp.git/blueprism/internal/scanner"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/columnar"
)

// Scan finds selectors on the form that [Tour.Form] fills.
func (t *Tour) Scan(ctx context.Context) error {
	s := t.begin(ctx, "Scan a form whose ids and order change on every load")
	s.step("scan_open", func() (string, error) {
		var page struct {
			Elements columnar.Rows[scanner.Element]
		}
		if err := s.call("scan_open", arguments{URL: t.Site.URL + "/contacts"}, &page); err != nil {
			return "", err
		}
		for _, element := range page.Elements {
			if element.Label == "Email" && element.XPath != "" {
				return fmt.Sprintf("%d elements; Email is %s", len(page.Elements), element.XPath), s.call("scan_close", arguments{}, nil)
			}
		}
		return "", errors.New("the Email field has no selector")
	})
	return s.err
}

// Form fills a seven-field form three times.
func (t *Tour) Form(ctx context.Context) error {
	s := t.begin(ctx, "Fill the form three times, and assert what was saved")
	id := s.prepare("bp_prepare", "contacts.json")
	s.rehearse(id)
	s.submitsOnce(3, func() { s.run(id, runner.Success) })
	s.unpublish(id)
	return s.err
}

// Seed is the part of [Tour.Queue] that needs no browser.
func (t *Tour) Seed(ctx context.Context) error {
	s := t.begin(ctx, "Seed a queue with four items")
	s.createQueue()
	s.seed(nil)
	s.countQueue(runner.QueueCounts{Pending: 4})
	return s.err
}

// Failure runs a plan with a wrong selector. It leaves writes blocked.
func (t *Tour) Failure(ctx context.Context) error {
	s := t.begin(ctx, "Run a plan with a wrong selector")
	const wrongLabel = "Total"
	id := s.prepare("bp_prepare", "request.json", `"Label": "Amount"`, `"Label": "`+wrongLabel+`"`, `"timeout": 5`, `"timeout": 3`)
	s.run(id, runner.Verdict(runner.Failed))
	inspection := s.reply
	s.step("the failure", func() (string, error) {
		var seen struct{ Failure sessionlog.Incident }
		err := json.Unmarshal([]byte(inspection), &seen)
		if f := seen.Failure; err == nil && len(f.Elements) == 1 && strings.Contains(f.Elements[0].Selector, wrongLabel) {
			return fmt.Sprintf("object   %s\npage     %s\nstage    %s\nselector %s", f.Object, f.Page, f.Stage, f.Elements[0].Selector), nil
		}
		return "", errors.Join(errors.New("the wrong selector is not named"), err)
	})
	s.step("bp_start anew", func() (string, error) {
		err := s.call("bp_start", arguments{ArtifactID: id, RequestKey: "another key"}, nil)
		if err == nil || !strings.Contains(err.Error(), "blocked") {
			return "", errors.Join(errors.New("a failed run did not block the next"), err)
		}
		return "refused: " + err.Error(), nil
	})
	return s.err
}

func (s *scenario) countQueue(want runner.QueueCounts) {
	s.step("export-queue", func() (string, error) {
		counts, err := s.CountQueue(s.ctx, s.queueName())
		if err == nil && counts != want {
			err = fmt.Errorf("%v, in place of %v", counts, want)
		}
		return counts.String(), err
	})
}

// submitsOnce checks the robot against the site's own count.
func (s *scenario) submitsOnce(keys int, work func()) {
	before := s.Site.Records()
	work()
	s.step("the site's records", func() (string, error) {
		after, once := s.Site.Records(), 0
		for key, count := range after.Submissions {
			if count == before.Submissions[key]+1 {
				once++
			}
		}
		if total := after.Total - before.Total; once != keys || total != keys {
			return "", fmt.Errorf("%d submissions, in place of one for each of %d keys", total, keys)
		}
		return fmt.Sprintf("%d submissions, one for each key", keys), nil
	})
}
