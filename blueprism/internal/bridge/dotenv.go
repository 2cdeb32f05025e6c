package bridge

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	assignment   = regexp.MustCompile(`^(?:export\s+)?(\w+)\s*=(.*)$`)
	quotedValue  = regexp.MustCompile(`^\s*(?:"(.*?)"|'(.*?)')\s*(?:\s#.*)?$`)
	valueComment = regexp.MustCompile(`\s#.*$`)
)

// readDotEnv reads this server's variables from NAME=value lines. Values are
// literal: the dotenv libraries expand $ and backslashes, which would corrupt
// passwords and Windows paths. Other programs' lines are left alone.
func readDotEnv(path string) (map[string]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	values := map[string]string{}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line = strings.TrimSpace(line)
		if !isOwnVariable(strings.TrimSpace(strings.TrimPrefix(line, "export "))) {
			continue
		}
		match := assignment.FindStringSubmatch(line)
		if match == nil {
			// The line itself may hold a secret, so it is not quoted.
			return nil, fmt.Errorf("%s, line %d: want NAME=value", path, i+1)
		}
		value := literal(match[2])
		if strings.Contains(value, "\uFFFD") {
			return nil, fmt.Errorf("%s, line %d: the value is not UTF-8; save the file as UTF-8", path, i+1)
		}
		values[strings.ToUpper(match[1])] = value
	}
	return values, nil
}

func isOwnVariable(line string) bool {
	line = strings.ToUpper(line)
	return strings.HasPrefix(line, "BP_") || strings.HasPrefix(line, "BPDEV_") || strings.HasPrefix(line, "CHROME_PATH")
}

func literal(value string) string {
	if match := quotedValue.FindStringSubmatch(value); match != nil {
		return match[1] + match[2]
	}
	return strings.TrimSpace(valueComment.ReplaceAllString(value, ""))
}
