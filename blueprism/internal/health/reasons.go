package health

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxCompared bounds the part of a message that decides its group.
	maxCompared = 1000
	// mostCauses is how many names in one frame can be causes. More are cases.
	mostCauses = 3
	// often is how many times a name must occur to be surely a cause.
	often = 4
	// shortestFrame is the least number of words among which one can be taken for a name.
	shortestFrame = 4
	blankWord     = "_"
)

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
	// location matches a word that is an address, a path or a file's name.
	location = regexp.MustCompile(`\\|/.*/|\w\.(?i:xls[xmb]?|csv|pdf|txt|xml|json|docx?|zip|msg)\b`)
	// heading matches an opening with every word capitalised, such as "Account Locked".
	heading = regexp.MustCompile(`^\p{Lu}\pL*(?: \p{Lu}\pL*)*(?:[:.!]| - |$)`)
	digits  = regexp.MustCompile(`\d+`)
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
		if len(frame) == 0 || frame[len(frame)-1] != blankWord {
			frame = append(frame, blankWord)
		}
	}
	message = guid.ReplaceAllLiteralString(message[:min(len(message), maxCompared)], "0")
	headingWords := len(strings.Fields(heading.FindString(message)))
	previous := ""
	for i, word := range token.FindAllString(message, -1) {
		first, _ := utf8.DecodeRuneInString(word)
		quoted := strings.ContainsRune(`'"[`, first)
		expectsCapital := i == 0 || i < headingWords || strings.HasSuffix(previous, ".")
		pair := previous + " " + word
		switch {
		case errorCode.MatchString(word), namedPart.MatchString(pair), numberedFault.MatchString(pair):
			frame = append(frame, word)
		case !quoted && (strings.ContainsAny(word, "0123456789@") || datePart.MatchString(word)):
			blank()
		case quoted, location.MatchString(word), unicode.IsUpper(first) && !expectsCapital:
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
	frames := make([]placedFrame, len(failures))
	failureNames := make([]string, len(failures))
	wordings := map[string]wording{}
	for i, failure := range failures {
		place, message := describe(failure)
		w, known := wordings[message]
		if !known {
			w = wordingOf(message)
			wordings[message] = w
		}
		frames[i] = placedFrame{place: place, frame: w.frame}
		failureNames[i] = w.names
	}
	general := generalise(frames)
	var keys []placedFrame
	members := map[placedFrame][]T{}
	names := map[placedFrame][]string{}
	for i, failure := range failures {
		k := cmp.Or(general[frames[i]], frames[i])
		if members[k] == nil {
			keys = append(keys, k)
		}
		members[k] = append(members[k], failure)
		names[k] = append(names[k], frames[i].frame+" "+failureNames[i])
	}
	var groups [][]T
	for _, k := range keys {
		groups = append(groups, splitByName(members[k], names[k])...)
	}
	slices.SortStableFunc(groups, func(a, b []T) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

// placedFrame is a message's frame, with the place at which it was thrown.
type placedFrame struct{ place, frame string }

// withOneBlank lists the frames that have a blank in place of one word.
func (f placedFrame) withOneBlank() []placedFrame {
	const longestFrame = 40
	words := strings.Fields(f.frame)
	if len(words) < shortestFrame || len(words) > longestFrame {
		return nil
	}
	blanked := make([]placedFrame, len(words))
	for i, word := range words {
		words[i] = blankWord
		blanked[i] = placedFrame{place: f.place, frame: strings.Join(words, " ")}
		words[i] = word
	}
	return blanked
}

// generalise finds the names that look like any other word, such as a user's.
// Where many rare frames differ in one word, it maps each to the frame without it.
func generalise(frames []placedFrame) map[placedFrame]placedFrame {
	counts := map[placedFrame]int{}
	for _, f := range frames {
		counts[f]++
	}
	maps.DeleteFunc(counts, func(_ placedFrame, count int) bool { return count >= often })
	variants := map[placedFrame]int{}
	for f := range counts {
		for _, blanked := range f.withOneBlank() {
			variants[blanked]++
		}
	}
	general := map[placedFrame]placedFrame{}
	for f := range counts {
		for _, blanked := range f.withOneBlank() {
			if variants[blanked] > max(mostCauses, variants[general[f]]) {
				general[f] = blanked
			}
		}
	}
	return general
}

// countVariants counts the messages that differ in more than numbers, ids and dates.
func countVariants[T any](group []T, message func(T) string) int {
	seen := map[wording]bool{}
	for _, same := range groupBy(group, message) {
		seen[wordingOf(message(same[0]))] = true
	}
	return len(seen)
}

// splitByName decides whether the names in one frame are causes or cases. A few
// that recur, such as two windows' titles, are causes. Many, or a few that hardly
// recur, are the names of customers or files.
func splitByName[T any](failures []T, names []string) [][]T {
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
