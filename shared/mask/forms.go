package mask

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
)

// A form is one shape in which a secret can appear. Encoders disagree on which
// characters they escape, so its pattern accepts each character in any spelling.
type form struct {
	// anchor is a run that no encoder changes. Looking for it first spares
	// nearly every text the pattern.
	anchor  string
	pattern func() *regexp.Regexp
}

func formsOf(secret string) []form {
	// Pages drop the space around a text when they show it.
	forms := []form{newForm(strings.TrimSpace(secret), spellings, "")}
	if len(secret) < MinLength {
		// Its base64 is a letter or two, which any text holds.
		return forms
	}
	for _, core := range base64Cores(secret) {
		// The character after the core still holds some bits of the secret.
		forms = append(forms, newForm(core, base64Spellings, `(?:[A-Za-z0-9+/_-]{0,2}(?:=|%3[Dd])+)?`))
	}
	return forms
}

func newForm(text string, spell func(rune) []string, suffix string) form {
	var anchor string
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isPlain(r) }) {
		if len(run) > len(anchor) {
			anchor = run
		}
	}
	return form{anchor: anchor, pattern: sync.OnceValue(func() *regexp.Regexp {
		var pattern strings.Builder
		for _, r := range text {
			if isPlain(r) {
				pattern.WriteRune(r)
			} else {
				pattern.WriteString("(?:" + strings.Join(spell(r), "|") + ")")
			}
		}
		compiled := regexp.MustCompile(pattern.String() + suffix)
		compiled.Longest()
		return compiled
	})}
}

func isPlain(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// These start an escape, which may itself have been escaped again.
const (
	backslash = `(?:\\|%5[Cc])+`
	percent   = `%(?:25)*`
	ampersand = `(?:&|\\+u0026|%26)(?:amp;)*`
)

// spellings returns patterns for the ways in which r is written in URLs, HTML,
// XML, CSV and the string literals of JSON, JavaScript and Go.
func spellings(r rune) []string {
	var inURL, inJSON string
	for _, b := range []byte(string(r)) {
		inURL += fmt.Sprintf("%s(?i:%02x)", percent, b)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		inJSON += fmt.Sprintf("(?:%s|%%)u(?i:%04x)", backslash, unit)
	}
	all := []string{
		regexp.QuoteMeta(string(r)), inURL, inJSON,
		fmt.Sprintf("(?:%sx|%s)(?i:%02x)", backslash, percent, r),
		fmt.Sprintf("%s#(?:0*%d|(?i:x0*%x));", ampersand, r, r),
	}
	if r > unicode.MaxASCII || strings.ContainsRune(`&<>"'`, r) {
		all = append(all, ampersand+`[A-Za-z][A-Za-z0-9]{1,7};`)
	}
	if strings.ContainsRune(`"'\/`, r) {
		all = append(all, backslash+"(?:"+regexp.QuoteMeta(string(r))+"|"+inURL+")")
	}
	if r == '"' || r == '\'' {
		// CSV, SQL and Blue Prism's expressions double a quote.
		all = append(all, string(r)+string(r))
	}
	if r > unicode.MaxASCII {
		// A narrower code page loses the character.
		all = append(all, `[?\x{FFFD}]`)
	}
	if unicode.IsSpace(r) {
		// A page shows a run of white space as one space, or none.
		all = append(all, `\s*`, `\+`, percent+"2[Bb]", backslash+"[tnr]")
	}
	return all
}

func base64Spellings(r rune) []string {
	if r == '+' {
		return append(spellings(r), "-")
	}
	return append(spellings(r), "_")
}

// base64Cores returns the characters that base64 makes of the secret alone,
// for each of the three offsets that it can have in a longer text.
func base64Cores(secret string) (cores []string) {
	quoted := strconv.Quote(secret)
	quoted = quoted[1 : len(quoted)-1]
	query := url.QueryEscape(secret)
	payloads := []string{
		secret, latin1(secret), query, componentEscapes.Replace(query),
		quoted, latin1(quoted), asciiJSON(quoted), markupEscapes.Replace(quoted),
	}
	slices.Sort(payloads)
	for _, payload := range slices.Compact(payloads) {
		for offset := range 3 {
			shifted := append(make([]byte, offset), payload...)
			first, end := (offset*8+5)/6, len(shifted)*8/6
			cores = append(cores, base64.RawStdEncoding.EncodeToString(shifted)[first:end])
		}
	}
	return cores
}

var (
	// componentEscapes turns a query value into what encodeURIComponent gives.
	componentEscapes = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
	// markupEscapes are those that Go and Rails add to JSON.
	markupEscapes = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`)
)

// asciiJSON escapes what is not ASCII, as Python's JSON does.
func asciiJSON(quoted string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(quoted)) {
		if unit > unicode.MaxASCII {
			out = fmt.Appendf(out, `\u%04x`, unit)
		} else {
			out = append(out, byte(unit))
		}
	}
	return string(out)
}

// latin1 returns the bytes that JavaScript's btoa encodes, or text itself if
// btoa would refuse it.
func latin1(text string) string {
	var bytes []byte
	for _, r := range text {
		if r > unicode.MaxLatin1 {
			return text
		}
		bytes = append(bytes, byte(r))
	}
	return string(bytes)
}
