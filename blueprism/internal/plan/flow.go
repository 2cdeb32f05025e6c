package plan

import "maps"

// flow is what running a page leads to.
type flow struct {
	page  *Page
	calls []edge
	// launches and closes hold object names. After [checker.follow] they include
	// what the called pages do.
	launches, closes map[string]bool
	// drives says that it calls an object of the plan, and marksItem that it sets a queue item's status or tags.
	drives, marksItem bool
	entered, left     bool
}

type edge struct {
	to   *flow
	path string
}

func with(set, more map[string]bool) map[string]bool {
	if set == nil {
		return maps.Clone(more)
	}
	maps.Copy(set, more)
	return set
}

// follow completes a flow with those that it calls, and refuses recursion.
func (c *checker) follow(f *flow) *flow {
	if f.entered {
		return f
	}
	f.entered = true
	for _, call := range f.calls {
		if call.to.entered && !call.to.left {
			c.fault(call.path, "page %q ends up calling itself; use a loop", call.to.page.Name)
			continue
		}
		c.follow(call.to)
		f.launches, f.closes = with(f.launches, call.to.launches), with(f.closes, call.to.closes)
		f.drives = f.drives || call.to.drives
		f.marksItem = f.marksItem || call.to.marksItem
	}
	f.left = true
	if f.page != nil {
		f.page.Launches = len(f.launches) > 0
	}
	return f
}

// checkReached refuses pages that nothing calls. Any other fault may hide the call.
func (c *checker) checkReached(pages []Page, path string) {
	if c.raised > 0 {
		return
	}
	for i := range pages {
		if !c.flows[&pages[i]].entered {
			c.fault(index(path, i), "nothing calls page %q; call it or remove it", pages[i].Name)
		}
	}
}
