package mask

import (
	"regexp"
	"strings"
)

const (
	passwordWords = `pass(?:word|wd|phrase|code|wort)|pwd|contrase[ñn]a|kennwort|mot de passe|パスワード|비밀번호|密码`
	secretWords   = passwordWords + `|secret|token|authorization|(?:api|access|secret|private|subscription|account)[ _-]?key`
	// shortWords occur inside other words, such as "bypass", so they count only alone.
	shortWords = `pass|pw|pin|senha|clave`
)

var (
	secretEnding = regexp.MustCompile(`(?i)(?:` + secretWords + `|(?:^|[ _.-])(?:` + shortWords + `))(?:[ _-]?(?:value|text|field|box|input))?[ _-]?\d*\W*$`)
	// passwordMention does not match "secretary".
	passwordMention = regexp.MustCompile(`(?i:` + passwordWords + `)|(?i:secret)(?:$|[^a])`)
	secretMention   = regexp.MustCompile(`(?i:` + secretWords + `|senha|cookie|credential)|(?:Pass|Pin|PIN|Pw|PW|Clave|(?:^|[^A-Za-z])(?i:` + shortWords + `))(?:$|[^a-z])`)

	// stems holds a piece of each word that the patterns know.
	stems = []string{
		"pass", "pw", "pin", "key", "secret", "token", "authoriz", "cookie", "credential",
		"contrase", "senha", "clave", "kennwort", "パスワード", "비밀번호", "密码",
	}
)

// IsSecretName reports whether a name ends in a word for a secret. "DB Password"
// and "api_key_2" do; "Password XPath" and "Token URL" do not.
func IsSecretName(name string) bool {
	const longestEnding = 32
	ending := name[max(0, len(name)-longestEnding):]
	return hasStem(ending) && secretEnding.MatchString(ending)
}

// MentionsPassword reports whether text has "secret" or a word for a password anywhere in it.
func MentionsPassword(text string) bool {
	return hasStem(text) && passwordMention.MatchString(text)
}

// MentionsSecret reports whether text has a word for any kind of secret anywhere
// in it. It suits a caller that would rather hide too much than too little.
func MentionsSecret(text string) bool {
	return hasStem(text) && secretMention.MatchString(text)
}

// hasStem is a quick test that spares most text the patterns.
func hasStem(text string) bool {
	for i := range len(text) - 1 {
		for _, stem := range stemsByStart[text[i]] {
			if len(text)-i >= len(stem) && text[i+1]|' ' == stem[1]|' ' && strings.EqualFold(text[i:i+len(stem)], stem) {
				return true
			}
		}
	}
	return false
}

// stemsByStart holds the stems under their first byte, in both cases.
var stemsByStart = func() (table [256][]string) {
	for _, stem := range stems {
		table[stem[0]] = append(table[stem[0]], stem)
		if upper := strings.ToUpper(stem)[0]; upper != stem[0] {
			table[upper] = append(table[upper], stem)
		}
	}
	return table
}()
