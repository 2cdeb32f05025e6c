package trial

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
)

// Inputs reads an artifact's start-up parameters from a JSON object.
func Inputs(a *artifact.Artifact, raw json.RawMessage) (rehearsal.Values, error) {
	var given Members
	if len(raw) > 0 {
		if err := json.Unmarshal(raw, &given); err != nil {
			return nil, fmt.Errorf("inputs: %w", err)
		}
	}
	return valueReader{}.inputs(a.Inputs, given)
}

func inputsOf(page *model.Page) (inputs []artifact.Input) {
	if page.Start == nil {
		return nil
	}
	for _, input := range page.Start.Inputs {
		inputs = append(inputs, artifact.Input{Name: input.Name, Type: input.Type})
	}
	return inputs
}

func (r valueReader) inputs(declared []artifact.Input, given Members) (rehearsal.Values, error) {
	values := rehearsal.Values{}
	names := []string{}
	var faults []error
	for _, input := range declared {
		names = append(names, input.Name)
		raw, ok := given[input.Name]
		if !ok || string(raw) == "null" {
			if input.Required {
				faults = append(faults, fmt.Errorf("inputs.%s is required (%s)", input.Name, input.Type))
			}
			continue
		}
		value, err := r.read(raw, expr.TypeNamed(input.Type))
		if err != nil {
			faults = append(faults, fmt.Errorf("inputs.%s %w", input.Name, err))
		}
		values[input.Name] = value
	}
	for _, name := range given.names() {
		if !slices.Contains(names, name) {
			faults = append(faults, fmt.Errorf("inputs.%s is not an input of the process, which has %q", name, names))
		}
	}
	return values, errors.Join(faults...)
}

// dataItemsIn lists the names, such as [Item ID], that mean a data item of the page.
func dataItemsIn(page *model.Page, members Members) (items []artifact.Input) {
	for _, name := range members.names() {
		if item := page.ItemIn(name); item != nil {
			items = append(items, artifact.Input{Name: name, Type: item.Item.DataType})
		}
	}
	return items
}

// useDataItems moves the inputs that name data items to the session's Data. It
// watches those, and the ones of which the case expects a value.
func (t *trial) useDataItems() {
	page := t.session.Page
	t.session.Data = rehearsal.Values{}
	for _, item := range slices.Concat(dataItemsIn(page, t.Inputs), dataItemsIn(page, t.expected.Outputs)) {
		name := page.ItemIn(item.Name).Name
		t.session.Watched = append(t.session.Watched, name)
		if value, given := t.session.Inputs[item.Name]; given {
			t.session.Data[name] = value
			delete(t.session.Inputs, item.Name)
		}
	}
}

// environment starts from the values that the releases ship.
func (r valueReader) environment(exports *model.Exports, given Members) (rehearsal.Values, error) {
	types := map[string]expr.Type{}
	for _, definition := range exports.Definitions {
		for _, stage := range definition.Stages {
			if stage.IsEnvironment() {
				types[stage.Name] = expr.TypeNamed(stage.Item.DataType)
			}
		}
	}
	values := rehearsal.Values{}
	for _, release := range releasesOf(exports) {
		for _, variable := range release.Variables {
			t := expr.TypeNamed(variable.Type)
			types[variable.Name] = cmp.Or(types[variable.Name], t)
			// An export obfuscates a password.
			if value, err := expr.Decode(t, variable.Value); err == nil && t != expr.Password {
				values[variable.Name] = value
			}
		}
	}
	var faults []error
	for _, name := range given.names() {
		t, used := types[name]
		value, err := r.read(given[name], t)
		switch {
		case !used:
			faults = append(faults, fmt.Errorf("environment.%s is not a variable of these files, which have %q", name, slices.Sorted(maps.Keys(types))))
		case err != nil:
			faults = append(faults, fmt.Errorf("environment.%s %w", name, err))
		}
		values[name] = value
	}
	return values, errors.Join(faults...)
}

func releasesOf(exports *model.Exports) (releases []*model.Release) {
	for _, document := range exports.Documents {
		if document.Release != nil {
			releases = append(releases, document.Release)
		}
	}
	return releases
}

// credentialsOf adds those of a case to the configured ones, and checks that it has those that are needed.
func credentialsOf(raw json.RawMessage, configured rehearsal.Credentials, needed []string) (rehearsal.Credentials, error) {
	given, err := rehearsal.ParseCredentials(string(raw))
	if err != nil {
		return nil, fmt.Errorf("credentials: %w", err)
	}
	credentials := rehearsal.Credentials{}
	maps.Copy(credentials, configured)
	maps.Copy(credentials, given)
	for _, name := range needed {
		if _, found := credentials[name]; !found {
			return nil, fmt.Errorf("a rehearsal cannot read Blue Prism's credential %q; add it to BP_REHEARSAL_CREDENTIALS, or pass a test account in credentials", name)
		}
	}
	return credentials, nil
}

// passwordsIn lists the passwords in a value, those in its rows included.
func passwordsIn(value expr.Value) (passwords []string) {
	if value.Type() == expr.Password {
		return []string{value.Encode()}
	}
	if table := value.Table(); table != nil {
		for _, row := range table.All() {
			for _, cell := range row {
				passwords = append(passwords, passwordsIn(cell)...)
			}
		}
	}
	return passwords
}
