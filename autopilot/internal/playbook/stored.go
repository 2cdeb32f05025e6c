package playbook

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/sheet"
)

// variables returns the sorted names that steps need from their caller, branches
// included: those that they use before any step has given them a value.
func variables(steps []Step) []string {
	needed := map[string]bool{}
	collectNeeds(steps, map[string]bool{}, needed)
	return append([]string{}, slices.Sorted(maps.Keys(needed))...)
}

func collectNeeds(steps []Step, bound, needed map[string]bool) {
	need := func(names []string) {
		for _, name := range names {
			// {{a.b}} is a field of a loop's item, and anywhere else plain text.
			if !bound[name] && !strings.Contains(name, ".") {
				needed[name] = true
			}
		}
	}
	for _, step := range steps {
		need(step.uses())
		item := step.itemName()
		wasBound := bound[item]
		if step.In != "" {
			bound[item] = true
		}
		collectNeeds(step.Steps, bound, needed)
		if step.In != "" {
			bound[item] = wasBound
		}
		if step.Until != nil {
			need(step.Until.uses())
		}
		if step.Store != "" {
			bound[step.Store] = true
		}
	}
}

// uses lists the variables in a step's own fields.
func (s Step) uses() []string {
	var names []string
	if name := s.In.variable(); name != "" {
		names = append(names, name)
	}
	for text := range s.texts() {
		for _, match := range placeholder.FindAllStringSubmatch(*text, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

// walk visits steps and their branches.
func walk(steps []Step, visit func(Step)) {
	for _, step := range steps {
		visit(step)
		if step.Until != nil {
			visit(*step.Until)
		}
		walk(step.Steps, visit)
	}
}

// dataNames lists the variables whose values come from a page, not from the caller.
func dataNames(steps []Step) map[string]bool {
	names := map[string]bool{}
	walk(steps, func(s Step) {
		if s.Store != "" {
			names[s.Store] = true
		}
		if s.In != "" {
			names[s.itemName()] = true
		}
	})
	return names
}

// bind gives a variable a value for the rest of the run.
func (r *replay) bind(name, value string) {
	if r.bound == nil {
		r.bound = Vars{}
	}
	r.bound[name] = value
}

// values is the caller's variables with those that the run has set.
func (r *replay) values() Vars {
	if r.bound == nil {
		return r.Vars
	}
	all := Vars{}
	maps.Copy(all, r.Vars)
	maps.Copy(all, r.bound)
	return all
}

// fillIn is [Vars.apply] with the run's variables. A value that came from a page
// or a sheet is data: it must be there, and cannot become part of a script's code.
func (r *replay) fillIn(s Step) (Step, error) {
	values := r.values()
	isData := func(name string) bool {
		item, _, _ := strings.Cut(name, ".")
		return r.fromPage[item] || slices.Contains(r.FromSheet, name)
	}
	for _, name := range s.uses() {
		if _, set := values[name]; !set && isData(name) {
			return Step{}, fmt.Errorf("{{%s}} has no value, because the step that sets it has not run; run that step, or pass the value in vars", name)
		}
	}
	if matches := placeholder.FindAllStringSubmatchIndex(s.Script, -1); matches != nil {
		quoted := quotedInScript(s.Script)
		for _, m := range matches {
			name := s.Script[m[2]:m[3]]
			if isData(name) && !quoted.hold(m[0]) && values[name] != nullValue && !json.Valid([]byte(values[name])) {
				return Step{}, fmt.Errorf("{{%s}} holds text, which would run as code; put quotes around it in the script", name)
			}
		}
	}
	return values.apply(s)
}

// keep stores a step's result, if the step asks for that.
func (r *replay) keep(s Step, result *Result) {
	if s.Store != "" {
		result.Store = s.Store
		r.bind(s.Store, result.Value())
	}
}

// Value is the result as a variable holds it.
func (r Result) Value() string {
	if r.Empty {
		return ""
	}
	return r.Text
}

// itemsOf returns, for each item of a for_each, the variables that its steps use.
func (r *replay) itemsOf(s Step) ([]Vars, error) {
	source := string(s.In)
	if name := s.In.variable(); name != "" {
		source = r.values()[name]
	}
	items, err := decodeItems(source)
	if err != nil {
		return nil, err
	}
	if len(items) > maxLoopItems {
		return nil, fmt.Errorf("in has %d items, and the limit is %d; work through a sheet with --rows instead", len(items), maxLoopItems)
	}
	var fields []string
	walk(s.Steps, func(inner Step) {
		for _, name := range inner.uses() {
			if field, ok := strings.CutPrefix(name, s.itemName()+"."); ok {
				fields = append(fields, field)
			}
		}
	})
	all := make([]Vars, len(items))
	for i, item := range items {
		if all[i], err = itemVars(s.itemName(), item, fields); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return all, nil
}

// decodeItems reads a JSON array, or a table, whose rows become objects.
func decodeItems(source string) ([]json.RawMessage, error) {
	var items []json.RawMessage
	if json.Unmarshal([]byte(source), &items) == nil && items != nil {
		return items, nil
	}
	var table TableData
	if json.Unmarshal([]byte(source), &table) != nil || table.Columns == nil {
		return nil, errors.New("in must be a JSON array, or a variable that holds one or an extracted table")
	}
	for _, row := range table.Data {
		object := map[string]string{}
		for i, cell := range row[:min(len(row), len(table.Columns))] {
			object[table.Columns[i]] = cell
		}
		item, err := marshal(object)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// itemVars gives {{name}} the item, and {{name.field}} the member that matches
// the field as a sheet's column would.
func itemVars(name string, item json.RawMessage, fields []string) (Vars, error) {
	vars := Vars{name: jsonText(item)}
	var members map[string]json.RawMessage
	_ = json.Unmarshal(item, &members) // what is no object has none
	header := sheet.Table{Columns: slices.Sorted(maps.Keys(members))}
	for _, field := range fields {
		index, err := header.Column(field)
		if err != nil {
			return nil, fmt.Errorf("{{%s.%s}}: %w; it has %q", name, field, err, header.Columns)
		}
		vars[name+"."+field] = jsonText(members[header.Columns[index]])
	}
	return vars, nil
}

// jsonText gives a string as it is, null as nothing, and any other value as JSON.
func jsonText(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
