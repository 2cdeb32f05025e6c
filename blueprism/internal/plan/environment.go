package plan

import (
	"cmp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// Installation is what a plan is checked against.
type Installation struct {
	Catalog *catalog.Catalog
	// CodePage is that of AutomateC's output. Blank means windows-1252.
	CodePage string
	// Exports are the files that the plan's exports key names, or nil.
	Exports *model.Exports
}

// checkCodePage refuses a name that AutomateC could not print, and so could not be found again.
func (c *checker) checkCodePage(name, path string) {
	codePage := cmp.Or(c.codePage, "windows-1252")
	encoding, err := htmlindex.Get(codePage)
	if err == nil {
		_, err = encoding.NewEncoder().String(name)
	}
	if err != nil {
		c.fault(path, "AutomateC prints this name in the code page %s (BP_OUTPUT_ENCODING), which lacks one of its characters; only the names of objects, processes and queues have this limit", codePage)
	}
}

// checkCommon declares the environment variables, those that objects imply too.
func (c *checker) checkCommon(common *Common, objects []Object) {
	if c.exports != nil {
		for _, def := range c.exports.Definitions {
			c.definitions[strings.ToLower(def.Name)] = true
		}
	}
	taken := nameSet{}
	declare := func(variable Variable, path string) *usage {
		c.claimItem(taken, variable.Name, path)
		u := &usage{Item: Item{Name: variable.Name, Type: variable.Type}, path: path, readOnly: true}
		c.environment[variable.Name] = u
		return u
	}
	for i := range common.Environment {
		variable, path := &common.Environment[i], index("environment", i)
		c.convertStored(&variable.Value, variable.Type, path+".value")
		declare(*variable, path+".name")
	}
	for i, object := range objects {
		if object.URLVariable == "" {
			continue
		}
		path := index("objects", i) + ".urlVariable"
		if !object.Launches() {
			c.fault(path, "goes with url, which is the variable's first value")
		}
		variable := Variable{
			Name:        object.URLVariable,
			Type:        expr.Text,
			Value:       Literal{Type: expr.Text, Text: object.URL},
			Description: "The address that " + object.Name + " opens.",
		}
		common.Environment = append(common.Environment, variable)
		declare(variable, path).read = true
	}
}

// checkVariablesUsed refuses idle variables. Any other fault may hide their use.
func (c *checker) checkVariablesUsed(common *Common) {
	if c.raised > 0 {
		return
	}
	for _, variable := range common.Environment {
		if u := c.environment[variable.Name]; !u.read {
			c.fault(u.path, "no step uses %q; use it or remove it", variable.Name)
		}
	}
}
