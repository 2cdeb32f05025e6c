// Package outline writes a bot out for a person, with its comments, queries and
// literals. Every secret that can be recognised is masked; [bot.Action.Summary]
// is the stricter view, which shows only what is known to be safe.
package outline

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/a360/internal/review"
	"example.com/rpa-mcp.git/shared/mask"
)

// Reader gives the text of one bot. It is not safe for concurrent use.
type Reader struct {
	bot *bot.Bot
	// known masks the plain-text secrets of the bot, wherever else they occur in
	// it. It is nil if there are none.
	known *mask.Masker
	// prose remembers the masked form of each text, since a bot repeats most of them.
	prose map[string]string
}

// Read finds the secrets of a bot. Those of its other versions are masked too.
func Read(b *bot.Bot, versions ...*bot.Bot) *Reader {
	var values []string
	for _, version := range append(versions, b) {
		for _, secret := range review.Secrets(version) {
			if len(secret.Value) >= mask.MinLength {
				values = append(values, secret.Value)
			}
		}
	}
	r := &Reader{bot: b, prose: make(map[string]string, 2*len(b.Lines))}
	if len(values) > 0 {
		r.known = mask.New(redact.Mask, values...)
	}
	return r
}

// RemoveSecrets masks a bot's plain-text secrets in the bot itself, so that nothing
// worked out from it can show one, or confirm a guess. It reports whether there were any.
func RemoveSecrets(b *bot.Bot) bool {
	known := Read(b).known
	if known == nil {
		return false
	}
	remove := func(_ string, v *bot.Value) {
		v.String = known.Mask(v.String)
		var expression strings.Builder
		bot.Split(v.Expression, func(part string, isRef bool) {
			if !isRef {
				part = known.Mask(part)
			}
			expression.WriteString(part)
		})
		v.Expression = expression.String()
	}
	for _, v := range b.Variables {
		v.Default.Walk(v.Name, remove)
	}
	for _, a := range slices.Concat(b.Triggers, b.Lines) {
		a.EachValue(remove)
	}
	return true
}

// PasswordLike lists the words of a text that could be passwords by their shape.
func PasswordLike(text string) []string {
	var words []string
	maskWords(text, func(w string) bool {
		if mask.LooksGenerated(w) {
			words = append(words, w)
		}
		return false
	})
	return words
}

// Summary is [bot.Action.Summary], less any secret of the bot that its prose or paths repeat.
func (r *Reader) Summary(a *bot.Action) string {
	if r.known == nil {
		return a.Summary()
	}
	return r.known.Mask(a.Summary())
}

// IsTyped reports whether an argument is text that the action types on the screen,
// where nothing tells a password from other text.
func IsTyped(a *bot.Action, argument string) bool {
	return argument == "stringToType" || (argument == "value" || argument == "valueCV") && a.Is("Recorder")
}

// Text is a value's literal or expression, masked. Name is the argument's, key's or
// variable's, and a is nil for a variable's default.
func (r *Reader) Text(a *bot.Action, name string, v *bot.Value) string {
	text := v.Path()
	switch {
	case text == "" || v.Variable != "":
		return text
	case v.Type == "FILE":
		return r.scrub(text)
	case v.Type == "CREDENTIAL" || isSecretName(name) || a != nil && meetsSecret(a, name):
		return onlyReferences(v)
	case a != nil && IsTyped(a, name):
		return maskWords(r.Prose(text), mask.LooksGenerated)
	}
	return r.Prose(text)
}

func isSecretName(name string) bool {
	return mask.MentionsSecret(name) && (mask.IsSecretName(name) || shortSecretName.MatchString(name))
}

// shortSecretName matches such names as sPass and userPin.
var shortSecretName = regexp.MustCompile(`(?:Pass|Pin|PIN|Pw|PW|Cred|Credential)\d*$`)

// meetsSecret reports whether an argument is stored in, or compared with, something
// that is named as a secret.
func meetsSecret(a *bot.Action, argument string) bool {
	switch argument {
	case "sourceString", "input", "stringVal", "newValue", "value", "variable", "find", "replaceWith", "listItem":
	default:
		return false
	}
	switch {
	case a.Is("If") || a.Is("Loop") || a.Is("String", "replace"):
		found := false
		a.EachValue(func(_ string, v *bot.Value) { found = found || refersToSecret(v) })
		return found
	case a.Is("Dictionary", "put") && isSecretName(a.Arg("key").Text()):
		return true
	}
	return refersToSecret(a.ReturnTo)
}

// refersToSecret reports a value such as $sPassword$ or $config{token}$.
func refersToSecret(v *bot.Value) bool {
	text := v.Text()
	return strings.HasSuffix(text, "$") && isSecretName(strings.TrimRight(text, `$}]"`))
}

var functionArguments = regexp.MustCompile(`(?s)\(.*\)`)

// onlyReferences masks all of a value but the variables in it.
func onlyReferences(v *bot.Value) string {
	if v.Expression == "" {
		return redact.Mask
	}
	var text strings.Builder
	bot.Split(v.Expression, func(part string, isRef bool) {
		if isRef {
			text.WriteString(functionArguments.ReplaceAllLiteralString(part, "("+redact.Mask+")"))
		} else {
			text.WriteString(redact.Mask)
		}
	})
	return text.String()
}

var (
	// statedSecret matches "the password is x", a command's "-password x" and SQL's "identified by x".
	statedSecret = regexp.MustCompile(`(?i)((?:passw(?:or)?d|pwd|passcode|secret|token|api[ _-]?key|\bpin)\s+(?:is|was|is now|->|-)\s+|(?:^|\s)(?:--?|/)(?:password|passwd|pwd|pass|pw|token|secret)[\s:]+|identified\s+by\s+)([^\s$]\S*)`)
	// secretElement matches the content of an XML element that is named as a secret.
	secretElement = regexp.MustCompile(`(?i)(<[\w:]*(?:password|pwd|secret|token|apikey)\b[^<>]*>)[^<$]+(</)`)
	address       = regexp.MustCompile(`(?i)\b[a-z][a-z\d+]*://[^\s"'<>]+`)
	// addressKey matches the query values that signed links carry.
	addressKey = regexp.MustCompile(`(?i)([?&#](?:code|\w*key|sig|signature|jwt|auth\w*|session\w*|ticket|pass|pw)=)[^&#$]+`)
	longRun    = regexp.MustCompile(`[A-Za-z\d]{20,}`)
)

// Prose masks text that an author typed.
func (r *Reader) Prose(text string) string {
	masked, known := r.prose[text]
	if !known {
		masked = r.maskProse(text)
		r.prose[text] = masked
	}
	return masked
}

func (r *Reader) maskProse(text string) string {
	text = r.scrub(text)
	if len(text) < mask.MinLength {
		return text
	}
	mentionsSecret := mask.MentionsSecret(text)
	if mentionsSecret || strings.Contains(text, "dentified") || strings.Contains(text, "DENTIFIED") {
		text = statedSecret.ReplaceAllStringFunc(text, maskStated)
		text = secretElement.ReplaceAllString(text, "${1}"+redact.Mask+"${2}")
	}
	// In a list of name=value pairs, the names have already said which is the secret.
	if mentionsSecret && !strings.Contains(text, "=") {
		return maskWords(text, mask.LooksGenerated)
	}
	return maskWords(text, looksLikePassword)
}

// maskStated keeps a sentence such as "the token is expired".
func maskStated(match string) string {
	parts := statedSecret.FindStringSubmatch(match)
	states := []string{"not", "no", "a", "an", "the", "in", "from", "stored", "expired", "invalid", "valid", "incorrect", "wrong", "empty", "missing", "required", "changed"}
	if parts == nil || slices.Contains(states, strings.ToLower(strings.TrimRight(parts[2], ".,!"))) {
		return match
	}
	return parts[1] + redact.Mask
}

// scrub masks the bot's known secrets, and those that their place gives away.
func (r *Reader) scrub(text string) string {
	if r.known != nil {
		text = r.known.Mask(text)
	}
	text = scrubAssigned(text)
	if !strings.Contains(text, "://") {
		return text
	}
	return address.ReplaceAllStringFunc(text, func(url string) string {
		url = addressKey.ReplaceAllString(url, "${1}"+redact.Mask)
		return longRun.ReplaceAllStringFunc(url, func(run string) string {
			if mask.LooksGenerated(run) {
				return redact.Mask // a webhook's key
			}
			return run
		})
	})
}

// scrubAssigned is [redact.Message], but keeps the variable in "Pwd=$sPassword$".
func scrubAssigned(text string) string {
	isLiteral := func(match mask.Match) bool {
		literal := false
		bot.Split(text[match.Start:match.End], func(_ string, isRef bool) { literal = literal || !isRef })
		return literal
	}
	if slices.ContainsFunc(mask.Find(text), isLiteral) {
		return redact.Message(text)
	}
	return text
}

// word runs through a path, a file name or an address, so that maskWords can skip those.
var word = regexp.MustCompile(`[^\s"'(),;=<>\[\]{}]+`)

func maskWords(text string, isSecret func(word string) bool) string {
	const shortestSecret = 6
	if len(text) < shortestSecret || !strings.ContainsAny(text, "0123456789") {
		return text
	}
	return word.ReplaceAllStringFunc(text, func(w string) string {
		core := strings.TrimRight(w, ".:")
		isReference := strings.Count(core, "$") > 1 || strings.HasPrefix(core, "$")
		if isReference || strings.ContainsAny(core, `./\`) || !isSecret(core) {
			return w
		}
		return redact.Mask + w[len(core):]
	})
}

// looksLikePassword reports a word made to a password policy, such as Summer2024!
// or Tr0ub4dor, or a long key. Report2024 and Sheet1 are neither.
func looksLikePassword(word string) bool {
	const shortest, shortestKey = 8, 24
	if len(word) < shortest || !mask.LooksGenerated(word) {
		return false
	}
	mixedCase := strings.ContainsFunc(word, unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
	digitsInside := 0
	for i := 1; i < len(word); i++ {
		if unicode.IsDigit(rune(word[i-1])) && word[i] >= 'a' && word[i] <= 'z' {
			digitsInside++
		}
	}
	isKey := len(word) >= shortestKey && !strings.ContainsAny(word, "_-") && digitsInside > 0
	return isKey || strings.ContainsAny(word, "!@#$%^&*") || mixedCase && digitsInside > 0
}
