// Package sarif writes review findings as SARIF 2.1.0, for code scanning in CI.
package sarif

import (
	"encoding/json"
	"io"
	"net/url"
	"path/filepath"
	"strings"
)

// Finding is one result.
type Finding struct {
	Rule string
	// Level is error, warning or note.
	Level   string
	Message string
	// File is a path as the user gave it, and Line a line of its text, or 0.
	File string
	Line int
	// Place names the spot in the product's terms, such as "Object/Page/Stage".
	Place string
	// Fingerprint, if set, identifies the finding from one run to the next.
	Fingerprint string
}

// Rule describes a check.
type Rule struct {
	ID, Description string
}

type (
	log struct {
		Schema  string `json:"$schema"`
		Version string `json:"version"`
		Runs    []run  `json:"runs"`
	}
	run struct {
		Tool struct {
			Driver driver `json:"driver"`
		} `json:"tool"`
		Results []result `json:"results"`
	}
	driver struct {
		Name  string       `json:"name"`
		Rules []descriptor `json:"rules,omitempty"`
	}
	descriptor struct {
		ID               string  `json:"id"`
		ShortDescription message `json:"shortDescription"`
	}
	message struct {
		Text string `json:"text"`
	}
	result struct {
		RuleID       string       `json:"ruleId"`
		Level        string       `json:"level"`
		Message      message      `json:"message"`
		Locations    []location   `json:"locations"`
		Fingerprints fingerprints `json:"partialFingerprints,omitzero"`
	}
	fingerprints struct {
		Identity string `json:"identity/v1"`
	}
	location struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region,omitzero"`
		} `json:"physicalLocation"`
		Logical []logical `json:"logicalLocations,omitempty"`
	}
	logical struct {
		Name string `json:"fullyQualifiedName"`
	}
)

// Write writes one run of the named program.
func Write(w io.Writer, program string, rules []Rule, findings []Finding) error {
	r := run{Results: []result{}}
	r.Tool.Driver.Name = program
	for _, rule := range rules {
		r.Tool.Driver.Rules = append(r.Tool.Driver.Rules, descriptor{rule.ID, message{rule.Description}})
	}
	for _, f := range findings {
		var at location
		at.Physical.Artifact.URI = fileURI(f.File)
		at.Physical.Region.StartLine = f.Line
		if f.Place != "" {
			at.Logical = []logical{{f.Place}}
		}
		r.Results = append(r.Results, result{
			RuleID: f.Rule, Level: f.Level, Message: message{f.Message},
			Locations: []location{at}, Fingerprints: fingerprints{f.Fingerprint},
		})
	}
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(log{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []run{r}})
}

func fileURI(path string) string {
	uri := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		uri.Scheme = "file"
		// The server of \\host\share is the URI's host.
		if rest, isShared := strings.CutPrefix(uri.Path, "//"); isShared && filepath.VolumeName(path) != "" {
			uri.Host, uri.Path, _ = strings.Cut(rest, "/")
		}
		uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
