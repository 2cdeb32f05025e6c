package testapp

import (
	"slices"
	"testing"
)

func TestDjangoStartsWithItsInvoices(t *testing.T) {
	got := Django(t).SQL(t, "SELECT count(*), max(amount) FROM office_invoice")
	if !slices.Equal(got, []string{"250|1875"}) {
		t.Errorf("the database holds %q", got)
	}
}

func TestGiteaStartsWithItsIssues(t *testing.T) {
	if got := Gitea(t).SQL(t, "SELECT count(*) FROM issue"); !slices.Equal(got, []string{"45"}) {
		t.Errorf("the database holds %q", got)
	}
}
