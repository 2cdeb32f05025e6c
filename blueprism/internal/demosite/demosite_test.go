package demosite

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

func start(t *testing.T) *Site {
	t.Helper()
	site, err := Start("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = site.Close() })
	return site
}

// fetch posts the form, or gets the address when there is none.
func fetch(t *testing.T, address string, form url.Values) (string, error) {
	t.Helper()
	send := func() (*http.Response, error) { return http.Get(address) }
	if form != nil {
		send = func() (*http.Response, error) { return http.PostForm(address, form) }
	}
	response, err := send()
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestIDsAndOrderChange(t *testing.T) {
	site, ids, orders := start(t), map[string]bool{}, map[string]bool{}
	const loads, fields = 10, 7
	for range loads {
		page, _ := fetch(t, site.URL+"/contacts", nil)
		order := ""
		for _, label := range regexp.MustCompile(`<label for="(\w+)">([^<]+)`).FindAllStringSubmatch(page, -1) {
			ids[label[1]], order = true, order+label[2]
		}
		orders[order] = true
	}
	if len(ids) != loads*fields || len(orders) == 1 {
		t.Errorf("%d loads had %d ids and %d orders", loads, len(ids), len(orders))
	}
}

func TestEverySubmissionIsCounted(t *testing.T) {
	site := start(t)
	for _, test := range []struct {
		key, says string
		err       error
	}{
		{"<a>", `"status">Accepted &lt;a&gt;`, nil},
		{"reject", `"alert">Rejected reject`, nil},
		{"lost", "<form>", io.ErrUnexpectedEOF},
		{"lost", "<form>", io.ErrUnexpectedEOF},
	} {
		if answer, err := fetch(t, site.URL+"/requests", url.Values{"Case Reference": {test.key}}); !strings.Contains(answer, test.says) || !errors.Is(err, test.err) {
			t.Errorf("%s: %v: %s", test.key, err, answer)
		}
	}
	served, _ := fetch(t, site.URL+"/records", nil)
	if got := fmt.Sprint(site.Records()); got != "{4 map[<a>:1 lost:2 reject:1]}" || !strings.Contains(served, `"total":4`) {
		t.Errorf("got %s, and %s", got, served)
	}
}
