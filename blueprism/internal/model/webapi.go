package model

import (
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// WebAPI is a web API service of a release. Action stages call it as they call an object.
type WebAPI struct {
	ID, Name, BaseURL string
	Enabled           bool
	Actions           []WebAction
	// Credentials are those that its authentication names.
	Credentials []string
	Node        *xmltree.Node
}

// WebAction is one request of a web API.
type WebAction struct {
	Name, Description string
	// Method and Path make the request, with the API's base URL.
	Method, Path string
	Enabled      bool
	// Inputs are the parameters that callers see: the API's common ones, its
	// credential if callers choose that, and the action's own. Outputs are the
	// action's own, without those that Blue Prism adds to every action.
	Inputs, Outputs []Parameter
	Node            *xmltree.Node
}

// Action finds an action by name, in any letter case, or returns nil.
func (w *WebAPI) Action(name string) *WebAction {
	for i := range w.Actions {
		if Fold(w.Actions[i].Name) == Fold(name) {
			return &w.Actions[i]
		}
	}
	return nil
}

func readWebAPI(entry *xmltree.Node) *WebAPI {
	configuration := entry.Child("configuration")
	api := &WebAPI{
		ID:      identifier(entry.Attr("id")),
		Name:    entry.Attr("name"),
		BaseURL: configuration.Attr("baseurl"),
		Enabled: !isFalse(entry.Attr("enabled")),
		Node:    entry,
	}
	common := exposedParameters(configuration.Child("commonparameters"))
	for _, credential := range configuration.Child("commonauthentications").Descendants("credential") {
		if name := credential.Attr("credentialname"); name != "" {
			api.Credentials = append(api.Credentials, name)
		}
		if isTrue(credential.Attr("exposetoprocess")) {
			common = append(common, Parameter{Name: credential.Attr("inputparametername"), Type: "text"})
		}
	}
	for node := range configuration.Child("actions").All("action") {
		request := node.Child("request")
		action := WebAction{
			Name:        node.Attr("name"),
			Description: node.ChildText("description"),
			Method:      request.Attr("httpmethod"),
			Path:        request.Attr("urlpath"),
			Enabled:     !isFalse(node.Attr("enabled")),
			Inputs:      append(exposedParameters(node.Child("parameters")), common...),
			Node:        node,
		}
		for _, output := range node.Child("outputparameters").Descendants("customoutputparameter") {
			action.Outputs = append(action.Outputs, Parameter{Name: output.Attr("name"), Type: webDataType(output.Attr("datatype"))})
		}
		api.Actions = append(api.Actions, action)
	}
	return api
}

func exposedParameters(list *xmltree.Node) []Parameter {
	if list == nil {
		return nil
	}
	var exposed []Parameter
	for _, node := range list.Children {
		if !isFalse(node.Attr("expose")) {
			exposed = append(exposed, Parameter{Name: node.Attr("name"), Type: webDataType(node.Attr("datatype")), Narrative: node.ChildText("description")})
		}
	}
	return exposed
}

// webDataType reads a type that is given by name or by number. Only the number
// of text is known from real exports; the others give "".
func webDataType(code string) string {
	switch {
	case code == "64":
		return "text"
	case whole(code) != 0:
		return ""
	}
	return code
}

func isFalse(text string) bool { return strings.EqualFold(text, "false") }
