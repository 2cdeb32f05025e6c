// Package testfile runs a JSON file of rehearsals as unit tests, and reports on them.
package testfile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/trial"
	"example.com/rpa-mcp.git/shared/phrase"
)

const (
	// maxBytes bounds a test file, and caseLimit one case.
	maxBytes  = 64 << 20
	caseLimit = 15 * time.Minute
	// maxText bounds a line of a result.
	maxText = 400
)

// entry is a case, or the top of the file, whose settings are the defaults of its cases.
type entry struct {
	Name string `json:"name"`
	// Description is for the reader.
	Description string `json:"description"`
	Path        paths  `json:"path"`
	// AutoStub is nil when the entry does not say.
	AutoStub *bool `json:"auto_stub"`
	trial.Case
}

// paths is one path or a list.
type paths []string

func (p *paths) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*[]string)(p))
	}
	*p = make(paths, 1)
	return json.Unmarshal(data, &(*p)[0])
}

// File is a test file.
type File struct {
	path     string
	defaults entry
	cases    []entry
}

// Load reads a test file. It refuses a key that it does not know, which would check nothing.
func Load(path string) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err == nil && len(content) > maxBytes {
		err = fmt.Errorf("it is larger than %d MiB", maxBytes>>20)
	}
	var file *File
	if err == nil {
		file, err = parse(content)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file.path = path
	return file, nil
}

func parse(content []byte) (*File, error) {
	var top struct {
		entry
		Cases []entry `json:"cases"`
	}
	var target any = &top
	if bytes.HasPrefix(bytes.TrimSpace(content), []byte("[")) {
		target = &top.Cases
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(target)
	line := func(offset int64) int { return bytes.Count(content[:min(int(offset), len(content))], []byte("\n")) + 1 }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.Contains(err.Error(), "escape") {
			err = fmt.Errorf("%w; a backslash in a path is written twice", err)
		}
		return nil, fmt.Errorf("line %d: %w", line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		key := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		return nil, fmt.Errorf("line %d: %s cannot be a JSON %s", line(mismatch.Offset), cmp.Or(key, "the file"), mismatch.Value)
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is empty, or its JSON is cut short")
	case err != nil:
		return nil, fmt.Errorf("%s; a case has name, path, definition, page, inputs, environment, credentials, queues, files, stubs, auto_stub, clock, locale and expect", strings.TrimPrefix(err.Error(), "json: "))
	case decoder.More():
		return nil, fmt.Errorf("line %d: there is more after the end of the JSON", line(decoder.InputOffset()))
	case len(top.Cases) == 0:
		return nil, errors.New(`it has no cases; want {"path":"Orders.bprelease","cases":[{"name":"...","expect":{...}}]}`)
	}
	if key := repeatedKey(gjson.ParseBytes(content)); key.Exists() {
		return nil, fmt.Errorf("line %d: %s is given twice, and only the last would count", line(int64(key.Index)), key.Raw)
	}
	return &File{defaults: top.entry, cases: top.Cases}, nil
}

// repeatedKey finds the first key that an object has twice.
func repeatedKey(node gjson.Result) gjson.Result {
	if node.Type != gjson.JSON {
		return gjson.Result{}
	}
	seen := map[string]bool{}
	for key, value := range node.ForEach {
		if node.IsObject() && seen[key.Str] {
			return key
		}
		seen[key.Str] = true
		if repeated := repeatedKey(value); repeated.Exists() {
			return repeated
		}
	}
	return gjson.Result{}
}

// State is how a case ended.
type State string

const (
	// Passed ended as it should. Without an expected exception, that is at an End.
	Passed State = "ok"
	// Failed ran, and did not.
	Failed State = "FAIL"
	// Broken could not run: it is written wrongly, or meets something unsupported.
	Broken State = "ERROR"
)

// Result is what became of a case. Its text is masked.
type Result struct {
	Name    string
	State   State
	Summary string
	// Details say what went wrong, and Notes what limits the result.
	Details, Notes []string
	Duration       time.Duration
}

// Suite is the results of one file.
type Suite struct {
	Name    string
	Results []Result
}

// Runner runs test files, and adds up their coverage.
type Runner struct {
	// Setting has, as its Dir, the folder in which each case gets one.
	Setting trial.Setting
	// Keep says that the cases' folders are to stay.
	Keep bool
	// Finished, if set, is told of each case as it ends.
	Finished func(Result)
	Coverage trial.Coverage

	// sets are keyed by their paths.
	sets  map[string]*loader.Set
	cases int
}

// Run runs the cases of a file in order, each from a clean state.
func (r *Runner) Run(ctx context.Context, file *File) (Suite, error) {
	suite := Suite{Name: cmp.Or(file.defaults.Name, filepath.Base(file.path))}
	for i, c := range file.cases {
		began := time.Now()
		outcome, err := r.runCase(ctx, file, c)
		if ctx.Err() != nil {
			return suite, ctx.Err()
		}
		result := Result{State: Broken}
		if err != nil {
			result.Summary = err.Error()
		} else {
			r.Coverage.Add(outcome.Visited)
			result = r.resultOf(outcome)
		}
		result.Name = cmp.Or(phrase.Line(c.Name, maxText), fmt.Sprint("case ", i+1))
		result.Duration = time.Since(began)
		suite.Results = append(suite.Results, result)
		if r.Finished != nil {
			r.Finished(result)
		}
	}
	return suite, nil
}

func (r *Runner) runCase(ctx context.Context, file *File, c entry) (*trial.Outcome, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, caseLimit, fmt.Errorf("a case may take %v", caseLimit))
	defer cancel()
	setting := r.Setting
	setting.Base = filepath.Dir(file.path)
	r.cases++
	setting.Dir = filepath.Join(setting.Dir, fmt.Sprint("case-", r.cases))
	if !r.Keep {
		defer os.RemoveAll(setting.Dir)
	}
	if c.Path == nil {
		c.Path = file.defaults.Path
	}
	set, err := r.load(ctx, setting, c.Path)
	if err != nil {
		return nil, fmt.Errorf("path: %w", err)
	}
	merged := c.Over(file.defaults.Case)
	merged.AutoStub = *cmp.Or(c.AutoStub, file.defaults.AutoStub, new(false))
	return trial.Run(ctx, set.Exports, merged, setting)
}

// load reads each list of paths once, so that the cases count the same stages.
func (r *Runner) load(ctx context.Context, setting trial.Setting, given paths) (*loader.Set, error) {
	if len(given) == 0 {
		return nil, errors.New("name the export, or the folder of exports, to test")
	}
	var resolved []string
	for _, path := range given {
		resolved = append(resolved, setting.LocalPath(path))
	}
	key := strings.Join(resolved, "\x00")
	if set := r.sets[key]; set != nil {
		return set, nil
	}
	set, err := loader.Load(ctx, resolved...)
	if r.sets == nil {
		r.sets = map[string]*loader.Set{}
	}
	r.sets[key] = set
	return set, err
}

func (r *Runner) resultOf(o *trial.Outcome) Result {
	show := func(text string) string { return phrase.Line(o.Mask(text), maxText) }
	result := Result{State: Passed, Summary: show(o.Summary)}
	switch o.Verdict {
	case trial.Failed:
		result.State = Failed
	case trial.Unsupported:
		result.State = Broken
	case trial.Unverified:
		result.Notes = append(result.Notes, "it expects nothing, so it shows only that the run reaches an End")
	case trial.Passed:
	}
	for _, assertion := range o.Assertions {
		if assertion.Status != artifact.Passed {
			result.Details = append(result.Details, fmt.Sprintf("%s: expected %q, got %q", show(assertion.Name), show(assertion.Expected), show(assertion.Actual)))
		}
	}
	if failure := o.Failure; failure != nil && failure.Stage != nil && result.State != Passed {
		page := failure.Stage.Page
		result.Details = append(result.Details, show(fmt.Sprintf("at %s::%s::%s: %s", page.Definition.Name, page.Name, failure.Stage.Name, failure.Detail)))
	}
	for _, warning := range o.Warnings {
		result.Notes = append(result.Notes, show(warning))
	}
	if len(o.AutoStubbed) > 0 {
		result.Notes = append(result.Notes, show("auto-stubbed: "+strings.Join(o.AutoStubbed, ", ")))
	}
	if r.Keep && o.Log.File != "" {
		result.Notes = append(result.Notes, "log and files: "+filepath.Dir(o.Log.File))
	}
	return result
}
