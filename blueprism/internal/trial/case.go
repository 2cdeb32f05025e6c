// Package trial sets up a rehearsal, runs it in the interpreter, and judges how it ended.
package trial

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
)

// Members is a JSON object whose values are not yet read.
type Members map[string]json.RawMessage

// names lists the keys in order, so that errors and results have one.
func (m Members) names() []string { return slices.Sorted(maps.Keys(m)) }

// Case is what one rehearsal is given: the arguments of bp_rehearse, and a case of a test file.
type Case struct {
	Definition  string          `json:"definition,omitempty"`
	Page        string          `json:"page,omitempty" jsonschema:"An action or page"`
	Inputs      Members         `json:"inputs,omitempty" jsonschema:"A collection is [{field:value}]; [Name] sets a data item"`
	Credentials json.RawMessage `json:"credentials,omitempty" type:"object" jsonschema:"Test accounts: {name:{username,password}}"`
	Environment Members         `json:"environment,omitempty" jsonschema:"Variables by name"`
	Queues      Members         `json:"queues,omitempty" jsonschema:"{name:[row]} or {name:{keyField,maxAttempts,items:[{data,status,tags}]}}"`
	Files       Members         `json:"files,omitempty" jsonschema:"{Windows path:local path}, copied in"`
	Stubs       Members         `json:"stubs,omitempty" jsonschema:"{\"Object::Action\" or stage name:{outputs:{}} or {exception:{type,detail}} or a list of these, by call}"`
	AutoStub    bool            `json:"auto_stub,omitempty" jsonschema:"Empty outputs for UI steps and whatever cannot run"`
	Clock       string          `json:"clock,omitempty" jsonschema:"RFC 3339 start, in the robot's zone"`
	Locale      string          `json:"locale,omitempty" jsonschema:"en-US, en-GB or de-DE"`
	Expect      Members         `json:"expect,omitempty" jsonschema:"{outputs,exception,calls,queues,files}"`
}

// Over returns the case with what it leaves out taken from defaults. Objects are merged by key.
func (c Case) Over(defaults Case) Case {
	merge := func(own, inherited Members) Members {
		merged := Members{}
		maps.Copy(merged, inherited)
		maps.Copy(merged, own)
		return merged
	}
	if c.Credentials == nil {
		c.Credentials = defaults.Credentials
	}
	return Case{
		Definition:  cmp.Or(c.Definition, defaults.Definition),
		Page:        cmp.Or(c.Page, defaults.Page),
		Inputs:      merge(c.Inputs, defaults.Inputs),
		Credentials: c.Credentials,
		Environment: merge(c.Environment, defaults.Environment),
		Queues:      merge(c.Queues, defaults.Queues),
		Files:       merge(c.Files, defaults.Files),
		Stubs:       merge(c.Stubs, defaults.Stubs),
		AutoStub:    c.AutoStub,
		Clock:       cmp.Or(c.Clock, defaults.Clock),
		Locale:      cmp.Or(c.Locale, defaults.Locale),
		Expect:      merge(c.Expect, defaults.Expect),
	}
}

// culture is nil when the case names none.
func (c Case) culture() (*dotnet.Culture, error) {
	if c.Locale == "" {
		return nil, nil
	}
	culture, err := dotnet.CultureNamed(c.Locale)
	if err != nil {
		return nil, fmt.Errorf("locale: %w", err)
	}
	return culture, nil
}

// start is the machine's time unless the case has a clock. One without an offset is in UTC.
func (c Case) start() (time.Time, error) {
	if c.Clock == "" {
		return time.Now(), nil
	}
	text := strings.Replace(strings.TrimSpace(c.Clock), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		if start, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return start, nil
		}
	}
	return time.Time{}, errors.New("clock: want a time such as 2026-03-02T09:00:00+01:00")
}

// decode reads JSON into a struct, and refuses a key that the struct lacks.
func decode(raw json.RawMessage, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field, "it"), strings.Fields(mismatch.Value)[0])
	}
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// tally is a number of things, which may be written as 2, 2.0 or "2".
type tally int

func (t *tally) UnmarshalJSON(data []byte) error {
	number, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	if err != nil || number < 0 || number != math.Trunc(number) {
		return errors.New("a count must be a whole number")
	}
	*t = tally(min(number, math.MaxInt32))
	return nil
}

func isArray(raw json.RawMessage) bool { return bytes.HasPrefix(bytes.TrimSpace(raw), []byte("[")) }

// oneOrMany reads an array, or one value as an array of it.
func oneOrMany[T any](raw json.RawMessage) (list []T, err error) {
	if isArray(raw) {
		err = decode(raw, &list)
		return list, err
	}
	list = make([]T, 1)
	return list, decode(raw, &list[0])
}
