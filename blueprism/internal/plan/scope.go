package plan

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// scope checks one page against the items that it can see.
type scope struct {
	*checker
	*owner
	page  *Page
	flow  *flow
	items map[string]*usage
	names nameSet
	// looping holds the collections of the loops around the current step.
	looping []string
	// inBlock says that the current step lies in a try or a retry, or in its recovery.
	inBlock bool
	// existing marks a page of an export, on which no block can be drawn.
	existing bool
	// raisedBefore tells whether the page has faults of its own.
	raisedBefore int
}

type usage struct {
	Item
	fields       map[string]expr.Type
	path         string
	read, stored bool
	// readOnly marks an environment variable.
	readOnly bool
}

func newUsage(item Item) *usage {
	u := &usage{Item: item, fields: map[string]expr.Type{}}
	for _, f := range item.Fields {
		u.fields[f.Name] = f.Type
	}
	return u
}

func (c *checker) newScope(o *owner, page *Page, path string) *scope {
	page.Path = path
	s := &scope{
		checker: c, owner: o, page: page, flow: c.flows[page],
		items: maps.Clone(c.environment), names: nameSet{}, raisedBefore: c.raised,
	}
	for name := range c.environment {
		s.names[strings.ToLower(name)] = true
	}
	s.declareAll(page.Inputs, path+".inputs")
	s.declareAll(page.Outputs, path+".outputs")
	s.declareAll(page.Data, path+".data")
	return s
}

func (s *scope) declareAll(items []Item, path string) {
	for i := range items {
		s.checkItem(&items[i], index(path, i))
		s.declare(items[i], index(path, i)+".name")
	}
}

func (s *scope) declare(item Item, path string) *usage {
	s.claimItem(s.names, item.Name, path)
	u := newUsage(item)
	u.path = path
	s.items[item.Name] = u
	return u
}

func (c *checker) claimItem(taken nameSet, name, path string) {
	if strings.ContainsAny(name, `."[]`) {
		c.fault(path, `the name of an item or field cannot hold . " [ or ]`)
	}
	c.claim(taken, name, path)
}

func (c *checker) checkItem(item *Item, path string) {
	if item.Value != nil {
		c.convertStored(item.Value, item.Type, path+".value")
	}
	if item.Type != expr.Collection && item.Type != expr.Unknown && len(item.Fields)+len(item.Rows) > 0 {
		c.fault(path+".type", "only a collection has fields and rows")
	}
	c.checkFields(item.Fields, path+".fields")
	if len(item.Rows) > 0 && len(item.Fields) == 0 {
		c.fault(path+".fields", "a collection with rows needs fields")
		return
	}
	types := newUsage(*item).fields
	for i, row := range item.Rows {
		c.checkRow(row, types, index(path+".rows", i))
	}
}

func (c *checker) checkFields(fields []Field, path string) {
	taken := nameSet{}
	for i, f := range fields {
		c.claimItem(taken, f.Name, index(path, i)+".name")
	}
}

// checkRow wants every field, since one that is left out is more often a slip than a blank.
func (c *checker) checkRow(row map[string]Literal, types map[string]expr.Type, path string) {
	found := 0
	for _, name := range slices.Sorted(maps.Keys(row)) {
		if _, ok := types[name]; !ok {
			c.choose(member(path, name), maps.Keys(types), "no such field")
			continue
		}
		found++
		literal := row[name]
		c.convertStored(&literal, types[name], member(path, name))
		row[name] = literal
	}
	// An unknown field is probably the missing one, misspelled.
	if found == len(row) && found < len(types) {
		c.choose(path, maps.Keys(types), `lacks %d of the fields; give each one, with "" for a blank`, len(types)-found)
	}
}

// spellings are the unambiguous ways to write each type as a string.
var spellings = map[expr.Type]struct {
	pattern *regexp.Regexp
	example string
}{
	expr.Number:   {regexp.MustCompile(`^-?\d+(\.\d+)?$`), "128.75, with no exponent or separator"},
	expr.Flag:     {regexp.MustCompile(`^(?i:true|false)$`), "true or false"},
	expr.Date:     {regexp.MustCompile(`^\d{4}[-/]\d\d[-/]\d\d$`), "2026-01-31"},
	expr.DateTime: {regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(Z|[-+]\d\d:\d\d)$`), "2026-01-31T09:30:00Z"},
	expr.Time:     {regexp.MustCompile(`^\d\d:\d\d:\d\d$`), "09:30:00"},
	expr.TimeSpan: {regexp.MustCompile(`^(\d+\.)?\d\d:\d\d:\d\d$`), "1.02:03:04, days first"},
}

// convert gives a literal the type of what receives it. It never quotes the
// literal, which may be a secret.
func (c *checker) convert(literal *Literal, to expr.Type, path string) {
	spelling, spelled := spellings[to]
	switch {
	case to == expr.Password:
		c.fault(path, "a password cannot be written in a plan; get it with a credential step")
	case to == expr.Collection:
		c.fault(path, `a collection takes rows where it is declared, and {"expr": "[Name]"} elsewhere`)
	case spelled:
		value, err := expr.Decode(to, literal.Text)
		if err != nil || !spelling.pattern.MatchString(literal.Text) {
			c.fault(path, "want a %s such as %s", to, spelling.example)
			return
		}
		literal.Text = value.Encode()
	}
	literal.Type = to
}

// convertStored is for an initial value, which may be blank and is written straight into the file.
func (c *checker) convertStored(literal *Literal, to expr.Type, path string) {
	switch {
	case !fitsXML(literal.Text):
		c.fault(path, "%s", notXML)
	case literal.Text == "" && to != expr.Password && to != expr.Collection:
		literal.Type = to
	default:
		c.convert(literal, to, path)
	}
}

// lookup finds the item and type that "Name" or "Collection.Field" means.
func (s *scope) lookup(name string) (*usage, expr.Type, bool) {
	itemName, fieldName, isField := strings.Cut(name, ".")
	item, ok := s.items[itemName]
	switch {
	case !ok:
		return nil, expr.Unknown, false
	case !isField:
		return item, item.Type, true
	case len(item.fields) == 0:
		return item, expr.Unknown, fieldName != "" && (item.Type == expr.Collection || item.Type == expr.Unknown)
	}
	dataType, ok := item.fields[fieldName]
	return item, dataType, ok
}

// visible yields every name that an expression may put in brackets.
func (s *scope) visible(yield func(string) bool) {
	for name, item := range s.items {
		if !yield(name) {
			return
		}
		for field := range item.fields {
			if !yield(name + "." + field) {
				return
			}
		}
	}
}

func (s *scope) ofType(dataType expr.Type) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name, item := range s.items {
			if item.Type == dataType && !yield(name) {
				return
			}
		}
	}
}

// bare returns the item that an expression consists of, if it is only that.
func (s *scope) bare(source string) *usage {
	name, opens := strings.CutPrefix(strings.TrimSpace(source), "[")
	name, closes := strings.CutSuffix(name, "]")
	if !opens || !closes {
		return nil
	}
	return s.items[name]
}

// expression checks an expression and returns its type, or Unknown after a fault.
func (s *scope) expression(source, path string) expr.Type {
	parsed, err := expr.Parse(source)
	if err != nil {
		s.fault(path, "%v", err)
		return expr.Unknown
	}
	before := s.raised
	dataType, problems := parsed.Check(func(name string) (expr.Type, bool) {
		item, dataType, ok := s.lookup(name)
		if ok {
			item.read = true
		}
		if dataType == expr.Password && s.bare(source) == nil {
			s.fault(path, "[%s] is a password, which can only be passed on whole; anything computed from it would be logged", name)
		}
		return dataType, ok
	})
	for _, problem := range problems {
		if problem.Cause == expr.UnknownItem {
			s.choose(path, s.visible, "%v", &problem.Error)
		} else {
			s.fault(path, "%v", &problem.Error)
		}
	}
	for function := range parsed.Functions() {
		if strings.HasPrefix(function, "Exception") && s.raised == before {
			s.fault(path, "%s() works only during recovery; use the exceptionType and exceptionDetail of a try step", function)
		}
	}
	if s.raised > before {
		return expr.Unknown
	}
	return dataType
}

func (s *scope) checkFit(from, to expr.Type, path string) {
	switch {
	case from == expr.Password && to != expr.Password:
		s.fault(path, "a password can only be written to an element, or passed to another password or to an outside object's input that is named for a secret")
	case expr.Casts(from, to) != expr.Fits:
		s.fault(path, "gives a %s where a %s is needed", from, to)
	}
}

// checkSameFields refuses what Blue Prism would at run time: a collection that differs from its receiver's definition.
func (s *scope) checkSameFields(from, to []Field, path string) {
	if len(from) > 0 && len(to) > 0 && !maps.Equal(newUsage(Item{Fields: from}).fields, newUsage(Item{Fields: to}).fields) {
		s.fault(path, "the two collections have different fields; make them the same, or declare the receiver without fields")
	}
}

// value checks a value against the type that receives it, and spells a literal as an expression.
func (s *scope) value(v *Value, want expr.Type, path string) {
	if v.Literal == nil {
		v.Type = s.expression(v.Source, path+".expr")
		s.checkFit(v.Type, want, path)
		s.checkNoSecret(v.Source, want, path)
		return
	}
	s.convert(v.Literal, want, path)
	v.Source, v.Type = v.Literal.Text, want
	switch want {
	case expr.Text:
		v.Source = expr.Quote(v.Literal.Text)
	case expr.Date, expr.DateTime, expr.Time, expr.TimeSpan:
		s.fault(path, `expressions have no %s literal; declare an item with this value and pass {"expr": "[Name]"}`, want)
	}
}

// checkNoSecret refuses a constant where a password goes.
func (s *scope) checkNoSecret(source string, receiver expr.Type, path string) {
	if receiver != expr.Password {
		return
	}
	if parsed, err := expr.Parse(source); err == nil {
		if _, constant := parsed.Constant(); constant {
			s.fault(path, "a password cannot be written in a plan; get it with a credential step")
		}
	}
}

// store checks the item that takes a result, declares it if it is new, and returns its type.
func (s *scope) store(name string, result Item, path string) expr.Type {
	item, dataType, ok := s.lookup(name)
	switch {
	case ok && item.readOnly:
		s.fault(path, "%q is an environment variable, which a process can only read", name)
	case ok:
		s.checkFit(result.Type, dataType, path)
		s.checkSameFields(result.Fields, item.Fields, path)
		if slices.Contains(s.looping, name) {
			s.fault(path, "a loop's collection cannot be replaced inside that loop")
		}
	case strings.Contains(name, "."):
		s.choose(path, s.visible, "no collection has the field %.80q", name)
		return expr.Unknown
	default:
		implied := Item{Name: name, Type: result.Type, Fields: result.Fields}
		// After a fault the type stays open, so that later steps are not blamed for it.
		if implied.Type == expr.Unknown && s.raised == s.raisedBefore {
			implied.Type = expr.Text
		}
		item, dataType = s.declare(implied, path), implied.Type
		s.page.Data = append(s.page.Data, implied)
	}
	item.stored = true
	return dataType
}

// finish refuses idle items. Any other fault on the page may hide their use.
func (s *scope) finish() {
	if s.raised > s.raisedBefore {
		return
	}
	for _, output := range s.page.Outputs {
		if item := s.items[output.Name]; !item.stored && !output.Optional() {
			s.fault(item.path, "no step stores into output %q", output.Name)
		}
	}
	for _, declared := range slices.Concat(s.page.Inputs, s.page.Data) {
		if item := s.items[declared.Name]; !item.read && !item.stored {
			s.fault(item.path, "no step uses %q; use it or remove it", declared.Name)
		}
	}
}
