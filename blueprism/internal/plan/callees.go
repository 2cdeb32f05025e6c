package plan

import (
	"maps"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// outsideObject is an object that a plan calls but does not define.
type outsideObject struct {
	// class is what an Action stage calls it.
	class    string
	internal bool
	actions  map[string]*Page
	// guessed names the actions whose parameters no real export shows.
	guessed []string
}

// blankTraps are inputs that Studio lets a call leave blank, with a result that nobody wants.
var blankTraps = map[string]string{"Add To Queue": "Batch Size", "Mark Exception": "Retry"}

// outsideObjects lists the internal objects, the standard ones and those of the
// user's exports. An exported copy of a standard object replaces ours.
func (c *checker) outsideObjects() map[string]*outsideObject {
	if c.outside != nil {
		return c.outside
	}
	c.outside = map[string]*outsideObject{}
	for _, object := range catalog.StandardObjects() {
		c.outside[object.Name] = c.catalogued(object, false)
	}
	for _, object := range c.catalog.Objects {
		// The credential step also records which credentials a run needs.
		if object.Class != catalog.Credentials {
			c.outside[object.Name] = c.catalogued(object, true)
		}
	}
	if c.exports != nil {
		for _, def := range c.exports.Definitions {
			if c.exports.Object(nil, def.Name) == def {
				c.outside[def.Name] = &outsideObject{class: def.Name, actions: c.existingActions(def)}
			}
		}
	}
	return c.outside
}

func (c *checker) catalogued(object catalog.Object, internal bool) *outsideObject {
	outside := &outsideObject{class: object.Class, internal: internal, actions: map[string]*Page{}}
	for _, action := range object.Actions {
		if action.Evidence == catalog.Guess {
			outside.guessed = append(outside.guessed, action.Name)
			continue
		}
		page := &Page{Name: action.Name}
		for _, p := range action.Inputs {
			input := Item{Name: p.Name, Type: expr.Type(p.Type), Value: &Literal{}}
			if p.Required || internal && blankTraps[action.Name] == p.Name {
				input.Value = nil
			}
			page.Inputs = append(page.Inputs, input)
		}
		for _, p := range action.Outputs {
			page.Outputs = append(page.Outputs, Item{Name: p.Name, Type: expr.Type(p.Type)})
		}
		c.flows[page] = &flow{page: page}
		outside.actions[action.Name] = page
	}
	return outside
}

// actionsOf returns the actions of an object of the plan, or else of one outside it.
func (c *checker) actionsOf(object string) map[string]*Page {
	if actions, planned := c.actions[object]; planned {
		return actions
	}
	if outside := c.outsideObjects()[object]; outside != nil {
		return outside.actions
	}
	return nil
}

func (s *scope) callee(call *Call, path string) *Page {
	actions, planned := s.actions[call.Object]
	switch {
	case call.Page != "" && call.Object+call.Action != "":
		s.fault(path+".page", "give either page, or object and action")
	case call.Page != "":
		if page := s.pages[call.Page]; page != nil {
			return page
		}
		s.choose(path+".page", maps.Keys(s.pages), "nothing in pages is called %.80q", call.Page)
	case !planned && s.outsideObjects()[call.Object] != nil:
		return s.outsideAction(call, path)
	case !planned && call.Object == "Credentials":
		s.fault(path+".object", "get a user name and a password with a credential step; add other calls to Credentials in Studio")
	case s.object != nil:
		s.choose(path+".page", maps.Keys(s.pages), "an object calls only its own pages, and objects outside the plan; call other actions from the process")
	case !planned:
		names := slices.AppendSeq(slices.Collect(maps.Keys(s.actions)), maps.Keys(s.outside))
		s.choose(path+".object", slices.Values(names), "no object is called %.80q; for one of your own, give its export in exports", call.Object)
	case actions[call.Action] == nil:
		s.choose(path+".action", maps.Keys(actions), "%q has no action called %.80q", call.Object, call.Action)
	default:
		s.flow.drives = true
		return actions[call.Action]
	}
	return nil
}

func (s *scope) outsideAction(call *Call, path string) *Page {
	object := s.outside[call.Object]
	action := object.actions[call.Action]
	switch {
	case slices.Contains(object.guessed, call.Action):
		s.fault(path+".action", "no real export shows the parameters of %q, so it is not generated; add it in Studio", call.Action)
	case action == nil:
		s.choose(path+".action", slices.Values(nearest(call.Action, object.actions)), "%q has no action called %.80q", call.Object, call.Action)
	case object.class == catalog.Collections:
		s.namedCollection(call, path)
	}
	call.Class, call.Deployed = object.class, !object.internal
	return action
}

// nearest narrows a long list of actions to those that share the most with a name.
func nearest(name string, actions map[string]*Page) []string {
	names := slices.Sorted(maps.Keys(actions))
	wanted := letterPairs(name)
	shared := map[string]int{}
	for _, candidate := range names {
		for pair := range letterPairs(candidate) {
			if wanted[pair] {
				shared[candidate]++
			}
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return shared[b] - shared[a] })
	return names[:min(len(names), maxAllowed)]
}

func letterPairs(name string) map[string]bool {
	name = model.Fold(name)
	pairs := map[string]bool{}
	for i := 2; i <= len(name); i++ {
		pairs[name[i-2:i]] = true
	}
	return pairs
}

// namedCollection checks the input by which the Collections object is given a collection's name.
func (s *scope) namedCollection(call *Call, path string) {
	const input = "Collection Name"
	if literal := call.Inputs[input].Literal; literal != nil {
		if item := s.collection(literal.Text, member(path+".inputs", input)); item != nil {
			item.read = true
		}
	}
}

// collection finds a collection that the page sees, or reports that there is none.
func (s *scope) collection(name, path string) *usage {
	item, dataType, found := s.lookup(name)
	if !found || dataType != expr.Collection && dataType != expr.Unknown {
		s.choose(path, s.ofType(expr.Collection), "no collection here is called %.80q", name)
		return nil
	}
	if name != item.Name {
		// It lies in a field of the item, as an array of parsed JSON does, and its own fields are not known.
		item.read = true
		return newUsage(Item{Name: name, Type: expr.Collection})
	}
	return item
}
