package describe

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
)

// Value describes a stored value, unless it is a secret or a blob.
func Value(property, dataType, name, value string) Property {
	p := plain(property, value)
	switch {
	case value == "":
	case secret.Named(dataType, name):
		p.Value = secret.Hidden
	case dataType == "binary" || dataType == "image":
		p.Value = "(" + dataType + ")"
	}
	return p
}

// Conceal hides the initial value among a data item's properties.
func Conceal(properties []Property) {
	for i, p := range properties {
		if p.Name == initial {
			properties[i].Value = secret.Hidden
		}
	}
}

const initial = "initial"

// HoldsSecret reports whether a stage is a data item that is meant for a secret, or passed as one.
func (d *Describer) HoldsSecret(stage *model.Stage) bool {
	return stage.Item != nil && (d.carriers[stage] || secret.Named(stage.Item.DataType, stage.Name))
}

func item(name string, item *model.Item, holdsSecret bool) []Property {
	list := []Property{plain("type", item.DataType), minor("reset when the page runs", strconv.FormatBool(item.AlwaysInit))}
	if item.Private {
		list = append(list, minor("scope", "page"))
	} else {
		list = append(list, plain("scope", "global"))
	}
	if item.Exposure != "" {
		list = append(list, plain("exposure", item.Exposure))
	}
	if item.Initial != "" {
		list = append(list, Value(initial, item.DataType, name, item.Initial))
	}
	if holdsSecret {
		Conceal(list)
	}
	if len(item.Fields) > 0 {
		list = append(list, plain("fields", fields(item.Fields)))
	}
	if item.SingleRow {
		list = append(list, minor("single row", "true"))
	}
	if len(item.Rows) > 0 {
		list = append(list, plain("rows", strconv.Itoa(len(item.Rows))))
	}
	for i, cells := range item.Rows {
		p := row(cells)
		p.Name, p.Minor = fmt.Sprintf("row %d", i+1), true
		list = append(list, p)
	}
	return list
}

func fields(list []model.Field) string {
	parts := make([]string, len(list))
	for i, field := range list {
		parts[i] = field.Name + " " + field.Type
		if len(field.Fields) > 0 {
			parts[i] += " (" + fields(field.Fields) + ")"
		}
	}
	return strings.Join(parts, ", ")
}

func row(cells model.Row) Property {
	var shown, exact []string
	// In a table of settings, one cell names the secret that the next holds.
	var previous string
	for _, cell := range cells {
		p := Value("", cell.Type, cell.Name, cell.Value)
		if cell.Value != "" && secret.Named("", previous) {
			p.Value = secret.Hidden
		}
		for _, cells := range cell.Rows {
			nested := row(cells)
			p.Value, p.Exact = p.Value+"("+nested.Value+")", p.Exact+"("+nested.Exact+")"
		}
		shown, exact = append(shown, cell.Name+"="+p.Value), append(exact, cell.Name+"="+strconv.Quote(p.Exact))
		previous = cell.Value
	}
	return Property{Value: strings.Join(shown, ", "), Exact: strings.Join(exact, ",")}
}

// Selector lists the attributes by which an element is matched.
func Selector(element *model.Element) []Property {
	var list []Property
	for _, a := range element.Selector() {
		p := plain(a.Name, a.Value)
		switch {
		case a.IsDynamic():
			p = plain(a.Name, "(dynamic)")
		case a.Name == "wValue" || a.Name == "Value":
			if a.Value != "" && secret.Element(element) {
				p.Value = secret.Hidden
			}
			fallthrough
		default:
			p.Value, p.Exact = p.Value+comparison(a.Comparison), p.Exact+comparison(a.Comparison)
		}
		list = append(list, p)
	}
	return list
}

// Application lists how an application is launched or found. It may be nil.
func Application(app *model.Application) []Property {
	if app == nil || app.Type == "" {
		return nil
	}
	list := []Property{plain("application", app.Type)}
	for _, parameter := range app.Parameters {
		if parameter.Value != "" {
			list = append(list, Value(parameter.Name, "", parameter.Name, parameter.Value))
		}
	}
	return list
}
