package trial

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/scratch"
	"example.com/rpa-mcp.git/blueprism/internal/workbook"
	"example.com/rpa-mcp.git/shared/phrase"
)

// expectations is what a case says of how it must end. Whatever it leaves out is not checked.
type expectations struct {
	Outputs   Members                    `json:"outputs"`
	Exception *exceptionExpectation      `json:"exception"`
	Calls     Members                    `json:"calls"`
	Queues    Members                    `json:"queues"`
	Files     map[string]fileExpectation `json:"files"`

	calls []*callExpectation
	// queues are keyed by folded name.
	queues map[string]queueExpectation
}

type exceptionExpectation struct {
	Type string `json:"type"`
	// Detail is a part of the detail.
	Detail string `json:"detail"`
	Stage  string `json:"stage"`
}

// callExpectation is a number of calls, and perhaps some inputs of each.
type callExpectation struct {
	name   string
	count  tally
	inputs []Members
	made   Calls
}

type queueExpectation struct {
	Completed  *tally `json:"completed"`
	Exceptions *tally `json:"exceptions"`
	Pending    *tally `json:"pending"`
	Locked     *tally `json:"locked"`
	// Items has every attempt at every item, in the order of loading.
	Items []Members `json:"items"`
}

type fileExpectation struct {
	Exists   *bool   `json:"exists"`
	Text     *string `json:"text"`
	Contains *string `json:"contains"`
	// Rows are the cells of a workbook's Sheet, or of its active one.
	Rows  json.RawMessage `json:"rows"`
	Sheet string          `json:"sheet"`
}

func readExpectations(known targets, given Members) (*expectations, error) {
	e := &expectations{queues: map[string]queueExpectation{}}
	raw, err := json.Marshal(given)
	if err := cmp.Or(err, decode(raw, e)); err != nil {
		return nil, fmt.Errorf("expect: %w; want outputs, exception, calls, queues or files", err)
	}
	for _, name := range e.Calls.names() {
		call := &callExpectation{name: name}
		if isArray(e.Calls[name]) {
			err = decode(e.Calls[name], &call.inputs)
			call.count = tally(len(call.inputs))
		} else {
			err = decode(e.Calls[name], &call.count)
		}
		if err != nil {
			return nil, fmt.Errorf("expect.calls[%q]: want a number of calls, or a list of each call's inputs", name)
		}
		if _, err := known.find(name); err != nil {
			return nil, fmt.Errorf("expect.calls[%q]: %w", name, err)
		}
		e.calls = append(e.calls, call)
	}
	for _, name := range e.Queues.names() {
		var queue queueExpectation
		if isArray(e.Queues[name]) {
			err = decode(e.Queues[name], &queue.Items)
		} else {
			err = decode(e.Queues[name], &queue)
		}
		if err != nil {
			return nil, fmt.Errorf("expect.queues.%s: %w; want {completed, exceptions, pending, locked, items}", name, err)
		}
		e.queues[model.Fold(name)] = queue
	}
	return e, nil
}

// watched returns the expectations that count the calls at each site.
func (e *expectations) watched(known targets) map[site][]*callExpectation {
	watched := map[site][]*callExpectation{}
	for _, call := range e.calls {
		sites, _ := known.find(call.name) // It was found when it was read.
		for _, at := range sites {
			if !slices.Contains(watched[at.site], call) {
				watched[at.site] = append(watched[at.site], call)
			}
		}
	}
	return watched
}

// checker collects the results of comparing what was expected with what happened.
type checker struct {
	reader  valueReader
	results []artifact.Result
}

const absent = "(none)"

func (c *checker) note(name string, holds bool, expected, actual string) {
	status := artifact.Failed
	if holds {
		status = artifact.Passed
	}
	c.results = append(c.results, artifact.Result{Name: name, Status: status, Expected: expected, Actual: actual})
}

func (c *checker) count(name string, expected, actual int) {
	c.note(name, expected == actual, strconv.Itoa(expected), strconv.Itoa(actual))
}

// group makes one result of many comparisons: the first that fails, or else that all held.
func (c *checker) group(name, expected string, compare func(*checker)) {
	inner := &checker{reader: c.reader}
	compare(inner)
	if i := slices.IndexFunc(inner.results, func(r artifact.Result) bool { return r.Status != artifact.Passed }); i >= 0 {
		c.results = append(c.results, inner.results[i])
		return
	}
	c.note(name, true, expected, expected)
}

// value compares in the type of the actual value. A collection must have the
// expected rows, in order, and in each the fields that are named.
func (c *checker) value(name string, expected gjson.Result, actual expr.Value) {
	table := actual.Table()
	if table == nil || expected.Type != gjson.JSON {
		want, err := c.reader.value(expected, actual.Type())
		shown := cmp.Or(want.String(), expected.String())
		c.note(name, err == nil && want.Equal(actual), shown, actual.String())
		return
	}
	rows := []gjson.Result{expected}
	if expected.IsArray() {
		rows = expected.Array()
	}
	c.group(name, phrase.Plural(len(rows), "row"), func(c *checker) {
		c.count(name+" rows", len(rows), table.Len())
		for i, row := range rows[:min(len(rows), table.Len())] {
			cells := rehearsal.Values{}
			for column, cell := range table.Row(i) {
				cells[table.Fields[column].Name] = cell
			}
			rowName := fmt.Sprintf("%s[%d]", name, i+1)
			var members Members
			if json.Unmarshal([]byte(row.Raw), &members) != nil {
				c.note(rowName, false, row.Raw, "a row, which is compared with an object")
			}
			c.members(rowName, members, cells)
		}
	})
}

func (c *checker) members(name string, expected Members, actual rehearsal.Values) {
	for _, member := range expected.names() {
		want := gjson.ParseBytes(expected[member])
		value, found := actual[splitFieldName(member).Name]
		if !found {
			c.note(name+"."+member, false, want.String(), fmt.Sprintf("%s; there are %q", absent, slices.Sorted(maps.Keys(actual))))
			continue
		}
		c.value(name+"."+member, want, value)
	}
}

func (e *expectations) check(o *Outcome, reader valueReader, files *scratch.Folder) []artifact.Result {
	c := &checker{reader: reader}
	if e.Exception != nil {
		c.exception(*e.Exception, o.Result)
	}
	c.members("outputs", e.Outputs, o.Outputs)
	for _, call := range e.calls {
		name := "calls." + call.name
		c.group(name, fmt.Sprint(call.count), func(c *checker) {
			c.count(name, int(call.count), call.made.Count)
			for i, inputs := range call.made.Inputs {
				c.members(fmt.Sprintf("%s[%d]", name, i+1), call.inputs[i], inputs)
			}
		})
	}
	for _, name := range e.Queues.names() {
		c.queue(name, e.queues[model.Fold(name)], o.Queues)
	}
	for _, path := range slices.Sorted(maps.Keys(e.Files)) {
		c.file(path, e.Files[path], files)
	}
	return c.results
}

func (c *checker) exception(want exceptionExpectation, result *rehearsal.Result) {
	expected := cmp.Or(want.Type, "any") + ": " + want.Detail
	got := result.Failure
	if result.Status != rehearsal.Failed || got.Stage == nil {
		c.note("exception", false, expected, absent)
		return
	}
	actual := got.Error()
	holds := strings.Contains(got.Detail, want.Detail) && (want.Type == "" || strings.EqualFold(want.Type, got.Type))
	if want.Stage != "" {
		expected += " at " + want.Stage
		actual += " at " + got.Stage.Name
		holds = holds && model.SameName(want.Stage, got.Stage.Name)
	}
	c.note("exception", holds, expected, actual)
}

func (c *checker) queue(queueName string, want queueExpectation, queues []Queue) {
	name := "queues." + queueName
	i := slices.IndexFunc(queues, func(q Queue) bool { return strings.EqualFold(q.Name, queueName) })
	if i < 0 {
		c.note(name, false, "a queue", absent)
		return
	}
	queue := queues[i]
	count := func(key string, expected *tally, state rehearsal.ItemState) {
		if expected != nil {
			c.count(name+"."+key, int(*expected), queue.Count(state))
		}
	}
	count("completed", want.Completed, rehearsal.ItemCompleted)
	count("exceptions", want.Exceptions, rehearsal.ItemException)
	count("pending", want.Pending, rehearsal.ItemPending)
	count("locked", want.Locked, rehearsal.ItemLocked)
	if want.Items == nil {
		return
	}
	c.group(name+".items", phrase.Plural(len(want.Items), "item"), func(c *checker) {
		c.count(name+".items", len(want.Items), len(queue.Items))
		for i, item := range queue.Items[:min(len(want.Items), len(queue.Items))] {
			c.item(fmt.Sprintf("%s.items[%d]", name, i+1), want.Items[i], item)
		}
	})
}

// item compares tags as a set, a state in any letter case, and a part of a reason.
func (c *checker) item(name string, want Members, item rehearsal.Item) {
	rest := Members{}
	for _, member := range want.names() {
		expected := gjson.ParseBytes(want[member])
		switch member {
		case "state":
			c.note(name+".state", strings.EqualFold(expected.Str, string(item.State)), expected.String(), string(item.State))
		case "reason":
			holds := strings.Contains(item.Reason, expected.String()) && (expected.String() != "" || item.Reason == "")
			c.note(name+".reason", holds, expected.String(), item.Reason)
		case "tags":
			var tags []string
			for _, tag := range expected.Array() {
				tags = append(tags, tag.String())
			}
			wanted := strings.Join(slices.Sorted(slices.Values(tags)), "; ")
			actual := strings.Join(slices.Sorted(slices.Values(item.Tags)), "; ")
			c.note(name+".tags", wanted == actual, wanted, actual)
		default:
			rest[member] = want[member]
		}
	}
	c.members(name, rest, rehearsal.Values{
		"key":        expr.TextOf(item.Key),
		"status":     expr.TextOf(item.Status),
		"priority":   expr.IntOf(item.Priority),
		"attempt":    expr.IntOf(item.Attempt),
		"deferUntil": expr.DateTimeOf(item.Deferred),
		"data":       expr.TableOf(item.Data),
	})
}

func (c *checker) file(path string, want fileExpectation, files *scratch.Folder) {
	name := "files." + path
	content, err := files.ReadFile(path)
	exists, wanted := err == nil, want.Exists == nil || *want.Exists
	if !exists || !wanted || want.Text == nil && want.Contains == nil && want.Rows == nil {
		c.note(name+" exists", exists == wanted, strconv.FormatBool(wanted), strconv.FormatBool(exists))
		return
	}
	text := strings.TrimPrefix(string(content), "\ufeff")
	if want.Text != nil {
		c.note(name, text == *want.Text, *want.Text, text)
	}
	if want.Contains != nil {
		c.note(name+" contains", strings.Contains(text, *want.Contains), *want.Contains, text)
	}
	if want.Rows == nil {
		return
	}
	table, err := c.sheet(path, content, want.Sheet)
	if err != nil {
		c.note(name, false, "a worksheet", err.Error())
		return
	}
	c.value(name, gjson.ParseBytes(want.Rows), expr.TableOf(table))
}

// sheet reads a worksheet as text, under the headings of its first row.
func (c *checker) sheet(path string, content []byte, name string) (*expr.Table, error) {
	book, err := workbook.Open(path, content, "", c.reader.locale)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	sheet := book.Active()
	if name != "" {
		sheet = book.Sheet(name)
	}
	if sheet == nil {
		return nil, fmt.Errorf("the workbook has the sheets %q", book.SheetNames())
	}
	used, err := sheet.Used()
	records, readErr := sheet.Read(used, workbook.AsValue)
	if err := errors.Join(err, readErr); err != nil || len(records) == 0 {
		return &expr.Table{}, err
	}
	table := expr.TextTable(records[0]...)
	for _, record := range records[1:] {
		table.AppendText(record)
	}
	return table, nil
}
