package model

import (
	"bytes"
	"cmp"
	"strconv"
)

const productNamespace = "http://www.blueprism.co.uk/product/"

// EncodeDefinition writes a .bpprocess or .bpobject file in the shape of 7.5.
func EncodeDefinition(def *Definition) []byte {
	return encode("", definitionNode(def).set("preferredid", def.ID))
}

// EncodeRelease writes a .bprelease file in the shape of 7.5.
func EncodeRelease(release *Release) []byte {
	contents := element("bpr:contents")
	for _, def := range release.Definitions {
		entry := element(def.Kind(), "id", def.ID, "name", def.Name)
		if def.Published {
			entry.set("published", "true")
		}
		contents.add(entry.set("xmlns", productNamespace+"process").add(definitionNode(def)))
	}
	for _, queue := range release.Queues {
		entry := element("work-queue", "id", queue.ID, "name", queue.Name).set("key-field", queue.KeyField)
		if queue.MaxAttempts > 0 {
			entry.set("max-attempts", strconv.Itoa(queue.MaxAttempts))
		}
		contents.add(entry.set("xmlns", productNamespace+entry.Name))
	}
	for _, v := range release.Variables {
		entry := element("environment-variable", "id", v.Name, "name", v.Name, "type", v.Type, "value", v.Value)
		contents.add(entry.set("xmlns", productNamespace+entry.Name).add(leaf("description", v.Description)))
	}
	for _, credential := range release.Credentials {
		entry := element("credential", "id", credential.ID, "name", credential.Name)
		contents.add(entry.set("xmlns", productNamespace+entry.Name).add(leaf("credentialType", credential.Type), element("members")))
	}
	return encode(`<?xml version="1.0" encoding="utf-8"?>`+"\r\n", element("bpr:release", "xmlns:bpr", productNamespace+"release").add(
		leaf("bpr:name", release.Name),
		leaf("bpr:release-notes", release.Notes),
		leaf("bpr:created", release.Created.UTC().Format(createdLayout)),
		leaf("bpr:package-id", strconv.Itoa(release.PackageID)),
		leaf("bpr:package-name", release.PackageName),
		leaf("bpr:user-created-by", release.CreatedBy),
		contents.set("count", strconv.Itoa(len(contents.Children))),
	))
}

func encode(declaration string, root *Node) []byte {
	out := bytes.NewBufferString(byteOrderMark + declaration)
	root.write(out, 0)
	return out.Bytes()
}

func definitionNode(def *Definition) *Node {
	node := element("process", "name", def.Name, "version", cmp.Or(def.Version, "1.0"),
		"bpversion", cmp.Or(def.BPVersion, "7.5.1.18099"), "narrative", def.Narrative,
		"byrefcollection", "true", "processrunningmessage", "", "disableversioning", "false")
	if def.Object {
		node.set("type", "object").set("runmode", cmp.Or(def.RunMode, "Exclusive"))
		node.add(applicationNode(def.Application), optionalLeaf("parentobject", def.ParentObject))
	}
	node.add(viewNode(), element("preconditions"), element("endpoint", "narrative", ""))
	for _, page := range def.Pages {
		if page.ID == "" {
			continue
		}
		kind := "Normal"
		if page.CleanUp {
			kind = "CleanUp"
		}
		node.add(element("subsheet", "subsheetid", page.ID, "type", kind, "published", flag(page.Published)).
			add(leaf("name", page.Name), viewNode()))
	}
	for _, page := range def.Pages {
		for _, stage := range endsFirst(page.Stages) {
			node.add(stageNode(stage, page.ID))
		}
	}
	return node
}

// endsFirst puts the end of each wait and choice before its start. Otherwise
// Blue Prism's loader resets the distances of the branches.
func endsFirst(stages []*Stage) []*Stage {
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

func viewNode() *Node {
	return element("view").add(leaf("camerax", "0"), leaf("cameray", "0"), leaf("zoom", "1.25").set("version", "2"))
}

func applicationNode(app *Application) *Node {
	node := element("appdef")
	if app == nil {
		return node
	}
	node.add(elementNode(app.Root))
	if app.Type == "" {
		return node
	}
	return node.add(element("apptypeinfo").add(leaf("id", app.Type), element("parameters").add(nodes(app.Parameters, func(p Argument) *Node {
		return element("parameter").add(leaf("name", p.Name), leaf("value", p.Value))
	})...)))
}

func elementNode(e *Element) *Node {
	node := element("element", "name", e.Name).add(leaf("id", e.ID)).add(nodes(e.Children, elementNode)...)
	if e.Group {
		node.Name = "group"
		return node
	}
	return node.add(
		leaf("type", e.Type), leaf("basetype", cmp.Or(e.BaseType, e.Type)), leaf("datatype", e.DataType), leaf("diagnose", "False"),
		list("attributes", e.Attributes, attributeNode))
}

func attributeNode(a Attribute) *Node {
	node := element("attribute", "name", a.Name).set("comparisontype", a.Comparison)
	if a.InUse {
		node.set("inuse", "True")
	}
	return node.set("isUserVisible", "True").add(element("ProcessValue", "datatype", a.DataType, "value", a.Value))
}

// element builds a node from its name and the names and values of its attributes, in turn.
func element(name string, attrs ...string) *Node {
	node := &Node{Name: name}
	for i := 0; i < len(attrs); i += 2 {
		node.Attrs = append(node.Attrs, Attr{attrs[i], attrs[i+1]})
	}
	return node
}

func leaf(name, text string) *Node { return &Node{Name: name, Text: text} }

// optionalLeaf, marker and list give nil when there is nothing to write.
func optionalLeaf(name, text string) *Node {
	if text == "" {
		return nil
	}
	return leaf(name, text)
}

func marker(name string, present bool) *Node {
	if !present {
		return nil
	}
	return element(name)
}

func list[T any](name string, values []T, build func(T) *Node) *Node {
	if len(values) == 0 {
		return nil
	}
	return element(name).add(nodes(values, build)...)
}

func nodes[T any](values []T, build func(T) *Node) []*Node {
	built := make([]*Node, len(values))
	for i, value := range values {
		built[i] = build(value)
	}
	return built
}

// set adds an attribute, unless it is blank.
func (n *Node) set(name, value string) *Node {
	if value != "" {
		n.Attrs = append(n.Attrs, Attr{name, value})
	}
	return n
}

// add appends the children that are not nil.
func (n *Node) add(children ...*Node) *Node {
	for _, child := range children {
		if child != nil {
			n.Children = append(n.Children, child)
		}
	}
	return n
}

func flag(value bool) string {
	if value {
		return "True"
	}
	return "False"
}
