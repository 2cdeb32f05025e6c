// Package baseline tells a review's new findings from those that a team has
// accepted, so that CI fails only on the new ones.
package baseline

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes is far above the report of the largest estate met.
const maxBytes = 256 << 20

// Finding is one entry of a baseline file.
type Finding struct {
	Fingerprint string `json:"fingerprint"`
	// About tells a person who reads the file what was accepted. It is not compared.
	About string `json:"about,omitempty"`
}

// Fingerprint identifies a finding by its parts. Give what stays the same when
// lines move or the checkout lies elsewhere: the rule, the document's name and
// the subject. Never give a secret.
func Fingerprint(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}

// Result is a review compared with a baseline.
type Result struct {
	// New says, for each finding given, whether the baseline lacks it.
	New []bool
	// Accepted counts the findings that the baseline has, and Gone its entries
	// that match no finding.
	Accepted, Gone int
	// Created is true when the file did not exist and was written. Every finding
	// is then new, so that a mistyped path cannot make CI pass.
	Created bool
}

// Compare matches findings with the baseline at path, or writes them there if
// there is none. Each entry accepts one finding, so a second of the same
// fingerprint is new. A review's JSON or SARIF report serves as a baseline too.
func Compare(path string, findings []Finding) (Result, error) {
	var result Result
	accepted, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		result.Created = true
		err = write(path, findings)
	}
	if err != nil {
		return Result{}, fmt.Errorf("baseline %s: %w", path, err)
	}
	left := map[string]int{}
	for _, fingerprint := range accepted {
		left[fingerprint]++
	}
	for _, f := range findings {
		isNew := left[f.Fingerprint] == 0
		if !isNew {
			left[f.Fingerprint]--
			result.Accepted++
		}
		result.New = append(result.New, isNew)
	}
	result.Gone = len(accepted) - result.Accepted
	return result, nil
}

// String says what the baseline did to the review, in a sentence.
func (r Result) String() string {
	if r.Created {
		return fmt.Sprintf("There was no baseline, so one was written; from the next run on it accepts these findings (%d).", len(r.New))
	}
	return fmt.Sprintf("Against the baseline: %d new, %d accepted and not shown, %d no longer reported.", len(r.New)-r.Accepted, r.Accepted, r.Gone)
}

// document is a baseline file, a JSON report or a SARIF log.
type document struct {
	Findings []struct {
		Fingerprint string `json:"fingerprint"`
		// Fingerprints is for a report whose row stands for several findings.
		Fingerprints []string `json:"fingerprints"`
	} `json:"findings"`
	Runs []struct {
		Results []struct {
			Fingerprints map[string]string `json:"partialFingerprints"`
		} `json:"results"`
	} `json:"runs"`
}

func read(path string) (fingerprints []string, err error) {
	const remedy = "delete it, and the next review writes a new one"
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxBytes>>20)
	}
	var doc document
	if err := json.Unmarshal(content, &doc); err != nil {
		return nil, fmt.Errorf("it is not a baseline (%w); %s", err, remedy)
	}
	if doc.Findings == nil && doc.Runs == nil {
		return nil, errors.New(`it is not a baseline, as it has no "findings" list; ` + remedy)
	}
	for _, f := range doc.Findings {
		if len(f.Fingerprints) == 0 {
			fingerprints = append(fingerprints, f.Fingerprint)
		}
		fingerprints = append(fingerprints, f.Fingerprints...)
	}
	for _, run := range doc.Runs {
		for _, result := range run.Results {
			// A result that stands for several findings has spaces between their fingerprints.
			fingerprints = append(fingerprints, strings.Split(result.Fingerprints["identity/v1"], " ")...)
		}
	}
	if slices.Contains(fingerprints, "") {
		return nil, errors.New("a finding in it has no fingerprint; " + remedy)
	}
	return fingerprints, nil
}

// write sorts the findings, so that the file changes little in version control.
func write(path string, findings []Finding) error {
	sorted := append([]Finding{}, findings...)
	slices.SortFunc(sorted, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.About, b.About), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	content, err := json.MarshalIndent(map[string][]Finding{"findings": sorted}, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(content, '\n'), 0o666)
}
