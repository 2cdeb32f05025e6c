package page_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/testsite"
	"example.com/rpa-mcp.git/shared/chrome"
	"example.com/rpa-mcp.git/shared/devtools"
	"example.com/rpa-mcp.git/shared/testenv"
)

// lateLooks holds back each look at the page's messages while later events pass. That is
// what a caller meets when a busy machine is slow to wake it.
type lateLooks struct {
	devtools.Transport
	messages chan []byte
	ended    chan error
}

func delayLooks(browser devtools.Transport, delay time.Duration) lateLooks {
	link := lateLooks{browser, make(chan []byte, 100), make(chan error, 1)}
	go func() {
		for {
			message, err := browser.Read()
			switch {
			case err != nil:
				link.ended <- err
				return
			case bytes.Contains(message, []byte(`\"view\":`)):
				time.AfterFunc(delay, func() { link.messages <- message })
			default:
				link.messages <- message
			}
		}
	}()
	return link
}

func (l lateLooks) Read() ([]byte, error) {
	select {
	case message := <-l.messages:
		return message, nil
	case err := <-l.ended:
		return nil, err
	}
}

func TestAnAnswerThatOvertakesALookIsSeen(t *testing.T) {
	t.Parallel()
	site := testsite.New(t)
	site.Handle("/save", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(100 * time.Millisecond)
		w.Header().Set("Content-Type", r.FormValue("type"))
		fmt.Fprint(w, "{}")
	})
	browser, err := chrome.Start(chrome.Options{Path: testenv.Browser(t), Args: []string{"--no-startup-window"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = browser.Close() })
	options := page.Options{Timeout: time.Minute, Mask: func(text string) string { return text }, Downloads: t.TempDir()}
	p, err := page.Open(t.Context(), delayLooks(browser, 300*time.Millisecond), options)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range []struct{ method, answerType string }{{"POST", "application/json"}, {"POST", "text/plain"}, {"GET", "application/json"}} {
		address := site.Page(fmt.Sprint("/form", i), fmt.Sprintf(`<p id=note role=alert></p>
			<button onclick="fetch('/save?type=%s', {method: '%s'}).then(() => note.textContent = 'Name taken')">Save</button>`, c.answerType, c.method))
		if err := p.Navigate(t.Context(), address); err != nil {
			t.Fatal(err)
		}
		p.Start(page.Task{})
		if _, err := p.Click(t.Context(), "button", ""); err != nil {
			t.Fatal(err)
		}
		messages := p.Observation().Effect().Messages
		if !slices.ContainsFunc(messages, func(m page.Message) bool { return m.Text == "Name taken" }) {
			t.Errorf("%s answered as %s: the click saw only %v", c.method, c.answerType, messages)
		}
	}
}
