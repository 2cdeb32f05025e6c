package runner

import (
	"strings"
	"testing"
)

func TestCountQueue(t *testing.T) {
	const export = `Item Key,Status,Attempt,Exception Reason,Locked,Completed,Exception
a,Completed,1,,,,
b,Pending,1,,31/01/2026 09:00:00,,
c,Pending,1,,,31/01/2026 09:00:00,
d,Pending,1,"refused,
twice",,,31/01/2026 09:00:00
e,Exception,1,,,31/01/2026 09:00:00,
`
	header, _, _ := strings.Cut(export, "\n")
	all := QueueCounts{Pending: 1, Locked: 1, Completed: 2, Exception: 1}
	for text, want := range map[string]QueueCounts{
		export: all, strings.ReplaceAll(export, ",", ";"): all, "Queue report\n\n" + strings.ToUpper(export) + ",,,\n": all, header: {},
		strings.ReplaceAll(export, "\n", "\r"): all, strings.Replace(export, "Item Key", `"Key, as loaded"`, 1): all,
	} {
		if got, err := countQueue(text); err != nil || got != want {
			t.Errorf("got %v, %v for:\n%s", got, err, text)
		}
	}
	if got, err := countQueue("Item Key,Status\na,Completed\n"); err == nil {
		t.Errorf("counted %v from Status alone", got)
	}
}
