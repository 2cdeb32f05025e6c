package playbook

import (
	"encoding/json"
	"slices"
	"strings"
)

const (
	commonFields  = "action description seconds wait_after "
	elementFields = "target selector role name within within_words under frame "
	typedFields   = "text value totp account"
)

// fieldsOf names the fields that an action reads.
func fieldsOf(action string) []string {
	var own string
	switch action {
	case "navigate":
		own = "url"
	case "click", "double_click", "right_click":
		own = elementFields + "x y"
	case "hover":
		own = elementFields
	case "drag":
		own = elementFields + "to"
	case "fill", "type":
		own = elementFields + typedFields
	case "select_option":
		own = elementFields + "value values"
	case "attach_file":
		own = elementFields + "path"
	case "press_key":
		own = elementFields + "key"
	case "scroll":
		own = "direction"
	case "wait_for":
		own = elementFields + "text value url gone"
	case "handle_dialog":
		own = "accept text value"
	case "select_tab", "close_tab":
		own = "tab"
	case "fail":
		own = "error"
	case "screenshot":
		own = elementFields + "full_page"
	case "snapshot":
		own = "query"
	case "run_js":
		own = "script"
	case "assert_js":
		own = "script expect error"
	case "fill_login":
		own = "url vault_item account username_selector password_selector password_mode skip_username submit skip_at"
	case "detect_variant":
		own = "variants fallback_error"
	case "when_variant":
		own = "name steps"
	}
	return strings.Fields(commonFields + own)
}

// splitFields parts the members of a step into those that its action reads, and
// the rest. The original project ignores the rest, so its files may hold
// anything there, also under a name that another action has a use for.
func splitFields(action string, step json.RawMessage) (read, ignored map[string]json.RawMessage) {
	_ = json.Unmarshal(step, &read) // anything but an object has no members
	ignored = map[string]json.RawMessage{}
	if hasPlaceholder(action) {
		return read, ignored
	}
	fields := fieldsOf(action)
	for key, value := range read {
		if !slices.Contains(fields, strings.ToLower(key)) {
			ignored[key] = value
			delete(read, key)
		}
	}
	return read, ignored
}
