package review

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/shared/mask"
)

// minSecret is the least length at which text is taken for a secret.
const minSecret = 4

// Secret is a plain-text secret in a bot. Value must never be shown.
type Secret struct {
	Line         int
	Where, Value string
	// Doubtful marks text that is worth masking, but is more likely no secret.
	Doubtful bool
}

// aboutSecret matches a name for something around a secret, such as its label,
// its file, or the choice of how it is given.
var aboutSecret = regexp.MustCompile(`(?i)type|option|mode|path|file|folder|(?:^|[^c])(?:ur[il]|count)|name|label|field|locker|xpath|message|msg|status|expir|length|endpoint`)

var (
	// besideSecret matches a name that most often holds a word about a secret, such as its column.
	besideSecret = regexp.MustCompile(`(?i)column|attribute|delimiter|separator|error|prompt|title|subject|pattern|regex|selector|result|fail|credential_?(?:key|id)`)
	// placeholder matches text that stands in for a secret.
	placeholder = regexp.MustCompile(`(?i)^(?:[*xX•._ -]+|<[^>]*>|\{\{.*\}\}|null|none|empty|n/?a|true|false|yes|no|pass|fail|tbd|todo|bearer ?|basic ?|.)$`)
)

func newSecret(line int, where, name, value string) Secret {
	beside := besideSecret.MatchString(name) && !mask.IsSecretName(name)
	return Secret{Line: line, Where: where, Value: value, Doubtful: beside || placeholder.MatchString(value)}
}

func holdsSecret(name string) bool {
	// The recorder names its verb after the control, as in passwordtextAction.
	return mask.MentionsSecret(name) && !aboutSecret.MatchString(name) && !strings.HasSuffix(name, "Action")
}

// Secrets finds plain-text secrets, in disabled actions too.
func Secrets(b *bot.Bot) (found []Secret) {
	for _, v := range b.Variables {
		v.Default.Walk(v.Name, func(name string, value *bot.Value) {
			for _, secret := range secretsIn(value, v.Type == "CREDENTIAL" || holdsSecret(name)) {
				found = append(found, newSecret(0, "default of "+v.Name, name, secret))
			}
		})
	}
	for _, a := range b.Lines {
		intoSecret := a.Is("String", "assign") && (slices.ContainsFunc(a.Sets(), holdsSecret) || looksLikePassword(a.Arg("sourceString"))) || a.Is("Credential")
		keyed := a.Is("Dictionary", "put") && holdsSecret(a.Arg("key").Text())
		typed := a.Is("Recorder") && isPasswordField(a.Arg("uiObject"))
		a.EachValue(func(name string, value *bot.Value) {
			entered := a.Is("Recorder") && (name == "value" || name == "valueCV")
			whole := holdsSecret(name) || intoSecret && (name == "sourceString" || name == "stringVar") ||
				keyed && name == "stringVal" || typed && entered ||
				(name == "stringToType" || entered) && looksComplex(value.String)
			// The name that made the whole value a secret may also cast doubt on it.
			holder := ""
			switch {
			case whole && keyed:
				holder = a.Arg("key").Text()
			case whole:
				holder = strings.Join(append([]string{name}, a.Sets()...), " ")
			}
			for _, secret := range secretsIn(value, whole) {
				found = append(found, newSecret(a.Line, name+" of "+a.Name(), holder, secret))
			}
		})
	}
	return found
}

// MaskSecrets takes the bot's plain-text secrets out of text.
func MaskSecrets(b *bot.Bot, text string) string {
	if text == "" {
		return ""
	}
	masker := mask.New(redact.Mask)
	for _, secret := range Secrets(b) {
		masker.Add(secret.Value)
	}
	return masker.Mask(text)
}

// looksLikePassword reports a single word such as "MyPassword1".
func looksLikePassword(v *bot.Value) bool {
	return v != nil && len(v.String) < 64 && !strings.ContainsAny(v.String, ` ./\=:`) && strings.ContainsAny(v.String, "0123456789") && holdsSecret(v.String)
}

// pressedKey matches a key in typed text, such as [ENTER], or a shortcut such as [CTRL DOWN]a[CTRL UP].
var pressedKey = regexp.MustCompile(`\[(?:CTRL|ALT) DOWN\]\w\[(?:CTRL|ALT) UP\]|\[[A-Z][A-Z\d -]*\]|(?i:\[(?:enter|tab)\])`)

// looksComplex reports typed text that is one word made to a password policy.
func looksComplex(text string) bool {
	text = pressedKey.ReplaceAllString(text, "")
	return len(text) >= 8 && len(text) < 64 && !strings.ContainsAny(text, ` ./\=:`) && strings.ContainsAny(text, "!@#$%^&*") &&
		strings.ContainsFunc(text, unicode.IsDigit) && strings.ContainsFunc(text, unicode.IsUpper) && strings.ContainsFunc(text, unicode.IsLower)
}

func isPasswordField(object *bot.Value) (is bool) {
	object.Walk("", func(_ string, v *bot.Value) {
		// The page's address and markup speak of the other fields too.
		namesField := len(v.String) < 200 && !strings.Contains(v.String, "://") && !strings.Contains(v.String, "<")
		is = is || namesField && mask.MentionsSecret(v.String) || v.Object != nil && strings.Contains(v.Object.Control, "PASSWORD")
	})
	return is
}

// secretsIn returns the literal when the whole of it is a secret, and otherwise
// what it assigns to secret names, as a connection string does.
func secretsIn(v *bot.Value, whole bool) (secrets []string) {
	if whole && v.Expression == "" && v.Type != "FILE" {
		text := pressedKey.ReplaceAllString(v.String, "")
		if strings.TrimSpace(text) == "" || v.Credential != nil && v.Credential.Name != "" {
			return nil
		}
		return []string{text}
	}
	literal := v.String
	if v.Expression != "" {
		var b strings.Builder
		bot.Split(v.Expression, func(part string, isRef bool) {
			if isRef {
				part = "\x00"
			}
			b.WriteString(part)
		})
		literal = b.String()
	}
	secrets = slices.DeleteFunc(mask.Secrets(literal), func(value string) bool {
		return len(value) < minSecret || strings.ContainsAny(value, "\x00<(")
	})
	return slices.Compact(secrets)
}
