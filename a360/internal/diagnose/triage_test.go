package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

func TestGeneralize(t *testing.T) {
	r := run{DeviceName: "FINANCE-VM"}
	causes := [][]string{
		{`File 'C:\in\a b.xlsx' was not found`, `File '\\share\in\Müller's.csv' was not found`, `File "/srv/in/x" was not found`},
		{`C:\My Files\March report.xlsx (not found)`, `D:/in/2026-03-04.csv (not found)`, `/srv/in/x.csv (not found)`},
		{"given: com.a.RecordValue@4f10d90a", "given: com.a.RecordValue@deadbeef"},
		{"Invoice INV-1042 failed at 02:14:07 on FINANCE-VM", "Invoice 3fa85f64-5717-4562-b3fc-2c963f66afa6 failed at 2026-03-04T01:00:00Z on runner7"},
		{`Folder C:\Out\Acme Corp is gone`, `Folder \\srv\O'Neil\Globex is gone`, `Folder /mnt/North East/In Tray is gone`, `Folder Out\acme is gone`},
		{`Folder C:\Out\Acme Corp is locked`},
		{`No C:\O'Neil\a b.pdf. Retry`, `No invoice_acme.pdf. Retry`, `No in/globex.xlsx. Retry`},
		{"Job 4121c2 died on FINANCE-VM.", "Job ORD-ABCDEF died on runner7.", "Job deadbeef-12 died on finance-vm."},
		{"Couldn't read, so it didn't write"}, {"Couldn't open, so it didn't write"},
		{"HTTP 500 from https://a.example/x?id=1", "HTTP 500 from https://b.example/y"}, {"HTTP 404 from https://a.example/x?id=1"},
		{"ORA-01017 in 12 ms", "ORA-01017 in 1,340 ms"}, {"ORA-12170 in 12 ms"},
	}
	seen := map[string]bool{}
	for _, alike := range causes {
		key := generalize(r, alike[0])
		for _, reason := range alike {
			if got := generalize(r, reason); got != key || seen[key] {
				t.Errorf("%s: got %q beside %q", reason, got, key)
			}
		}
		seen[key] = true
	}
}

// history adds a run of a bot for each letter: a capital fails on that device,
// and a small one completes there.
func history(tally *Tally, fileID, letters, reason string) {
	for i, letter := range letters {
		r := run{FileID: controlroom.ID(fileID), FileName: "Main", Status: controlroom.Completed, DeviceName: strings.ToLower(string(letter))}
		if r.Start.Time = ranAt.Add(time.Duration(i) * time.Hour); letter < 'a' {
			r.Status, r.Message, r.CurrentLine = controlroom.RunFailed, "There was a problem at line 7\n"+reason, controlroom.Count(i)
		}
		tally.Add(r)
	}
}

func TestPatterns(t *testing.T) {
	tally := Tally{BotsOf: func(run) *bot.Set { return estate(t) }}
	history(&tally, "broke", "aaAB", "first")
	history(&tally, "flaky", "aAaAaA", "second")
	history(&tally, "mended", "AAa", "third")
	history(&tally, "old", "aAA", "fourth")
	history(&tally, "login 1", "X", "no login")
	history(&tally, "login 2", "X", "no login")
	history(&tally, "screen 1", "YaYa", "fifth")
	history(&tally, "screen 2", "YbY", "sixth")
	groups, err := tally.Groups(func(int, int) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, g := range groups {
		if g.Latest.FileID == "old" {
			g.LookBack([]run{g.Latest})
		}
		got = append(got, fmt.Sprint(g.Latest.FileID, " ", g.Count, " ", g.Devices(), g.Patterns()))
	}
	slices.Sort(got)
	want := []string{
		"broke 2 [a b] [new]", "flaky 3 [a] [intermittent]", "login 1 1 [x] [follows device]", "login 2 1 [x] [follows device]",
		"mended 2 [a] [recovered]", "old 2 [a] [ongoing]", "screen 1 2 [y] [follows device]", "screen 2 2 [y] [follows device]",
	}
	if diff := cmp.Diff(want, got); diff != "" || tally.Failures != 15 {
		t.Error(tally.Failures, diff)
	}
}

func TestTallyIsBounded(t *testing.T) {
	var tally Tally
	for i := range MaxSignatures + 3 {
		tally.Add(failed(run{CurrentLine: controlroom.Count(i)}))
	}
	if len(tally.signatures) != MaxSignatures || tally.Ungrouped != 3 || tally.Failures != MaxSignatures+3 {
		t.Errorf("%d kept, %d not, of %d", len(tally.signatures), tally.Ungrouped, tally.Failures)
	}
}
