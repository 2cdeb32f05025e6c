package trial

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
)

// Inputs reads an artifact's start-up parameters from a JSON object.
func Inputs(a *artifact.Artifact, raw json.RawMessage) (rehearsal.Values, error) {
	var given map[string]json.RawMessage
	if len(raw) > 0 {
		if err := json.Unmarshal(raw, &given); err != nil {
			return nil, fmt.Errorf("inputs: %w", err)
		}
	}
	values, names := rehearsal.Values{}, []string{}
	var faults []error
	for _, input := range a.Inputs {
		names = append(names, input.Name)
		literal, ok := given[input.Name]
		if !ok || string(literal) == "null" {
			if input.Required {
				faults = append(faults, fmt.Errorf("inputs.%s is required (%s)", input.Name, input.Type))
			}
			continue
		}
		text := string(literal)
		_ = json.Unmarshal(literal, &text) // a number or flag is its own text
		value, err := expr.Decode(expr.TypeNamed(input.Type), text)
		if err != nil || strings.ContainsRune("[{", rune(literal[0])) {
			faults = append(faults, fmt.Errorf("inputs.%s must be a %s", input.Name, input.Type))
		}
		values[input.Name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			faults = append(faults, fmt.Errorf("inputs.%s is not an input of the process, which has %q", name, names))
		}
	}
	return values, errors.Join(faults...)
}

// Credentials finds each credential that an artifact uses, in a JSON object or else among those configured.
func Credentials(a *artifact.Artifact, raw json.RawMessage, configured rehearsal.Credentials) (rehearsal.Credentials, error) {
	given, err := rehearsal.ParseCredentials(string(raw))
	if err != nil {
		return nil, fmt.Errorf("credentials: %w", err)
	}
	credentials := rehearsal.Credentials{}
	for _, name := range a.Credentials {
		credential, found := given[name]
		if !found {
			credential, found = configured[name]
		}
		if !found {
			return nil, fmt.Errorf("a rehearsal cannot read Blue Prism's credential %q; add it to BP_REHEARSAL_CREDENTIALS, or pass a test account in credentials", name)
		}
		credentials[name] = credential
	}
	return credentials, nil
}
