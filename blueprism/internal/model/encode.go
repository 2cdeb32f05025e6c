package model

import (
	"cmp"
	"strconv"

	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

const productNamespace = "http://www.blueprism.co.uk/product/"

// EncodeDefinition writes a .bpprocess or .bpobject file in the shape of 7.5.
func EncodeDefinition(def *Definition) []byte {
	return xmltree.Encode("", definitionNode(def).With("preferredid", def.ID))
}

// EncodeRelease writes a .bprelease file in the shape of 7.5.
func EncodeRelease(release *Release) []byte {
	contents := xmltree.Element("bpr:contents")
	for _, def := range release.Definitions {
		entry := xmltree.Element(def.Kind(), "id", def.ID, "name", def.Name)
		if def.Published {
			entry.With("published", "true")
		}
		contents.Add(entry.With("xmlns", productNamespace+"process").Add(definitionNode(def)))
	}
	for _, queue := range release.Queues {
		entry := xmltree.Element("work-queue", "id", queue.ID, "name", queue.Name).With("key-field", queue.KeyField)
		if queue.MaxAttempts > 0 {
			entry.With("max-attempts", strconv.Itoa(queue.MaxAttempts))
		}
		contents.Add(entry.With("xmlns", productNamespace+entry.Name))
	}
	for _, v := range release.Variables {
		contents.Add(VariableNode(v))
	}
	for _, credential := range release.Credentials {
		entry := xmltree.Element("credential", "id", credential.ID, "name", credential.Name)
		contents.Add(entry.With("xmlns", productNamespace+entry.Name).Add(xmltree.Leaf("credentialType", credential.Type), xmltree.Element("members")))
	}
	return xmltree.Encode(`<?xml version="1.0" encoding="utf-8"?>`+"\r\n", xmltree.Element("bpr:release", "xmlns:bpr", productNamespace+"release").Add(
		xmltree.Leaf("bpr:name", release.Name),
		xmltree.Leaf("bpr:release-notes", release.Notes),
		xmltree.Leaf("bpr:created", release.Created.UTC().Format(createdLayout)),
		xmltree.Leaf("bpr:package-id", strconv.Itoa(release.PackageID)),
		xmltree.Leaf("bpr:package-name", release.PackageName),
		xmltree.Leaf("bpr:user-created-by", release.CreatedBy),
		contents.With("count", strconv.Itoa(len(contents.Children))),
	))
}

// VariableNode builds a release's entry for an environment variable.
func VariableNode(v Variable) *xmltree.Node {
	entry := xmltree.Element("environment-variable", "id", v.Name, "name", v.Name, "type", v.Type, "value", v.Value)
	return entry.With("xmlns", productNamespace+entry.Name).Add(xmltree.Leaf("description", v.Description))
}

func definitionNode(def *Definition) *xmltree.Node {
	node := xmltree.Element("process", "name", def.Name, "version", cmp.Or(def.Version, "1.0"),
		"bpversion", cmp.Or(def.BPVersion, "7.5.1.18099"), "narrative", def.Narrative,
		"byrefcollection", "true", "processrunningmessage", "", "disableversioning", "false")
	if def.Object {
		node.With("type", "object").With("runmode", cmp.Or(def.RunMode, "Exclusive"))
		node.Add(applicationNode(def.Application), optionalLeaf("parentobject", def.ParentObject))
	}
	node.Add(viewNode(), xmltree.Element("preconditions"), xmltree.Element("endpoint", "narrative", ""))
	for _, page := range def.Pages {
		if page.ID == "" {
			continue
		}
		kind := "Normal"
		if page.CleanUp {
			kind = "CleanUp"
		}
		node.Add(xmltree.Element("subsheet", "subsheetid", page.ID, "type", kind, "published", flag(page.Published)).
			Add(xmltree.Leaf("name", page.Name), viewNode()))
	}
	for _, page := range def.Pages {
		for _, stage := range EndsFirst(page.Stages) {
			node.Add(StageNode(stage, page.ID))
		}
	}
	return node
}

// EndsFirst puts the end of each wait and choice before its start. Otherwise
// Blue Prism's loader resets the distances of the branches.
func EndsFirst(stages []*Stage) []*Stage {
	var ends, others []*Stage
	for _, stage := range stages {
		if stage.Type == WaitEnd || stage.Type == ChoiceEnd {
			ends = append(ends, stage)
		} else {
			others = append(others, stage)
		}
	}
	return append(ends, others...)
}

func viewNode() *xmltree.Node {
	return xmltree.Element("view").Add(xmltree.Leaf("camerax", "0"), xmltree.Leaf("cameray", "0"), xmltree.Leaf("zoom", "1.25").With("version", "2"))
}

func applicationNode(app *Application) *xmltree.Node {
	node := xmltree.Element("appdef")
	if app == nil {
		return node
	}
	node.Add(elementNode(app.Root))
	if app.Type == "" {
		return node
	}
	return node.Add(xmltree.Element("apptypeinfo").Add(xmltree.Leaf("id", app.Type), xmltree.Element("parameters").Add(nodes(app.Parameters, func(p Argument) *xmltree.Node {
		return xmltree.Element("parameter").Add(xmltree.Leaf("name", p.Name), xmltree.Leaf("value", p.Value))
	})...)))
}

func elementNode(e *Element) *xmltree.Node {
	node := xmltree.Element("element", "name", e.Name).Add(xmltree.Leaf("id", e.ID)).Add(nodes(e.Children, elementNode)...)
	if e.Group {
		node.Name = "group"
		return node
	}
	return node.Add(
		xmltree.Leaf("type", e.Type), xmltree.Leaf("basetype", cmp.Or(e.BaseType, e.Type)), xmltree.Leaf("datatype", e.DataType), xmltree.Leaf("diagnose", "False"),
		list("attributes", e.Attributes, attributeNode))
}

func attributeNode(a Attribute) *xmltree.Node {
	node := xmltree.Element("attribute", "name", a.Name).With("comparisontype", a.Comparison)
	if a.InUse {
		node.With("inuse", "True")
	}
	return node.With("isUserVisible", "True").Add(xmltree.Element("ProcessValue", "datatype", a.DataType, "value", a.Value))
}

// optionalLeaf, marker and list give nil when there is nothing to write.
func optionalLeaf(name, text string) *xmltree.Node {
	if text == "" {
		return nil
	}
	return xmltree.Leaf(name, text)
}

func marker(name string, present bool) *xmltree.Node {
	if !present {
		return nil
	}
	return xmltree.Element(name)
}

func list[T any](name string, values []T, build func(T) *xmltree.Node) *xmltree.Node {
	if len(values) == 0 {
		return nil
	}
	return xmltree.Element(name).Add(nodes(values, build)...)
}

func nodes[T any](values []T, build func(T) *xmltree.Node) []*xmltree.Node {
	built := make([]*xmltree.Node, len(values))
	for i, value := range values {
		built[i] = build(value)
	}
	return built
}

func flag(value bool) string {
	if value {
		return "True"
	}
	return "False"
}
