package restapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const sampleSize = 20

// Finding is what trying one endpoint showed. It holds no value from the estate,
// so a user can send it to us.
type Finding struct {
	Endpoint string
	// Detail is set when all is well, and Problem when not.
	Detail, Problem, Fix string
	// Needed marks an endpoint without which nothing works.
	Needed bool
}

// Examine tries each endpoint that the client uses, and compares the replies'
// shapes with its records.
func (c *Client) Examine(ctx context.Context) []Finding {
	x := &examiner{client: c}
	err := c.settings.Missing()
	if err == nil {
		err = c.tokens.Do(ctx, func(string) error { return nil })
	}
	x.report(endpoint{path: tokenPath}, "a token was issued", err)
	x.findings[0].Needed = true
	if err != nil {
		return x.findings
	}
	sessions := sample[Session](ctx, x, sessionsEndpoint, url.Values{"sortBy": {"StartTimeDesc"}})
	x.findings[1].Needed = sessions == nil
	if len(sessions) > 0 {
		x.examineSession(ctx, sessions)
	}
	sample[Resource](ctx, x, resourcesEndpoint, url.Values{})
	sample[ScheduleRun](ctx, x, schedulesEndpoint, url.Values{})
	if queues := sample[Queue](ctx, x, queuesEndpoint, url.Values{}); len(queues) > 0 {
		x.examineQueue(ctx, queues)
	}
	sampleOne[Licence](ctx, x, licenceEndpoint)
	return x.findings
}

type examiner struct {
	client   *Client
	findings []Finding
}

func (x *examiner) examineSession(ctx context.Context, sessions []Session) {
	// A pending session has no log yet.
	id := sessions[max(0, slices.IndexFunc(sessions, func(s Session) bool { return !s.Status.Live() }))].ID
	sampleOne[Session](ctx, x, sessionEndpoint, id)
	sampleOne[struct {
		Parameters map[string]any `json:"parameters"`
	}](ctx, x, startupEndpoint, id)
	rows := sample[LogRow](ctx, x, logEndpoint, url.Values{"sortBy": {"LogNumberDesc"}}, id)
	if len(rows) > 1 && rows[0].Number < rows[1].Number {
		x.report(logEndpoint, "", &Error{Problem: "the API ignores sortBy, so the end of a long log is out of reach", Fix: reportIt})
	}
	at := slices.IndexFunc(rows, func(row LogRow) bool { return row.HasParameters })
	if at < 0 {
		x.report(stageParametersEndpoint, "not tried: no sampled row has parameters", nil)
		return
	}
	sampleOne[struct {
		Inputs  map[string]any `json:"inputs"`
		Outputs map[string]any `json:"outputs"`
	}](ctx, x, stageParametersEndpoint, id, strconv.FormatInt(rows[at].ID, 10))
}

func (x *examiner) examineQueue(ctx context.Context, queues []Queue) {
	size := func(q Queue) int { return q.Pending + q.Locked + q.Completed + q.Exceptioned }
	largest := slices.MaxFunc(queues, func(a, b Queue) int { return size(a) - size(b) })
	items := sample[Item](ctx, x, itemsEndpoint, url.Values{"sortBy": {"LastUpdatedDesc"}}, largest.ID)
	if len(items) == 0 {
		return
	}
	sampleOne[struct {
		Data struct {
			Rows []any `json:"rows"`
		} `json:"data"`
	}](ctx, x, itemEndpoint, largest.ID, items[0].ID)
}

// sample compares the first rows of a list. It returns nil if the list cannot be read.
func sample[T any](ctx context.Context, x *examiner, from endpoint, query url.Values, ids ...string) []T {
	query.Set("itemsPerPage", strconv.Itoa(sampleSize))
	var reply page[map[string]json.RawMessage]
	err := x.client.get(ctx, from.at(ids...), query, &reply)
	if err == nil && reply.Items == nil {
		err = &Error{Problem: "the reply has no list named items", Fix: reportIt}
	}
	switch {
	case err != nil:
		x.report(from, "", err)
		return nil
	case len(*reply.Items) == 0:
		x.report(from, "readable, but it has no row to compare", nil)
		return []T{}
	}
	rows, err := compare[T](*reply.Items)
	x.report(from, asExpected, err)
	return rows
}

func sampleOne[T any](ctx context.Context, x *examiner, from endpoint, ids ...string) {
	var reply map[string]json.RawMessage
	err := x.client.get(ctx, from.at(ids...), nil, &reply)
	if err == nil {
		_, err = compare[T]([]map[string]json.RawMessage{reply})
	}
	x.report(from, asExpected, err)
}

const (
	asExpected = "every field that we read has the expected type"
	reportIt   = "results that rest on this may be missing; send this report to the maintainers"
)

// compare decodes rows field by field. Its error names the fields of T that no
// row has, or that some row gives another type.
func compare[T any](rows []map[string]json.RawMessage) ([]T, error) {
	decoded := make([]T, len(rows))
	var differences []string
	for field := range reflect.TypeFor[T]().Fields() {
		name := field.Tag.Get("json")
		difference := name + " is missing"
		for i, row := range rows {
			value, present := row[name]
			if !present {
				continue
			}
			into := reflect.ValueOf(&decoded[i]).Elem().FieldByIndex(field.Index).Addr().Interface()
			if json.Unmarshal(value, into) != nil {
				difference = fmt.Sprintf("%s is an unexpected %s", name, jsonType(value))
				break
			}
			difference = ""
		}
		if difference != "" {
			differences = append(differences, difference)
		}
	}
	if differences != nil {
		return decoded, &Error{Problem: strings.Join(differences, ", "), Fix: reportIt}
	}
	return decoded, nil
}

func jsonType(value json.RawMessage) string {
	switch value[0] {
	case '"':
		return "string"
	case '{':
		return "object"
	case '[':
		return "array"
	case 't', 'f':
		return "boolean"
	}
	return "number"
}

func (x *examiner) report(from endpoint, detail string, err error) {
	finding := Finding{Endpoint: strings.ReplaceAll(from.path, "%s", "{id}")}
	failure, explained := errors.AsType[*Error](err)
	switch {
	case explained:
		finding.Problem, finding.Fix = failure.Problem, failure.Fix
	case err != nil:
		finding.Problem = err.Error()
	default:
		finding.Detail = detail
	}
	x.findings = append(x.findings, finding)
}
