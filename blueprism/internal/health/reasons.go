package health

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxCompared bounds the part of a message that decides its group.
const maxCompared = 1000

var (
	// token matches a quotation, a Windows path, or a word.
	token = regexp.MustCompile(`\B'[^'\n]*'\B|\B"[^"\n]*"\B|\[[^\]\n]*\]|(?:\b[A-Za-z]:\\|\\\\)(?:[^\n'"]*\\)?\S*|\S+`)
	// namedPart matches a part of the robot with its name, such as "page 'Sign In'". A
	// name with several digits is rather that of a case.
	namedPart = regexp.MustCompile(`(?i)^(?:stage|page|element|action|object|process|queue|credential|column|field):? ['"\[]\D*\d?\D*$`)
	// numberedFault matches a word and a number that tell one fault from another.
	numberedFault = regexp.MustCompile(`(?i)^(?:step \d\d?|\W*(?:http|status|code|error):? [45]\d\d)\W*$`)
	// errorCode matches such as "(404)", "0x800A03EC" and "ORA-12541".
	errorCode = regexp.MustCompile(`^\W*(?:\([45]\d\d\)|0x[0-9A-Fa-f]{8}|(?:ORA|SQL|TNS)-?\d{4,5}\w?)\W*$`)
	guid      = regexp.MustCompile(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// datePart matches the words of a date, such as "Mon", "March" and "PM".
	datePart = regexp.MustCompile(`^(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?|Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?|[AP]M)\W*$`)
	digits   = regexp.MustCompile(`\d+`)
)

// wording is a message without the parts that change from one case to the next.
type wording struct {
	// frame has a blank for each number, id, date and name.
	frame string
	// names are the quotations, paths and capitalised words that frame leaves out.
	names string
}

func wordingOf(message string) wording {
	var frame, names []string
	blank := func() {
		if len(frame) == 0 || frame[len(frame)-1] != "_" {
			frame = append(frame, "_")
		}
	}
	previous := ""
	for _, word := range token.FindAllString(guid.ReplaceAllLiteralString(message[:min(len(message), maxCompared)], "0"), -1) {
		first, _ := utf8.DecodeRuneInString(word)
		quoted := strings.ContainsRune(`'"[`, first)
		opensSentence := previous == "" || strings.HasSuffix(previous, ".")
		pair := previous + " " + word
		switch {
		case errorCode.MatchString(word), namedPart.MatchString(pair), numberedFault.MatchString(pair):
			frame = append(frame, word)
		case !quoted && (strings.ContainsAny(word, "0123456789@") || datePart.MatchString(word)):
			blank()
		case quoted, strings.Contains(word, `\`), unicode.IsUpper(first) && !opensSentence:
			blank()
			names = append(names, digits.ReplaceAllLiteralString(word, "0"))
		default:
			frame = append(frame, strings.ToLower(word))
		}
		previous = word
	}
	return wording{frame: strings.Join(frame, " "), names: strings.Join(names, " ")}
}

// GroupByReason groups failures that share a place and, apart from the details of
// each case, a message. The largest group comes first, and each keeps the order
// of failures.
func GroupByReason[T any](failures []T, describe func(T) (place, message string)) [][]T {
	type key struct{ place, frame string }
	var keys []key
	members := map[key][]T{}
	names := map[key][]string{}
	wordings := map[string]wording{}
	for _, failure := range failures {
		place, message := describe(failure)
		w, known := wordings[message]
		if !known {
			w = wordingOf(message)
			wordings[message] = w
		}
		k := key{place: place, frame: w.frame}
		if members[k] == nil {
			keys = append(keys, k)
		}
		members[k] = append(members[k], failure)
		names[k] = append(names[k], w.names)
	}
	var groups [][]T
	for _, k := range keys {
		groups = append(groups, splitByName(members[k], names[k])...)
	}
	slices.SortStableFunc(groups, func(a, b []T) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

// splitByName decides whether the names in one frame are causes or cases. A few
// that recur, such as two windows' titles, are causes. Many, or a few that hardly
// recur, are the names of customers or files.
func splitByName[T any](failures []T, names []string) [][]T {
	const mostCauses, often = 3, 4
	var distinct []string
	var groups [][]T
	for i, failure := range failures {
		at := slices.Index(distinct, names[i])
		if at < 0 {
			if len(distinct) == mostCauses {
				return [][]T{failures}
			}
			at = len(distinct)
			distinct = append(distinct, names[i])
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], failure)
	}
	someOccurOnce := slices.ContainsFunc(groups, func(group []T) bool { return len(group) == 1 })
	someRecurOften := slices.ContainsFunc(groups, func(group []T) bool { return len(group) >= often })
	if someOccurOnce && !someRecurOften {
		return [][]T{failures}
	}
	return groups
}
