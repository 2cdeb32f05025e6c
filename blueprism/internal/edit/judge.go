package edit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/diff"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// NewErrors is the refusal of edits that would add these errors.
type NewErrors []review.Finding

func (n NewErrors) Error() string {
	const most = 10
	var text strings.Builder
	text.WriteString("the edits would add errors:")
	for _, f := range n[:min(len(n), most)] {
		fmt.Fprintf(&text, "\n%s at %s: %s", f.Rule, f.Place(), f.Message)
	}
	if len(n) > most {
		fmt.Fprintf(&text, "\nand %d more", len(n)-most)
	}
	return text.String()
}

// compare fills in the changes and the findings, and fails with [NewErrors].
func (r *Result) compare(ctx context.Context, known *catalog.Catalog, renamed bool) error {
	affected := r.affected()
	options := review.Options{Catalog: known, Advice: true, Vendor: true, Only: func(def *model.Definition) bool { return affected[def] }}
	var before review.Report
	var beforeErr error
	var earlier sync.WaitGroup
	earlier.Go(func() { before, beforeErr = review.RunIndexed(ctx, r.Before, options) })
	after, afterErr := review.RunIndexed(ctx, r.After, options)
	changes, diffErr := diff.Compare(ctx, r.Before.Exports, r.After.Exports)
	earlier.Wait()
	if err := errors.Join(beforeErr, afterErr, diffErr); err != nil {
		return err
	}
	r.Changes = changes
	r.Gained, r.Lost = only(after.Findings, before.Findings, renamed), only(before.Findings, after.Findings, renamed)
	// An error is new if a run can now get to it, or if it was not there at all, even on a page that nothing reaches.
	for _, gained := range [][]review.Finding{r.Gained, only(awake(after.Findings), awake(before.Findings), renamed)} {
		added := slices.DeleteFunc(slices.Clone(gained), func(f review.Finding) bool { return f.Severity != review.Error })
		if len(added) > 0 {
			return NewErrors(added)
		}
	}
	return nil
}

func awake(findings []review.Finding) []review.Finding {
	var errs []review.Finding
	for _, f := range findings {
		if f.Dormant || f.Severity == review.Error {
			errs = append(errs, f.Awake())
		}
	}
	return errs
}

// affected returns both versions of each definition whose findings the edits
// can have changed: those edited, their callers, and those that borrow their models.
func (r *Result) affected() map[*model.Definition]bool {
	before, after := r.Before.Exports.Definitions, r.After.Exports.Definitions
	affected := map[*model.Definition]bool{}
	for i, was := range before {
		if was == after[i] {
			continue
		}
		affected[was] = true
		if signature(was) != signature(after[i]) {
			for _, caller := range r.Before.DefinitionCallers(was) {
				affected[caller.Page.Definition] = true
			}
		}
	}
	for i, was := range before {
		if affected[was] || modelChanged(r.Before, was, r.After, after[i]) {
			affected[was], affected[after[i]] = true, true
		}
	}
	return affected
}

// signature spells all that a caller can see of a definition.
func signature(def *model.Definition) string {
	var text strings.Builder
	for _, page := range def.Pages {
		fmt.Fprintf(&text, "%q", page.Name)
		for _, output := range page.Outputs() {
			fmt.Fprintf(&text, "%q", output.Name)
		}
	}
	return text.String()
}

func modelChanged(before *xref.Index, was *model.Definition, after *xref.Index, is *model.Definition) bool {
	old, current := before.Exports.Application(was), after.Exports.Application(is)
	return old != nil && current != nil && old.Root.Node != current.Root.Node
}

// only returns the findings that others lacks. Each of the others excuses one.
// After a rename, one of the same rule at the same stage counts as the same.
func only(findings, others []review.Finding, renamed bool) []review.Finding {
	unmatched := map[string]int{}
	for _, f := range others {
		for _, key := range identities(f, renamed) {
			unmatched[key]++
		}
	}
	var left []review.Finding
	for _, f := range findings {
		isNew := false
		for _, key := range identities(f, renamed) {
			isNew = isNew || unmatched[key] <= 0
			unmatched[key]--
		}
		if isNew {
			f.Line = 0
			left = append(left, f)
		}
	}
	return left
}

// identities returns a key for a finding, or one for each of its subjects.
func identities(f review.Finding, renamed bool) []string {
	place, details := f.StageID, []string{f.Page + "\x00" + f.Message}
	if len(f.Subjects) > 0 {
		place, details = "", f.Subjects
	}
	all := make([]string, len(details))
	for i, detail := range details {
		if renamed {
			detail = ""
		}
		all[i] = strings.Join([]string{f.Rule, string(f.Severity), f.File, f.Definition, place, detail}, "\x00")
	}
	return all
}
