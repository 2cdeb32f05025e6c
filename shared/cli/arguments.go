package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/rpa-mcp.git/shared/tool"
	"example.com/rpa-mcp.git/shared/userpath"
)

// maxArgumentText is well past the adapter's limit, which does not count indentation.
const maxArgumentText = 8 * tool.MaxArguments

const usePairs = "write name=value for each argument, which needs no JSON quoting, or put the JSON in a file and pass @FILE"

var (
	// pair is name=text or name:=JSON. A name may go on into an object, as in vars.number.
	pair = regexp.MustCompile(`(?s)^(\w+)(?:\.([^=]*?))?(:?)=(.*)$`)
	// unescapedPath is a JSON string such as "C:\new", in which \n is a line break.
	unescapedPath = regexp.MustCompile(`"[A-Z]:\\\w`)
)

// callArguments gathers the words after "call TOOL" into one JSON object.
type callArguments struct {
	declared tool.Tool
	stdin    io.Reader
	members  map[string]json.RawMessage
}

func readArguments(t tool.Tool, words []string, stdin io.Reader) (map[string]json.RawMessage, error) {
	a := callArguments{declared: t, stdin: stdin, members: map[string]json.RawMessage{}}
	for _, word := range words {
		if err := a.add(word); err != nil {
			return nil, err
		}
	}
	return a.members, nil
}

func (a callArguments) add(word string) error {
	match := pair.FindStringSubmatch(word)
	if match == nil {
		return a.addObject(word)
	}
	name, member, isJSON := match[1], match[2], match[3] != ""
	text, err := a.resolve(match[4])
	if err != nil {
		return fmt.Errorf("argument %s: %w; write @@ for a value that starts with @", name, err)
	}
	value := quote(text)
	switch {
	case isJSON && !json.Valid([]byte(text)):
		return fmt.Errorf("argument %s: what follows := is not JSON", name)
	case isJSON:
		value = json.RawMessage(text)
	case member == "":
		return a.addTyped(name, text)
	}
	if member != "" {
		return a.addMember(name, member, value)
	}
	a.members[name] = value
	return nil
}

// addObject takes a whole JSON object: written out, in @FILE, or on standard input for "-".
func (a callArguments) addObject(word string) error {
	if word == "-" {
		word = "@-"
	}
	text, err := a.resolve(word)
	if err != nil {
		return err
	}
	if unescapedPath.MatchString(text) {
		return errors.New(`in JSON each \ of a path must be written \\; or write name=value, which takes a path as it is`)
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &members); err != nil {
		if strings.Contains(text, "{") && !strings.Contains(text, `"`) {
			return fmt.Errorf("the arguments are not JSON, as the shell took their quotes away; %s", usePairs)
		}
		return fmt.Errorf("the arguments are not JSON: %w; %s", err, usePairs)
	}
	for name, value := range members {
		a.members[name] = value
	}
	return nil
}

// resolve replaces @FILE by the file's text, and @- by standard input.
func (a callArguments) resolve(value string) (string, error) {
	path, isFile := strings.CutPrefix(value, "@")
	if !isFile || strings.HasPrefix(path, "@") {
		return path, nil
	}
	if path == "-" {
		text, err := readText(a.stdin, "standard input", maxArgumentText)
		return string(text), err
	}
	text, err := readTextFile(userpath.Unquote(path), maxArgumentText)
	return string(text), err
}

// addTyped reads text as the type that the tool declares. What does not fit stays
// a string, for the tool to refuse by name. A list grows each time it is named.
func (a callArguments) addTyped(name, text string) error {
	accepts := a.declared.Accepts(name)
	isJSONList := strings.HasPrefix(strings.TrimSpace(text), "[") && json.Valid([]byte(text))
	if accepts.Items == nil || isJSONList {
		if _, repeated := a.members[name]; repeated {
			return fmt.Errorf("argument %s: given twice", name)
		}
		a.members[name] = typed(text, accepts)
		return nil
	}
	var items []json.RawMessage
	_ = json.Unmarshal(a.members[name], &items) // there are none at first
	parts := []string{text}
	// Choices and ids hold no comma, but a path may.
	if len(accepts.Items.Enum) > 0 || slices.Contains(accepts.Items.Types, "integer") {
		parts = strings.Split(text, ",")
	}
	for _, part := range parts {
		items = append(items, typed(part, *accepts.Items))
	}
	list, err := json.Marshal(items)
	a.members[name] = list
	return err
}

func (a callArguments) addMember(name, member string, value json.RawMessage) error {
	object := map[string]json.RawMessage{}
	if earlier, ok := a.members[name]; ok && (json.Unmarshal(earlier, &object) != nil || object == nil) {
		return fmt.Errorf("argument %s: given twice", name)
	}
	object[member] = value
	text, err := json.Marshal(object)
	a.members[name] = text
	return err
}

func typed(text string, accepts tool.Values) json.RawMessage {
	if len(accepts.Types) == 0 || accepts.Types[0] == "string" {
		return quote(text)
	}
	literal := strings.TrimSpace(text)
	if accepts.Types[0] == "boolean" {
		literal = strings.ToLower(literal)
	}
	if !json.Valid([]byte(literal)) {
		return quote(text)
	}
	return json.RawMessage(literal)
}

func quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // any string encodes
	return quoted
}

func readTextFile(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readText(file, path, limit)
}

// readText reads UTF-8, or the UTF-16 that Windows PowerShell writes.
func readText(source io.Reader, name string, limit int) ([]byte, error) {
	decoded := transform.NewReader(source, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, int64(limit)+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", name, err)
	case len(text) > limit:
		return nil, fmt.Errorf("%s is too large: the limit is %d bytes", name, limit)
	case !utf8.Valid(text):
		return nil, fmt.Errorf("%s is not UTF-8; save it as UTF-8", name)
	}
	return text, nil
}
