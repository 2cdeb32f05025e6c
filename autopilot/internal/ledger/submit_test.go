package ledger

import "testing"

func TestSubmitsOutliveTheirRuns(t *testing.T) {
	dir := t.TempDir()
	l := New(dir, 1, func(text string) string { return text })
	begin := func(values map[string]string) *Writer {
		w, err := l.Begin(t.Context(), Run{Name: "pay", Digests: DigestsOf(values)})
		if err != nil {
			t.Fatal(err)
		}
		return w
	}
	run := func(number string, state SubmitState, status Status) {
		w := begin(map[string]string{"n": number})
		if err := w.Submit(t.Context(), 2, Submit{Step: "2", Action: "click", State: state}); err != nil {
			t.Fatal(err)
		}
		if err := w.End(t.Context(), Ending{Status: status}); err != nil {
			t.Fatal(err)
		}
	}
	run("in doubt", Sent, Unknown)
	run("accepted before a failure", Accepted, Failed)
	run("refused", Refused, Rejected)
	run("done", Accepted, Completed)
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}

	l = New(dir, 1, func(text string) string { return text })
	defer l.Close()
	for number, want := range map[string]int{"in doubt": 1, "accepted before a failure": 1, "refused": 0, "done": 0, "new": 0} {
		w := begin(map[string]string{"n": number, "more": "x"})
		found, err := w.Unsettled(t.Context())
		if err != nil || len(found) != want {
			t.Errorf("%s: got %+v, %v", number, found, err)
		}
		if err := w.End(t.Context(), Ending{Status: Failed}); err != nil {
			t.Fatal(err)
		}
	}
}
