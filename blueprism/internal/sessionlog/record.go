package sessionlog

// Record is what Blue Prism keeps of a terminated session besides its log.
type Record struct {
	// Stage is the name of the latest stage, which may only have passed the exception on.
	Process, Stage string
	Exception
}

// agrees reports whether a logged exception can be the one that ended the session.
func (r *Record) agrees(e *thrown) bool { return r == nil || sameMessage(r.Detail, e.Detail) }

// fromRecord places a failure that the log does not show, by the stage's name.
func (x *explainer) fromRecord(record *Record) *Incident {
	if record == nil || record.Stage == "" && record.Detail == "" {
		return nil
	}
	row := Row{StageName: record.Stage, Result: ErrorResult(record.Type, record.Detail), Viewer: &ViewerColumns{Process: record.Process}}
	log := &Log{Rows: []Row{row}}
	alone := &explainer{trace: follow(log, x.index), log: log, mask: x.mask}
	incident := Incident{Place: alone.place(0), Detail: x.text(record.Detail, maxDetail)}
	if len(alone.errors) > 0 {
		incident = alone.describe(alone.errors[0])
	}
	incident.Row = 0
	x.note("No log row shows the failure, so it is taken from the session's record, whose latest stage may only have passed the exception on.")
	x.notes = append(x.notes, alone.notes...)
	return &incident
}
