// Package audit ranks the Control Room's recorded changes by how closely they
// relate to a run. Closeness is all that it knows: it never finds a cause.
package audit

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/shared/timespan"
)

// Suspect is a change made before a run ended.
type Suspect struct {
	controlroom.Event
	// Why says how the change relates to the run, and when it was made.
	Why  string
	rank rank
}

// rank orders suspects before their time does.
type rank int

const (
	theBot rank = iota
	subBot
	resource
	unrelated
	unsuccessful
	undated
)

// Ranking collects the changes around one run.
type Ranking struct {
	began, ended time.Time
	used         []thing
	suspects     []Suspect
	// Later counts the changes made after the run ended, which are never suspects.
	Later int
}

// NewRanking starts a ranking for a run that ended, or is still going, at a
// time. bots are those that it used, its own first; nil if they are unknown.
func NewRanking(run controlroom.Execution, ended time.Time, bots *bot.Set) *Ranking {
	return &Ranking{began: run.Began(), ended: ended, used: thingsUsed(run, bots)}
}

// Add considers one event.
func (r *Ranking) Add(e controlroom.Event) {
	if !IsChange(e) {
		return
	}
	if e.At.After(r.ended) {
		r.Later++
		return
	}
	s := Suspect{Event: e, rank: unrelated, Why: "names nothing that the run is known to use"}
	if at := slices.IndexFunc(r.used, func(t thing) bool { return t.namedBy(e) }); at >= 0 {
		s.rank, s.Why = r.used[at].rank, "names "+r.used[at].role
	}
	if strings.EqualFold(e.Status, "Unsuccessful") {
		s.rank, s.Why = unsuccessful, s.Why+", but the attempt was unsuccessful"
	}
	switch {
	case e.At.IsZero():
		s.rank, s.Why = undated, s.Why+"; its time is unreadable, so it is listed last"
	case e.At.After(r.began):
		s.Why += "; during the run"
	default:
		s.Why += "; " + timespan.Words(r.began.Sub(e.At.Time)) + " before the run"
	}
	r.suspects = append(r.suspects, s)
}

// Suspects returns the changes, the most closely related first and, among
// equals, the nearest to the run's end. Those without a readable time are apart.
func (r *Ranking) Suspects() (ranked, withoutTime []Suspect) {
	slices.SortStableFunc(r.suspects, func(a, b Suspect) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), b.At.Compare(a.At.Time))
	})
	dated, _ := slices.BinarySearchFunc(r.suspects, undated, func(s Suspect, r rank) int { return cmp.Compare(s.rank, r) })
	return r.suspects[:dated], r.suspects[dated:]
}

// IsChange judges an event by the words of its type, then of its description,
// as the vendor's list of types is incomplete. In doubt it is a change, since
// hiding one is the worse mistake.
func IsChange(e controlroom.Event) bool {
	const (
		changing = "CREAT UPDAT EDIT DELET UPLOAD IMPORT CHECKIN CHECKED CHECKOUT RENAM MOVE ADD REMOV DISABL ENABL CHANG MODIF INSTALL ASSIGN RESET ROLLBACK PUBLISH"
		passive  = "LOGIN LOGOUT LOGGED LOGON READ VIEW DOWNLOAD EXPORT LIST GET FETCH SEARCH RUN DEPLOYMENT SESSION AUTHENTICAT"
	)
	// These record what a run or the Control Room did, in words that read like a change.
	runtimeTypes := []string{"SCHEDULE_BOT_", "RUN_BOT_", "EXECUTE_", "MOVE_TO_HISTORY", "BI_END_TASK", "BI_START_TASK", "SEND_EMAIL", "EMAIL_NOTIFICATION"}
	upperType := strings.ToUpper(e.Type)
	for _, prefix := range runtimeTypes {
		rest, found := strings.CutPrefix(upperType, prefix)
		if found && !hasStem(strings.Split(rest, "_"), changing) {
			return false
		}
	}
	for _, text := range []string{e.Type, e.Description} {
		words := strings.FieldsFunc(strings.ToUpper(text), func(r rune) bool { return !unicode.IsLetter(r) })
		if hasStem(words, changing) {
			return true
		}
		// A runner is a device or a user, not a run.
		if hasStem(slices.DeleteFunc(words, func(w string) bool { return w == "RUNNER" }), passive) {
			return false
		}
	}
	return true
}

func hasStem(words []string, stems string) bool {
	for stem := range strings.FieldsSeq(stems) {
		if slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(w, stem) }) {
			return true
		}
	}
	return false
}
