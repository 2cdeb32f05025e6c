package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// off is the severity that switches a rule off.
const off Severity = "off"

const maxPolicyBytes = 1 << 20

// nameKinds are the things whose names a rules file can give a pattern.
var nameKinds = []string{"process", "object", "page", "action", "stage", "data", "collection", "variable", "element"}

// Policy is a team's rules file. The zero value changes nothing.
type Policy struct {
	// Source is the file's content in a standard form, which tells two policies apart.
	Source string

	naming map[string]*regexp.Regexp
	// exceptionTypes are folded. None means that any is allowed.
	exceptionTypes []string
	severities     [ruleCount]Severity
}

type policyFile struct {
	Naming         map[string]string   `json:"naming"`
	ExceptionTypes []string            `json:"exceptionTypes"`
	Severities     map[string]Severity `json:"severities"`
}

// LoadPolicy reads a rules file. A blank path gives the zero policy.
func LoadPolicy(path string) (*Policy, error) {
	if path == "" {
		return &Policy{}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	policy, err := ReadPolicy(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return policy, nil
}

// ReadPolicy reads the JSON of a rules file.
func ReadPolicy(source io.Reader) (*Policy, error) {
	const form = `a rules file is JSON such as {"naming": {"process": "^FIN "}, "exceptionTypes": ["System Exception"], "severities": {"fixed-sleep": "error"}}`
	decoder := json.NewDecoder(transform.NewReader(io.LimitReader(source, maxPolicyBytes), unicode.BOMOverride(transform.Nop)))
	decoder.DisallowUnknownFields()
	var file policyFile
	if err := decoder.Decode(&file); err != nil {
		return nil, fmt.Errorf("%w; %s", err, form)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the closing brace; " + form)
	}
	policy := &Policy{Source: fmt.Sprintf("%q", file), naming: map[string]*regexp.Regexp{}}
	for _, kind := range slices.Sorted(maps.Keys(file.Naming)) {
		if !slices.Contains(nameKinds, model.Fold(kind)) {
			return nil, fmt.Errorf("naming: %.80q is not one of %s", kind, strings.Join(nameKinds, ", "))
		}
		pattern, err := regexp.Compile(file.Naming[kind])
		if err != nil {
			return nil, fmt.Errorf("naming.%s: %w", kind, err)
		}
		policy.naming[model.Fold(kind)] = pattern
	}
	for _, name := range file.ExceptionTypes {
		policy.exceptionTypes = append(policy.exceptionTypes, model.Fold(name))
	}
	for _, name := range slices.Sorted(maps.Keys(file.Severities)) {
		id, err := ruleNamed(name)
		if err != nil {
			return nil, fmt.Errorf("severities: %w", err)
		}
		severity := Severity(model.Fold(string(file.Severities[name])))
		if severity != Error && severity != Warning && severity != off {
			return nil, fmt.Errorf("severities.%s: want error, warning or off", name)
		}
		policy.severities[id] = severity
	}
	return policy, nil
}

func (p *Policy) allowsType(name string) bool {
	return len(p.exceptionTypes) == 0 || slices.Contains(p.exceptionTypes, model.Fold(name))
}

// checkNames holds names to the rules file's patterns. The names that Studio fixes are passed over.
func (c *checker) checkNames() {
	if len(c.policy.naming) == 0 {
		return
	}
	// Of the kinds that a thing is, the first that has a pattern counts.
	check := func(at Finding, name string, kinds ...string) {
		for _, kind := range kinds {
			pattern := c.policy.naming[kind]
			if pattern == nil {
				continue
			}
			if !pattern.MatchString(name) {
				c.group(naming, at, "the pattern "+pattern.String()+" does not match", kind+" name", name)
			}
			return
		}
	}
	check(Finding{File: c.file, Line: c.def.Node.Line, Definition: c.def.Name}, c.def.Name, c.def.Kind())
	for _, page := range c.def.Pages {
		switch {
		case c.isAction(page):
			check(c.atPage(page, ""), page.Name, "action", "page")
		case page.ID != "" && !page.CleanUp:
			check(c.atPage(page, ""), page.Name, "page")
		}
		for _, stage := range page.Stages {
			switch {
			case stage.IsEnvironment():
				check(c.at(stage), stage.Name, "variable", "data")
			case stage.Type == model.Collection:
				check(c.at(stage), stage.Name, "collection", "data")
			case stage.Type == model.Data:
				check(c.at(stage), stage.Name, "data")
			case doesWork(stage) && stage.Type != model.Start:
				check(c.at(stage), stage.Name, "stage")
			}
		}
	}
	if app := c.def.Application; app != nil {
		for _, element := range app.Elements[1:] {
			if !element.Group {
				check(Finding{File: c.file, Line: element.Node.Line, Definition: c.def.Name}, element.Name, "element")
			}
		}
	}
}
