package dotnet

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The order of what comes before the digits and letters, and that of accents.
const (
	symbolOrder = " \u00a0\t\n\v\f\r!\"#$%&()*,./:;?@[\\]^_`{|}~+<=>¢£¤¥§©®°€"
	accentOrder = "\u0301\u0300\u0307\u0302\u0308\u030c\u0306\u0304\u0303\u030a\u0328\u0327\u030b\u0338"
)

// expansions are letters that sort as others do.
var expansions = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o\u0338", "ł", "l\u0338")

// SortKey returns a key whose byte order is that of .NET's word sort with letter
// case ignored. Letters decide first, then accents, then hyphens and
// apostrophes, so "co-op" follows "coop" directly. A Unicode collator would put
// it before "coat".
func SortKey(text string) string {
	var letters, accents, hyphens []byte
	count := uint32(0)
	for _, r := range norm.NFD.String(expansions.Replace(strings.ToLower(text))) {
		switch {
		case r == '-' || r == '\'':
			hyphens = binary.BigEndian.AppendUint32(hyphens, count)
			hyphens = append(hyphens, byte(r))
		case unicode.Is(unicode.Mn, r):
			// The text whose first accent comes earlier sorts later.
			accents = binary.BigEndian.AppendUint32(accents, ^count)
			accents = appendWeight(accents, accentOrder, r)
		default:
			letters = appendWeight(letters, symbolOrder, r)
			count++
		}
	}
	return string(letters) + "\x00" + string(accents) + "\x00" + string(hyphens)
}

// appendWeight puts the characters of order first, and the rest in the order of their codes.
func appendWeight(key []byte, order string, r rune) []byte {
	if i := strings.IndexRune(order, r); i >= 0 {
		return append(key, 1, byte(i))
	}
	return utf8.AppendRune(append(key, 2), r)
}
