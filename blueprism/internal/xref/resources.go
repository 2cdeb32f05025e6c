package xref

import (
	"cmp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/describe"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
)

// ResourceKind is a kind of thing that the environment must provide.
type ResourceKind string

// The kinds of resource.
const (
	Queue      ResourceKind = "queue"
	Credential ResourceKind = "credential"
	Variable   ResourceKind = "environment variable"
)

// Resource is a stage's use of a queue, a credential or an environment variable.
type Resource struct {
	Kind ResourceKind
	// Expression is what the stage passes as the name. It is blank where the name is not computed.
	Expression string
	// Names are those that the files show it can have.
	Names []string
	// Open says that a run may also give it another name.
	Open bool
}

// Labels words the names for a reader. One that only a run can tell is given as its expression.
func (r Resource) Labels() []string {
	switch {
	case !r.Open:
		return r.Names
	case len(r.Names) == 0:
		return []string{secret.Scrub(r.Expression)}
	}
	return []string{secret.Scrub(r.Expression) + ", initially " + strings.Join(r.Names, " or ")}
}

// Resources returns what a stage names. An environment variable is named by its data item.
func (x *Index) Resources(stage *model.Stage) []Resource {
	switch {
	case stage.Page == nil:
		return nil
	case stage.IsEnvironment():
		return []Resource{{Kind: Variable, Names: []string{stage.Name}}}
	case stage.Type != model.Action:
		return nil
	case strings.EqualFold(stage.Object, catalog.WorkQueues):
		return x.named(Queue, stage, stage.Input("Queue Name"))
	case strings.EqualFold(stage.Object, catalog.Credentials):
		return x.named(Credential, stage, cmp.Or(stage.Input("Credentials Name"), stage.Input("Credential Name")))
	}
	api := x.Exports.WebAPI(stage.Page.Definition, stage.Object)
	if api == nil || len(api.Credentials) == 0 {
		return nil
	}
	return []Resource{{Kind: Credential, Names: api.Credentials}}
}

func (x *Index) named(kind ResourceKind, stage *model.Stage, source string) []Resource {
	if source == "" {
		return nil
	}
	t := tracer{Index: x, seen: map[*model.Stage]bool{}}
	t.expression(stage.Page, source)
	slices.Sort(t.values)
	return []Resource{{Kind: kind, Expression: strings.TrimSpace(source), Names: slices.Compact(t.values), Open: t.open || len(t.values) == 0}}
}

// maxTraced bounds the data items that are followed for one name.
const maxTraced = 64

// tracer follows a text back to where it is spelled out: through data items,
// environment variables, calculations and the parameters of calls.
type tracer struct {
	*Index
	seen   map[*model.Stage]bool
	values []string
	open   bool
}

func (t *tracer) expression(page *model.Page, source string) {
	if item := page.ItemIn(source); item != nil {
		t.item(item)
		return
	}
	parsed, err := expr.Parse(source)
	if err != nil {
		t.open = true
		return
	}
	value, constant := parsed.Constant()
	if constant {
		t.add(secret.Scrub(value.String()))
	}
	t.open = t.open || !constant
}

func (t *tracer) add(value string) {
	if value != "" {
		t.values = append(t.values, value)
	}
}

func (t *tracer) item(item *model.Stage) {
	if t.seen[item] {
		return
	}
	t.seen[item] = true
	if len(t.seen) > maxTraced {
		t.open = true
		return
	}
	if v, shipped := t.Variable(item.Name); shipped && item.IsEnvironment() && v.Value != "" {
		t.add(describe.Value("", v.Type, v.Name, v.Value).Value)
		return
	}
	t.add(describe.Value("", item.Item.DataType, item.Name, item.Item.Initial).Value)
	t.open = t.open || item.Item.Exposure != ""
	for _, writer := range t.ItemWriters(item) {
		t.writer(writer, item)
	}
}

func (t *tracer) writer(stage, item *model.Stage) {
	switch stage.Type {
	case model.Calculation, model.MultipleCalculation:
		for _, assignment := range stage.Assignments {
			if stage.Page.Item(assignment.Item) == item {
				t.expression(stage.Page, assignment.Expression)
			}
		}
	case model.Start:
		callers := t.Callers(stage.Page)
		// Control Room starts a process, and files that were not given may call an action.
		t.open = t.open || stage.Page.ID == "" || len(callers) == 0
		for _, input := range stage.Inputs {
			for _, caller := range callers {
				if source := caller.Input(input.Name); source != "" && stage.Page.Item(input.Item) == item {
					t.expression(caller.Page, source)
				}
			}
		}
	default:
		t.open = true
	}
}

// Named is a resource, by its kind and name.
type Named struct {
	Kind ResourceKind
	Name string
}

// Shipping compares the queues, credentials and variables that stages use with those that the releases hold.
type Shipping struct {
	// Missing has, for each that is used but not shipped, its first use.
	Missing []MissingResource
	// Unused are shipped, and nothing in the files uses or names them.
	Unused []ShippedResource
}

// MissingResource is used by a stage, and not held by any release.
type MissingResource struct {
	Named
	Stage *model.Stage
}

// ShippedResource is held by a release.
type ShippedResource struct {
	Named
	Document *model.Document
	Line     int
}

// Shipping is empty when the exports hold no release, since a single definition's file cannot ship anything.
func (x *Index) Shipping() Shipping {
	shipped := x.Shipped()
	held, used := map[Named]bool{}, map[Named]bool{}
	for _, entry := range shipped {
		held[entry.folded()] = true
	}
	var shipping Shipping
	for _, def := range x.Exports.Definitions {
		for _, stage := range def.Stages {
			for _, resource := range x.Resources(stage) {
				for _, name := range resource.Names {
					named := Named{Kind: resource.Kind, Name: name}
					if !held[named.folded()] && !used[named.folded()] && len(x.Exports.Releases) > 0 {
						shipping.Missing = append(shipping.Missing, MissingResource{Named: named, Stage: stage})
					}
					used[named.folded()] = true
				}
			}
		}
	}
	shipping.Unused = slices.DeleteFunc(shipped, func(entry ShippedResource) bool { return used[entry.folded()] })
	if len(shipping.Unused) > 0 {
		spelled := x.spelledTexts()
		shipping.Unused = slices.DeleteFunc(shipping.Unused, func(entry ShippedResource) bool {
			return entry.Kind != Variable && spelled[model.Fold(entry.Name)]
		})
	}
	return shipping
}

func (n Named) folded() Named { return Named{Kind: n.Kind, Name: model.Fold(n.Name)} }

// Shipped lists what the releases hold.
func (x *Index) Shipped() []ShippedResource {
	var all []ShippedResource
	for _, doc := range x.Exports.Documents {
		if doc.Release == nil {
			continue
		}
		add := func(kind ResourceKind, name string, line int) {
			all = append(all, ShippedResource{Named: Named{Kind: kind, Name: name}, Document: doc, Line: line})
		}
		for _, queue := range doc.Release.Queues {
			add(Queue, queue.Name, doc.Root.Line)
		}
		for _, credential := range doc.Release.Credentials {
			add(Credential, credential.Name, credential.Line)
		}
		for _, v := range doc.Release.Variables {
			add(Variable, v.Name, v.Line)
		}
	}
	return all
}

// spelledTexts returns the folded texts that could reach an object outside the
// files as the name of a queue or credential, and the credentials of web APIs.
func (x *Index) spelledTexts() map[string]bool {
	texts := map[string]bool{}
	for _, release := range x.Exports.Releases {
		for _, v := range release.Variables {
			texts[model.Fold(v.Value)] = true
		}
		for _, api := range release.WebAPIs {
			for _, name := range api.Credentials {
				texts[model.Fold(name)] = true
			}
		}
	}
	for _, def := range x.Exports.Definitions {
		for _, stage := range def.Stages {
			if stage.Item != nil {
				texts[model.Fold(stage.Item.Initial)] = true
			}
			for _, source := range stage.Expressions() {
				for span := range Spans(source) {
					if span.Literal {
						texts[model.Fold(span.Text)] = true
					}
				}
			}
		}
	}
	return texts
}
