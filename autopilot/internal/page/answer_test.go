package page

import "testing"

func TestComplaintsInJSON(t *testing.T) {
	for body, want := range map[string]string{
		`{"ok":false}`: "",
		`{"Success":false,"Message":"Taken","data":{"a":1}}`:                "Taken",
		`{"status":"error","msg":"Taken"}`:                                  "Taken",
		`{"errors":{"name":["is taken"]}}`:                                  "name: is taken",
		`{"jsonrpc":"2.0","id":1,"error":{"code":2,"message":"Taken"}}`:     "Taken",
		`{"data":{"add":null},"errors":[{"message":"Taken"}]}`:              "Taken",
		`{"data":{"add":{"item":null,"userErrors":[{"message":"Taken"}]}}}`: "Taken",
	} {
		if got, refused := complaintIn(body); !refused || got != want {
			t.Errorf("%s: got %q, %t, want %q", body, got, refused, want)
		}
	}
	for _, body := range []string{
		``, `[]`, `{}`, `{"error":null}`, `{"error":0,"errors":[]}`, `{"error":"OK"}`, `{"errors":{"name":[]}}`, `{"ok":true,"errors":["a warning"]}`,
		`{"id":7,"status":"failed"}`, `{"data":{"add":{"id":7}},"errors":[{"message":"No avatar"}]}`,
	} {
		if _, refused := complaintIn(body); refused {
			t.Errorf("%s was taken for a refusal", body)
		}
	}
}
