package restapi

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func valuesOf(t *testing.T, text string) string {
	t.Helper()
	var decoded any
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		t.Skip("not JSON")
	}
	return fmt.Sprint(readValues(decoded).Fields)
}

func TestValues(t *testing.T) {
	const password = `{"valueType": "Password", "value": "hunter22"}`
	for text, want := range map[string]string{
		`{"A": {"valueType": "Number", "value": 1.5}, "B": ` + password + `}`:                "[{A 1.5} {B ***}]",
		`{"C": {"valueType": "Collection", "value": {"rows": [{"P": ` + password + `}]}}}`:   "[{C[1].P ***}]",
		`{"C": {"valueType": "Collection", "value": {"rows": [` + password + `]}}}`:          "[{C[1] ***}]",
		`{"A": {"valueType": "Text", "value": "/login?p=hunter22"}, "B": ` + password + `}`:  "[{A /login?p=***} {B ***}]",
		`{"API Key": {"valueType": "Text", "value": "abc"}}`:                                 "[{API Key ***}]",
		`{"A": {"valueType": "Text", "value": "Server=db;Pwd=abc"}}`:                         "[{A Server=db;Pwd=***}]",
		`{"A": {"valueType": "Image", "value": "AAAA"}, "B": {"valueType": "Text"}, "C": 1}`: "[{A (image, not shown)} {B } {C (untyped, not shown)}]",
	} {
		if got := valuesOf(t, text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func FuzzValues(f *testing.F) {
	f.Add(`{"valueType": "Collection", "value": {"rows": [[null]]}}`)
	f.Fuzz(func(t *testing.T, other string) {
		if !json.Valid([]byte(other)) || strings.Contains(other, "hunter") {
			t.Skip()
		}
		if got := valuesOf(t, `[`+other+`, {"valueType": "password", "value": "hunter22"}]`); strings.Contains(got, "hunter22") {
			t.Errorf("got %s", got)
		}
	})
}

func TestTimes(t *testing.T) {
	for text, want := range map[string]string{
		`"2026-03-01T09:00:00.1234567+01:00"`: "2026-03-01 08:00:00.1234567 +0000 UTC",
		`"2026-03-01T09:00:00"`:               "2026-03-01 09:00:00 +0000 UTC",
		`"0001-01-01T00:00:00-05:00"`:         "0001-01-01 00:00:00 +0000 UTC",
		`null`:                                "0001-01-01 00:00:00 +0000 UTC",
	} {
		var got Time
		if err := json.Unmarshal([]byte(text), &got); err != nil || got.String() != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestRefusalText(t *testing.T) {
	for _, body := range []string{`"no way"`, `{"invalidField": "no", "message": "way"}`, `[{"message": "no"}, {"message": "way"}]`, `{"errorMessage": "no way"}`} {
		if got := strings.Join(strings.Fields(refusalText([]byte(body))), " "); got != "no way" {
			t.Errorf("%s: got %q", body, got)
		}
	}
}
