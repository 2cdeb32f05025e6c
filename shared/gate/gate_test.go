package gate

import (
	"errors"
	"strings"
	"testing"
)

func TestRefusals(t *testing.T) {
	on, closed, down := Writes{Allowed: true}, Writes{Allowed: true, FailClosed: true}, errors.New("down")
	guard := func(_ string, err error) error { return err }
	for _, test := range []struct {
		name string
		err  error
		want []string
	}{
		{"off", Writes{Setting: "X_WRITES"}.Check(), []string{"X_WRITES=1"}},
		{"confirmed", on.Check(Confirm("it", "approve", true), ConfirmValue("it", "env", "prod", "prod")), nil},
		{"unconfirmed", on.Check(Confirm("it", "approve", false), ConfirmValue("it", "env", "PROD", "prod")), []string{"approve=true", `env="prod"`}},
		{"objection", guard(on.Guard("it is running", nil)), []string{"it is running"}},
		{"no objection", guard(closed.Guard("", nil)), nil},
		{"undecided, closed", guard(closed.Guard("", down)), []string{"fail closed", "down"}},
	} {
		if errors.Is(test.err, ErrRefused) != (test.want != nil) {
			t.Fatalf("%s: got %v", test.name, test.err)
		}
		for _, want := range test.want {
			if !strings.Contains(test.err.Error(), want) {
				t.Errorf("%s: %q lacks %q", test.name, test.err, want)
			}
		}
	}
	if warning, err := on.Guard("", down); err != nil || !strings.Contains(warning, "down") {
		t.Errorf("undecided, open: got %q, %v", warning, err)
	}
}
