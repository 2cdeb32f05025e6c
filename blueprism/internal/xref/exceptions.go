package xref

import (
	"regexp"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// ExceptionUse is a type of exception that a stage throws or tests for.
type ExceptionUse struct {
	Type   string
	Tested bool
	// AnyCase says that the test goes through Lower or Upper.
	AnyCase bool
}

// typeTest matches a comparison of ExceptionType(), or of an item named after
// it, with a literal. Its groups are what precedes the type, and the literal.
var typeTest = regexp.MustCompile(`(?i)((?:lower|upper)\s*\(\s*)?(?:ExceptionType\s*\(\s*\)|\[[^\]]*Exception ?Type\])[\s)]*(?:=|<>)\s*"([^"]+)"`)

// ExceptionTypes returns the types that a stage names.
func ExceptionTypes(stage *model.Stage) []ExceptionUse {
	if throw := stage.Throw; throw != nil {
		if throw.Rethrow || strings.TrimSpace(throw.Type) == "" {
			return nil
		}
		return []ExceptionUse{{Type: throw.Type}}
	}
	var uses []ExceptionUse
	for _, source := range stage.Expressions() {
		if !strings.Contains(source, "xception") {
			continue
		}
		for _, match := range typeTest.FindAllStringSubmatch(source, -1) {
			uses = append(uses, ExceptionUse{Type: match[2], Tested: true, AnyCase: match[1] != ""})
		}
	}
	return uses
}
