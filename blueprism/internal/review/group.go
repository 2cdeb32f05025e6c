package review

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/shared/phrase"
)

// group is the findings of one definition that share a cause, and so are reported as one.
type group struct {
	groupKey
	// first is the place of the first subject.
	first Finding
	noun  string
	// places says where each subject lies, and names holds each name once.
	places, names []string
	seen          map[string]bool
}

type groupKey struct {
	rule  ruleID
	cause string
}

// group adds a named thing at a place to the finding that will read "<cause> <count> <noun>s: <names>".
func (c *checker) group(id ruleID, at Finding, cause, noun, name string) {
	key := groupKey{rule: id, cause: cause}
	g := c.groupOf[key]
	if g == nil {
		g = &group{groupKey: key, first: at, noun: noun, seen: map[string]bool{}}
		c.groupOf[key] = g
		c.groups = append(c.groups, g)
	}
	label := strconv.Quote(phrase.Line(name, 60))
	if at.Page != "" && at.Page != g.first.Page {
		label += " on " + phrase.Line(at.Page, 60)
	}
	g.places = append(g.places, fmt.Sprintf("%s %s / %s", cause, at.Page, name))
	if !g.seen[label] {
		g.seen[label] = true
		g.names = append(g.names, label)
	}
}

func (c *checker) fileGroups() {
	const named = 6
	for _, g := range c.groups {
		f := g.first
		f.Subjects = g.places
		f.Message = fmt.Sprintf("%s %s: %s", g.cause, phrase.Plural(len(g.places), g.noun), strings.Join(g.names[:min(len(g.names), named)], ", "))
		if len(g.names) > named {
			f.Message += " and more"
		}
		c.add(g.rule, f)
	}
}
