// Package redact takes secrets out of text from bots, runs and web pages.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mask stands for text that was left out.
const Mask = "…"

const secretWords = `passw(?:or)?d|passphrase|passcode|pwd|secret|token|api[ _-]?key|access[ _-]?key|private[ _-]?key|authorization|cookie|` +
	`contrase[ñn]a|senha|kennwort|passwort|mot de passe|パスワード|비밀번호|密码`

var (
	secretName = regexp.MustCompile(`(?i:` + secretWords + `|credential)|(?:Pass|Pin|PIN|Pw|PW|Clave|(?:^|[^A-Za-z])(?i:pass|pin|pw|clave))(?:$|[^a-z])`)
	assignment = regexp.MustCompile(`(?i)((?:` + secretWords + `)\w*["']?\s*[=:：]\s*(?:(?:bearer|basic)\s+)?)("[^"]*"|'[^']*'|\{[^}]*\}|[^\s;&,"']+)`)
	bearer     = regexp.MustCompile(`(?i)(bearer\s+)[\w.~+/=-]{8,}|eyJ[\w-]+\.[\w-]+\.[\w-]*`)
	// login is a password in a URL, or in Oracle's user/password@host.
	login = regexp.MustCompile(`(://[^/\s:]*:|(?i:jdbc:oracle:\w+:[^/\s@]+/))([^/\s]+)@`)
	word  = regexp.MustCompile(`[^\s/\\]+`)
)

// IsSecretName reports whether a name, such as a variable's, suggests a secret.
func IsSecretName(name string) bool { return hasStem(name) && secretName.MatchString(name) }

// hasStem is a quick test for a piece of any secret word. It spares most text
// the patterns, which cost more than parsing a bot does.
func hasStem(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"pass", "pw", "pin", "key", "secret", "token", "authoriz", "cookie", "credential", "contrase", "senha", "clave", "kennwort", "パスワード", "비밀번호", "密码"},
		func(stem string) bool { return strings.Contains(text, stem) })
}

// Assigned returns the values that text gives to secret names, as in "Pwd=x;".
func Assigned(text string) (values []string) {
	if strings.ContainsAny(text, "=:：") && hasStem(text) {
		for _, match := range assignment.FindAllStringSubmatch(text, -1) {
			values = append(values, strings.Trim(match[2], `"'`))
		}
	}
	return values
}

// Embedded returns the passwords of logins inside addresses, and bearer tokens.
func Embedded(text string) (values []string) {
	if strings.Contains(text, "@") {
		for _, match := range login.FindAllStringSubmatch(text, -1) {
			values = append(values, match[2])
		}
	}
	if mayHoldToken(text) {
		for _, match := range bearer.FindAllStringSubmatch(text, -1) {
			if token := match[0][len(match[1]):]; looksGenerated(token) {
				values = append(values, token)
			}
		}
	}
	return values
}

func mayHoldToken(text string) bool {
	return strings.Contains(text, "eyJ") || strings.Contains(strings.ToLower(text), "bearer")
}

// Message masks what is plainly a secret and keeps the rest: the values of
// secret names, tokens, and logins inside URLs.
func Message(text string) string {
	if hasStem(text) {
		text = assignment.ReplaceAllString(text, "${1}"+Mask)
	}
	if mayHoldToken(text) {
		text = bearer.ReplaceAllString(text, "${1}"+Mask)
	}
	if strings.Contains(text, "@") {
		text = login.ReplaceAllString(text, "${1}"+Mask+"@")
	}
	return text
}

// Prose is for text that an author typed. Beyond [Message], it drops a text
// that mentions a secret, and each word that looks generated.
func Prose(text string) string {
	if IsSecretName(text) {
		return Mask
	}
	return word.ReplaceAllStringFunc(Message(text), func(w string) string {
		if looksGenerated(strings.TrimRight(w, ".,;:")) {
			return Mask
		}
		return w
	})
}

func looksGenerated(word string) bool {
	return len(word) >= 6 && strings.ContainsFunc(word, unicode.IsDigit) &&
		strings.ContainsFunc(word, func(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) })
}
