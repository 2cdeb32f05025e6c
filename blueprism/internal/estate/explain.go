package estate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/restapi"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/mask"
)

const (
	// maxLogPages bounds the pages read from the end of a log.
	maxLogPages = 3
	// leadIn is how many rows before a failure are wanted, for its wait and its callers.
	leadIn = 50
)

// Explanation is what the API shows of one session.
type Explanation struct {
	sessionlog.Explanation
	Session restapi.Session
	// Rows counts the log rows that it rests on.
	Rows int
	// Startup and Stage are the parameters of the session and of the stage that
	// failed, if they were asked for.
	Startup, Stage restapi.Values
	// Mask hides the client secret, and the passwords that the reading met.
	Mask func(string) string
	Gaps []string
}

// Explain reads a session and the end of its log. reference is its UUID or number.
func (e *Estate) Explain(ctx context.Context, reference string, index *sessionlog.Index, withParameters bool) (Explanation, error) {
	session, err := e.FindSession(ctx, reference)
	if err != nil {
		return Explanation{}, err
	}
	r := &reading{api: e.API, session: session, index: index, passwords: mask.New(secret.Hidden)}
	if err := r.readLog(ctx); err != nil {
		return Explanation{}, err
	}
	result := Explanation{Session: session, Rows: len(r.rows), Mask: r.mask}
	if withParameters {
		result.Startup, result.Stage = r.readParameters(ctx)
	}
	result.Explanation = r.explain()
	result.Notes = append(result.Notes, r.notes()...)
	result.Gaps = r.missed
	return result, nil
}

// FindSession reads the session with a UUID or a number.
func (e *Estate) FindSession(ctx context.Context, reference string) (restapi.Session, error) {
	reference = strings.ToLower(strings.Trim(reference, " {}"))
	if sessionlog.IsGUID(reference) {
		return e.API.Session(ctx, reference)
	}
	if number, err := strconv.ParseInt(reference, 10, 64); err == nil && number > 0 {
		return e.API.SessionNumbered(ctx, number)
	}
	return restapi.Session{}, fmt.Errorf("session_id %.60q is neither a UUID nor a session number; take it from bp_sessions", reference)
}

// reading is one session's log as it is read.
type reading struct {
	api     *restapi.Client
	session restapi.Session
	index   *sessionlog.Index
	// rows are oldest first. The last tail of them are the end of the log; if that
	// is partial, the others are its earlier ERROR rows.
	rows      []restapi.LogRow
	tail      int
	partial   bool
	unread    bool
	passwords *mask.Masker
	missed    gaps
}

func (r *reading) mask(text string) string { return r.api.Mask(r.passwords.Mask(text)) }

func (r *reading) readLog(ctx context.Context) error {
	pages := 0
	end, err := r.api.LogEnd(ctx, r.session.ID, func(rows []restapi.LogRow) bool {
		pages++
		return pages == maxLogPages || r.showsFailure(rows)
	})
	if isFatal(err) {
		return err
	}
	// Rows that may not reach the end of the log would name the wrong failure.
	if !r.missed.add("log", end.Incomplete, err) {
		r.unread = true
		return nil
	}
	r.rows = end.Rows
	r.tail = len(end.Rows)
	r.partial = end.More
	if r.partial {
		earlier, err := r.api.LogErrors(ctx, r.session.ID, end.Rows[0].Number)
		if earlier.Incomplete != "" {
			earlier.Incomplete = "there may be more than were read"
		}
		r.missed.add("errors earlier in the log", earlier.Incomplete, err)
		r.rows = slices.Concat(earlier.Rows, end.Rows)
	}
	for _, row := range r.rows {
		if row.ResultType == "Password" && !isError(row) {
			r.passwords.Add(row.Result)
		}
	}
	return nil
}

// showsFailure reports whether the end of a log is enough to place what terminated the session.
func (r *reading) showsFailure(rows []restapi.LogRow) bool {
	if r.session.Status != restapi.Terminated {
		return true
	}
	failure := sessionlog.Explain(convert(rows, true), r.index, r.options()).Failure
	return failure != nil && int64(failure.Row) >= rows[0].Number+leadIn
}

func (r *reading) options() sessionlog.Options {
	options := sessionlog.Options{Ending: sessionlog.Unfinished, Mask: r.mask}
	switch r.session.Status {
	case restapi.Completed:
		options.Ending = sessionlog.Completed
	case restapi.Terminated:
		options.Ending = sessionlog.Failed
		options.Record = &sessionlog.Record{
			Process:   r.session.Process,
			Stage:     r.session.LatestStage,
			Exception: sessionlog.Exception{Type: r.session.ExceptionType, Detail: r.session.ExceptionMessage},
		}
	}
	return options
}

func (r *reading) explain() sessionlog.Explanation {
	explanation := sessionlog.Explain(convert(r.rows, r.partial), r.index, r.options())
	if explanation.Verdict == sessionlog.Unfinished {
		// The session's record knows what the log can only guess.
		explanation.Summary = fmt.Sprintf("The session is %s.", r.session.Status)
		if r.session.LatestStage != "" {
			explanation.Summary += fmt.Sprintf(" Its latest stage is %.120q.", r.mask(r.session.LatestStage))
		}
	}
	return explanation
}

func (r *reading) notes() []string {
	logged := func(row restapi.LogRow) bool { return row.StageName != "" && !isError(row) }
	var notes []string
	switch {
	case r.unread, r.session.Status == restapi.Pending:
	case r.partial:
		notes = append(notes, fmt.Sprintf("The log is long: its last %d rows and %d earlier ERROR rows were read. Times are left out.", r.tail, len(r.rows)-r.tail))
	case slices.ContainsFunc(r.rows, logged):
	case slices.ContainsFunc(r.rows, isError):
		notes = append(notes, "Stage logging was off except for errors, so the path to them and the times are not known.")
	default:
		notes = append(notes, "The log has no stages: logging was off, or the log has been archived. Set stage logging to at least Errors only.")
	}
	if slices.ContainsFunc(r.rows, func(row restapi.LogRow) bool { return row.StageName != "" && row.StageID == "" }) {
		notes = append(notes, "The API gave no stageId, so stages were matched by name.")
	}
	return notes
}

// readParameters takes the failing stage's values, or else those of the nearest
// call before it, since an Exception stage has none of its own.
func (r *reading) readParameters(ctx context.Context) (startup, stage restapi.Values) {
	startup, err := r.api.StartupParameters(ctx, r.session.ID)
	r.missed.add("start-up parameters", "", err)
	r.passwords.Add(startup.Passwords...)
	failure := r.explain().Failure
	if failure == nil {
		return startup, stage
	}
	for _, row := range slices.Backward(r.rows) {
		if !row.HasParameters || row.Number > int64(failure.Row) {
			continue
		}
		stage, err = r.api.StageParameters(ctx, r.session.ID, row)
		r.missed.add("stage parameters", "", err)
		r.passwords.Add(stage.Passwords...)
		for i := range stage.Fields {
			stage.Fields[i].Name = row.StageName + ": " + stage.Fields[i].Name
		}
		return startup, stage
	}
	r.missed.add("stage parameters", "no stage that was read logs any before the failure", nil)
	return startup, stage
}

func isError(row restapi.LogRow) bool {
	_, failed := sessionlog.Row{Result: row.Result}.Exception()
	return failed
}

func convert(rows []restapi.LogRow, partial bool) *sessionlog.Log {
	log := &sessionlog.Log{Rows: make([]sessionlog.Row, len(rows)), Partial: partial}
	for i, row := range rows {
		log.Rows[i] = sessionlog.Row{
			Number:    int(row.Number),
			Time:      row.Start.Time,
			StageID:   strings.ToLower(row.StageID),
			StageName: row.StageName,
			Result:    row.Result,
			Viewer: &sessionlog.ViewerColumns{
				End:       row.End.Time,
				StageType: row.StageType,
				Process:   row.Process,
				Page:      row.Page,
				Object:    row.Object,
				Action:    row.Action,
			},
		}
		if row.StageName == "" && row.StageID == "" {
			log.Rows[i].StageID = sessionlog.NoStage
		}
	}
	return log
}
