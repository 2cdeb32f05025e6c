package mask

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Match is a stretch of text that stands where a secret belongs.
type Match struct {
	Start, End int
	// Doubtful marks what may be prose ("Password: incorrect"), a placeholder
	// ("Password={0}") or code ("token = Fetch()").
	Doubtful bool
}

var (
	// assignment matches up to the value. Its groups are the rest of the name, the
	// quote that closes the name, the sign and the authorization scheme.
	assignment = regexp.MustCompile(`(?i)(?:` + secretWords + `|senha|cookie)(\w*)(\\?"{1,2}|')?\s*([=:：])\s*((?:bearer|basic)\s+)?`)
	// nextPair matches where a value ends in a query or a list.
	nextPair = regexp.MustCompile(`^[&,][\w.-]+[=:]`)
	// notLiteral matches a placeholder, a call, and the join of an expression.
	notLiteral = regexp.MustCompile(`^(?:[\[<{"']|\s*[&+](?:\s|\[|$)|\$\{|%\w+%$|%[sv]$|\{?\w*\}$|[\pL_.]+\(|[*…]+$|(?i:true|false|null|nothing|none)$)`)
	bearer     = regexp.MustCompile(`(?i)\bbearer\s+([\w.~+/=-]{8,})`)
	// login matches a password in a URL, or in Oracle's user/password@host.
	login = regexp.MustCompile(`(?:://[^/\s:"]*:|(?i:jdbc:oracle:\w+:|sqlplus\s+(?:-\w+\s+)*)[^/\s@]+/)([^/\s]+)@`)
	// wellKnown matches the keys of popular services, and JSON web tokens.
	wellKnown = regexp.MustCompile(`\b(?:sk-|AIza|AKIA|gh[pos]_|gsk_|xox[bp]-|eyJ)[\w.-]{16,}|eyJ[\w-]+\.[\w-]+\.[\w-]*`)
)

// Find recognises secrets that nobody has named: the values of secret names,
// bearer tokens, passwords in addresses, and the keys of well-known services.
// Matches are in no order, and may overlap.
func Find(text string) []Match {
	// Each pattern has a quick test before it, since most text holds no secret.
	var found []Match
	if strings.ContainsAny(text, "=:：") && hasStem(text) {
		found = assignedValues(text)
	}
	if strings.Contains(text, "earer") || strings.Contains(text, "EARER") {
		for _, at := range bearer.FindAllStringSubmatchIndex(text, -1) {
			token := text[at[2]:at[3]]
			found = append(found, Match{Start: at[2], End: at[3], Doubtful: len(token) < 16 && !LooksGenerated(token)})
		}
	}
	if strings.Contains(text, "@") && strings.Contains(text, "/") {
		for _, at := range login.FindAllStringSubmatchIndex(text, -1) {
			password := text[at[2]:at[3]]
			doubtful := notLiteral.MatchString(password) || strings.ContainsAny(password, `?"`)
			found = append(found, Match{Start: at[2], End: at[3], Doubtful: doubtful})
		}
	}
	if hasKeyPrefix(text) {
		for _, at := range wellKnown.FindAllStringIndex(text, -1) {
			found = append(found, Match{Start: at[0], End: at[1]})
		}
	}
	return found
}

// Secrets returns the text of what [Find] recognises beyond doubt.
func Secrets(text string) []string {
	var secrets []string
	for _, match := range Find(text) {
		if !match.Doubtful {
			secrets = append(secrets, text[match.Start:match.End])
		}
	}
	return secrets
}

// Scrub replaces what [Find] recognises beyond doubt. It suits source text, in
// which a reader needs the placeholders and the code.
func Scrub(text, placeholder string) string {
	var certain []Match
	for _, match := range Find(text) {
		if !match.Doubtful {
			certain = append(certain, match)
		}
	}
	return replace(text, certain, placeholder)
}

// ScrubAll is [Scrub] that also replaces what is doubtful.
func ScrubAll(text, placeholder string) string {
	return replace(text, Find(text), placeholder)
}

// LooksGenerated reports whether a word of six or more bytes mixes digits and Latin letters.
func LooksGenerated(word string) bool {
	isLatin := func(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }
	return len(word) >= 6 && strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, isLatin)
}

func assignedValues(text string) []Match {
	var found []Match
	// A name within another's value may have a secret of its own, as in
	// "token_url=/a?pwd=x". Looking at only a few keeps the cost linear.
	const mostNested = 8
	outerEnd, nested := 0, 0
	for _, at := range assignment.FindAllStringSubmatchIndex(text, -1) {
		if at[0] >= outerEnd {
			nested = 0
		}
		nested++
		if nested > mostNested {
			continue
		}
		group := func(n int) string {
			if at[2*n] < 0 {
				return ""
			}
			return text[at[2*n]:at[2*n+1]]
		}
		name, nameQuote, sign, scheme := text[at[0]:at[3]], group(2), group(3), group(4)
		opening, value := leadingValue(text[at[1]:], nameQuote)
		if value == "" {
			continue
		}
		match := Match{Start: at[1] + len(opening), End: at[1] + len(opening) + len(value)}
		if at[0] >= outerEnd {
			outerEnd = match.End
		}
		inJSON := nameQuote != "" && opening != ""
		unlikeProse := sign == "=" || inJSON || scheme != "" || len(value) > 3 && strings.ContainsAny(value, "0123456789!@#%*_")
		// Braces quote a password in ODBC, and name a placeholder elsewhere.
		braced := opening == "{" && !LooksGenerated(value) && !strings.ContainsAny(value, ";!@#$%")
		match.Doubtful = !IsSecretName(name) || !unlikeProse || braced || notLiteral.MatchString(value)
		found = append(found, match)
	}
	return found
}

// leadingValue returns the value that text starts with, and its opening quote.
// nameQuote closed the value's name, and so shows how the text escapes quotes.
func leadingValue(text, nameQuote string) (opening, value string) {
	const longestQuoted = 4096
	quotes := [][2]string{{`\"`, `\"`}, {`"`, `"`}, {`'`, `'`}, {`{`, `}`}}
	doubled := len(text) > 2 && isPlain(rune(text[2]))
	if nameQuote == `""` || doubled {
		quotes[1] = [2]string{`""`, `""`}
		quotes = append(quotes, [2]string{`"`, `"`})
	}
	for _, quote := range quotes {
		rest, quoted := strings.CutPrefix(text, quote[0])
		if !quoted {
			continue
		}
		if value, _, closed := strings.Cut(rest[:min(len(rest), longestQuoted)], quote[1]); closed {
			return quote[0], value
		}
		return quote[0], leadingWord(rest[:min(len(rest), longestQuoted)])
	}
	return "", leadingWord(text)
}

func leadingWord(text string) string {
	// A second "=" makes a comparison, and "&" an empty value in a query.
	if strings.HasPrefix(text, "=") || strings.HasPrefix(text, "&") {
		return ""
	}
	for i, r := range text {
		startsPair := (r == '&' || r == ',') && startsNextPair(text[i:])
		if startsPair || unicode.IsSpace(r) || strings.ContainsRune(`;"'`, r) {
			text = text[:i]
			break
		}
	}
	return strings.TrimRight(strings.TrimSuffix(text, "&amp"), `,\`)
}

func startsNextPair(text string) bool {
	const longestName = 64
	return nextPair.MatchString(text[:min(len(text), longestName)])
}

// hasKeyPrefix reports whether text holds a start of a match of wellKnown.
func hasKeyPrefix(text string) bool {
	const shortestKey = 19
	if len(text) < shortestKey {
		return false
	}
	for _, prefix := range [...]string{"sk-", "AIza", "AKIA", "ghp_", "gho_", "ghs_", "gsk_", "xox", "eyJ"} {
		if strings.Contains(text, prefix) {
			return true
		}
	}
	return false
}
