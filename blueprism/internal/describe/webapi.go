package describe

import (
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// WebAPI lists a web API's settings and actions, each under a name that starts
// with the API's. Headers, bodies and code can be compared, but are not shown.
func WebAPI(api *model.WebAPI) []Property {
	prefix := "web API " + api.Name
	list := []Property{
		plain(prefix+": base URL", api.BaseURL),
		minor(prefix+": enabled", strconv.FormatBool(api.Enabled)),
		minor(prefix+": credentials", strings.Join(api.Credentials, ", ")),
		Opaque(prefix+": common settings", childrenBut(api.Node.Child("configuration"), "actions")...),
	}
	for _, action := range api.Actions {
		name := prefix + "::" + action.Name
		list = append(list,
			plain(name+": request", action.Method+" "+action.Path),
			minor(name+": enabled", strconv.FormatBool(action.Enabled)),
			minor(name+": inputs", strings.Join(Signature(action.Inputs), ", ")),
			minor(name+": outputs", strings.Join(Signature(action.Outputs), ", ")),
			Opaque(name+": headers, body and defaults", slices.Concat(childrenBut(action.Node.Child("request")), childrenBut(action.Node, "request", "description"))...),
		)
	}
	return list
}

// Request words an action's method and address.
func Request(api *model.WebAPI, action model.WebAction) string {
	return action.Method + " " + secret.Scrub(strings.TrimSuffix(api.BaseURL, "/")+"/"+strings.TrimPrefix(action.Path, "/"))
}

// childrenBut returns the children of a node, which may be nil, that have none of the names.
func childrenBut(node *xmltree.Node, names ...string) []*xmltree.Node {
	if node == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(node.Children), func(child *xmltree.Node) bool { return slices.Contains(names, child.Name) })
}

// WebAPIHoldsSecret reports whether a web API spells out a secret in an address, a header or a parameter's initial value.
func WebAPIHoldsSecret(api *model.WebAPI) bool {
	spelled := func(name, value string) bool {
		// Brackets stand for a parameter.
		return secret.Embedded(value) || value != "" && !strings.Contains(value, "[") && secret.Named("", name)
	}
	for _, header := range api.Node.Descendants("httpheader") {
		if spelled(header.Attr("name"), header.Attr("value")) {
			return true
		}
	}
	for _, parameter := range slices.Concat(api.Node.Descendants("actionparameter"), api.Node.Descendants("parameter")) {
		if spelled(parameter.Attr("name"), parameter.ChildText("initialvalue")) {
			return true
		}
	}
	return secret.Embedded(api.BaseURL) || slices.ContainsFunc(api.Actions, func(a model.WebAction) bool { return secret.Embedded(a.Path) })
}

// Signature lists parameters as "Name type".
func Signature(parameters []model.Parameter) []string {
	list := make([]string, len(parameters))
	for i, p := range parameters {
		list[i] = strings.TrimSpace(p.Name + " " + p.Type)
	}
	return list
}
