package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// The limits on one plan. MaxNesting is how deep steps may lie inside other steps.
const (
	MaxSteps    = 10_000
	MaxElements = 2_000
	MaxNesting  = 32
)

// field is a key of a JSON object, as its struct tags describe it.
type field struct {
	name, help        string
	required          bool
	index             []int
	goType            reflect.Type
	enum              []string
	min, max, initial int
}

func fieldsOf(t reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		name, option, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		number := func(key string, absent int) int {
			if n, err := strconv.Atoi(f.Tag.Get(key)); err == nil {
				return n
			}
			return absent
		}
		fields = append(fields, field{
			name: name, help: f.Tag.Get("help"), required: option == "", index: f.Index, goType: f.Type,
			enum: strings.FieldsFunc(f.Tag.Get("enum"), func(r rune) bool { return r == ',' }),
			min:  number("min", 0), max: number("max", math.MaxInt), initial: number("default", 0),
		})
	}
	return fields
}

// decoder fills a plan from JSON. Unlike encoding/json it carries on past a
// fault, so that one reply can name them all.
type decoder struct {
	*report
	structs map[reflect.Type][]field
	steps   map[Verb][]field
	nesting int
	// keyField is the field that a bare queue item stands for.
	keyField string
	// stepCount and elementCount are of the whole plan.
	stepCount, elementCount int
}

func decode(source []byte, plan any) *report {
	d := decoder{
		report:  &report{unreadable: map[string]bool{}},
		structs: map[reflect.Type][]field{},
		steps:   map[Verb][]field{},
	}
	stepFields := fieldsOf(reflect.TypeFor[Step]())
	for _, form := range forms {
		d.steps[form.Do] = form.fields(stepFields)
	}
	var tree map[string]any
	reader := json.NewDecoder(bytes.NewReader(source))
	reader.UseNumber()
	if err := reader.Decode(&tree); err != nil {
		d.fault("$", "not a JSON object: %v", err)
	}
	keyField, _ := tree["keyField"].(string)
	d.keyField = cmp.Or(keyField, artifact.KeyField)
	d.value(tree, reflect.ValueOf(plan).Elem(), field{}, "")
	return d.report
}

func (d *decoder) refuse(path string, allowed iter.Seq[string], format string, args ...any) {
	d.choose(path, allowed, format, args...)
	d.unreadable[path] = true
}

// as asserts the JSON type of a node.
func as[T any](d *decoder, node any, path, want string) (T, bool) {
	typed, ok := node.(T)
	if !ok {
		d.refuse(path, nil, "want %s", want)
	}
	return typed, ok
}

func (d *decoder) value(node any, into reflect.Value, f field, path string) {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	switch target := into.Addr().Interface().(type) {
	case *Literal:
		*target = d.literal(node, path, "a string, number or boolean")
		return
	case *Value:
		*target = d.literalOrExpression(node, path)
		return
	case *Step:
		if d.within(&d.stepCount, MaxSteps, "steps", path) {
			d.step(node, into, path)
		}
		return
	case *Element:
		if !d.within(&d.elementCount, MaxElements, "elements", path) {
			return
		}
	case *QueueItem:
		if _, isObject := node.(map[string]any); !isObject {
			node = map[string]any{d.keyField: node}
		}
	}
	switch into.Kind() {
	case reflect.Struct:
		if d.structs[into.Type()] == nil {
			d.structs[into.Type()] = fieldsOf(into.Type())
		}
		d.object(node, into, d.structs[into.Type()], path)
	case reflect.Map:
		d.dictionary(node, into, path)
	case reflect.Slice:
		d.array(node, into, f, path)
	case reflect.String:
		into.SetString(d.text(node, f, path))
	case reflect.Int:
		into.SetInt(int64(d.integer(node, f, path)))
	default:
		flag, _ := as[bool](d, node, path, "true or false")
		into.SetBool(flag)
	}
}

// within counts one more of something, and reports the first that is past the limit.
func (d *decoder) within(count *int, limit int, things, path string) bool {
	if *count++; *count == limit+1 {
		d.fault(path, "the plan has more than %d %s; split it", limit, things)
	}
	if *count > limit {
		d.unreadable[path] = true
	}
	return *count <= limit
}

func (d *decoder) object(node any, into reflect.Value, fields []field, path string) {
	members, ok := as[map[string]any](d, node, path, "an object")
	if !ok {
		return
	}
	for _, f := range fields {
		switch child := members[f.name]; {
		case child != nil:
			d.value(child, into.FieldByIndex(f.index), f, member(path, f.name))
		case f.required:
			d.refuse(member(path, f.name), slices.Values(f.enum), "missing; it is required")
		case f.initial != 0:
			into.FieldByIndex(f.index).SetInt(int64(f.initial))
		}
		delete(members, f.name)
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		d.refuse(member(path, key), namesOf(fields, func(f field) string { return f.name }), "unknown key")
	}
}

func (d *decoder) step(node any, into reflect.Value, path string) {
	members, ok := as[map[string]any](d, node, path, "an object")
	if !ok {
		return
	}
	verb, _ := members["do"].(string)
	fields, known := d.steps[Verb(verb)]
	switch {
	case !known:
		d.refuse(member(path, "do"), namesOf(forms, func(f Form) string { return string(f.Do) }), `a step needs "do", with one of these verbs`)
	case d.nesting == MaxNesting:
		d.refuse(path, nil, "steps are nested more than %d deep; move some to a page", MaxNesting)
	default:
		d.nesting++
		d.object(members, into, fields, path)
		d.nesting--
	}
}

func (d *decoder) dictionary(node any, into reflect.Value, path string) {
	members, _ := as[map[string]any](d, node, path, "an object")
	into.Set(reflect.MakeMap(into.Type()))
	for _, key := range slices.Sorted(maps.Keys(members)) {
		entry := reflect.New(into.Type().Elem()).Elem()
		d.value(members[key], entry, field{}, member(path, key))
		into.SetMapIndex(reflect.ValueOf(key), entry)
	}
}

func (d *decoder) array(node any, into reflect.Value, f field, path string) {
	items, ok := as[[]any](d, node, path, "an array")
	switch {
	case !ok:
	case len(items) < f.min:
		d.refuse(path, nil, "is empty; give at least %d", f.min)
	case len(items) > f.max:
		d.refuse(path, nil, "has %d entries; the limit is %d", len(items), f.max)
	default:
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			d.value(item, into.Index(i), field{}, index(path, i))
		}
	}
}

func (d *decoder) text(node any, f field, path string) string {
	text, ok := node.(string)
	switch {
	case len(f.enum) > 0 && !slices.Contains(f.enum, text):
		d.refuse(path, slices.Values(f.enum), "%.40q is not allowed", text)
	case !ok:
		d.refuse(path, nil, "want a string")
	case !fitsXML(text):
		d.refuse(path, nil, "%s", notXML)
	case f.max > 0 && utf8.RuneCountInString(text) > f.max:
		d.refuse(path, nil, "is longer than %d characters", f.max)
	case f.required && strings.TrimSpace(text) == "":
		d.refuse(path, nil, "is blank; it is required")
	default:
		return text
	}
	return ""
}

func (d *decoder) integer(node any, f field, path string) int {
	number, _ := node.(json.Number)
	n, err := number.Float64()
	if err != nil || n != math.Trunc(n) || n < float64(f.min) || n > float64(f.max) {
		d.refuse(path, nil, "want a whole number from %d to %d", f.min, f.max)
		return f.initial
	}
	return int(n)
}

func (d *decoder) literal(node any, path, want string) Literal {
	switch node := node.(type) {
	case string:
		// Chr can spell a control character in an expression, but not these.
		if strings.ContainsAny(node, "\uFFFE\uFFFF") {
			d.refuse(path, nil, "%s", notXML)
		}
		return Literal{expr.Text, node}
	case json.Number:
		return Literal{expr.Number, node.String()}
	case bool:
		return Literal{expr.Flag, expr.FlagOf(node).Encode()}
	}
	d.refuse(path, nil, "want %s", want)
	return Literal{}
}

func (d *decoder) literalOrExpression(node any, path string) Value {
	if members, _ := node.(map[string]any); len(members) == 1 && members["expr"] != nil {
		return Value{Source: d.text(members["expr"], field{required: true}, member(path, "expr"))}
	}
	literal := d.literal(node, path, `a string, number or boolean, or {"expr": "[Item]"}`)
	return Value{Literal: &literal}
}

func namesOf[T any](items []T, name func(T) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, item := range items {
			if !yield(name(item)) {
				return
			}
		}
	}
}

const notXML = "holds a control character, which a Blue Prism file cannot carry"

func fitsXML(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
	})
}
