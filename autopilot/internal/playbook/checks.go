package playbook

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// Checks is what a step must bring about. Its texts are patterns.
type Checks struct {
	// Request is a method and a path, such as "POST /invoice/*/change/".
	Request string `json:"request,omitempty"`
	// Status is that of the request's first answer. Any other of its hundred passes.
	Status int `json:"status,omitempty"`
	// LeadsTo is the path that the tab ends at.
	LeadsTo string `json:"leads_to,omitempty"`
	// Message is a text that appears.
	Message  string `json:"message,omitempty"`
	Download bool   `json:"download,omitempty"`
	// Closes means that the clicked element goes, as with its dialog or its row.
	Closes bool `json:"closes,omitempty"`
	// Silent means that a success brings no message, so that any puts it in doubt.
	Silent bool `json:"silent,omitempty"`
	// Despite is an error that the page shows even when all is well.
	Despite string `json:"despite,omitempty"`
	// AnyJSON is for a request whose answer reads as an error even when all is well.
	AnyJSON bool `json:"any_json,omitempty"`
}

func (c Checks) String() string {
	var parts []string
	if c.Request != "" {
		parts = append(parts, "sends "+c.Request)
	}
	if c.Status != 0 {
		parts = append(parts, fmt.Sprintf("is answered %d", c.Status))
	}
	if c.LeadsTo != "" {
		parts = append(parts, "leads to "+c.LeadsTo)
	}
	if c.Message != "" {
		parts = append(parts, fmt.Sprintf("shows %q", c.Message))
	}
	if c.Download {
		parts = append(parts, "starts a download")
	}
	if c.Closes {
		parts = append(parts, "makes its element go")
	}
	if c.Silent {
		parts = append(parts, "brings no message")
	}
	return strings.Join(parts, ", ")
}

// pathOf is an address's path, as a person reads it.
func pathOf(address string) string {
	_, rest, _ := strings.Cut(withoutQuery(address), "://")
	_, path, _ := strings.Cut(rest, "/")
	path, _, _ = strings.Cut(path, ";") // a session's id
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	return "/" + path
}

// matchesPath lets no wildcard cross a slash.
func matchesPath(pattern, path string) bool {
	return slices.EqualFunc(strings.Split(pattern, "/"), strings.Split(path, "/"), matchesPattern)
}

// submitIn finds the request that the checks name, or else the one that the action was for.
func (c Checks) submitIn(effect page.Effect) (submit page.Send, sent, expected bool) {
	method, path, _ := strings.Cut(c.Request, " ")
	named := effect
	named.Sends = slices.DeleteFunc(slices.Clone(effect.Sends), func(send page.Send) bool {
		return !strings.EqualFold(method, send.Method) || !matchesPath(strings.TrimSpace(path), pathOf(send.URL))
	})
	if submit, sent = named.Submit(); sent {
		return submit, true, true
	}
	submit, sent = effect.Submit()
	return submit, sent, false
}

// unmet says how an effect falls short of the checks, or is empty.
func (c Checks) unmet(effect page.Effect) string {
	submit, sent, expected := c.submitIn(effect)
	isExpected := func(m page.Message) bool { return matchesMessage(c.Message, m.Text) }
	switch {
	case c.Request != "" && !expected && sent:
		return fmt.Sprintf("it sent %s in place of %s", submit, c.Request)
	case c.Request != "" && !expected:
		return "it did not send " + c.Request
	case c.Request != "" && submit.Status == 0 && (c.Status != 0 || !submit.Abandoned):
		return "it sent " + submit.String()
	case c.Status != 0 && submit.Status/100 != c.Status/100 || submit.Status >= http.StatusBadRequest && c.Status == 0 && expected:
		return fmt.Sprintf("%s %s was answered %d, not %d", submit.Method, submit.URL, submit.Status, cmp.Or(c.Status, http.StatusOK))
	case c.LeadsTo != "" && !matchesPath(c.LeadsTo, pathOf(effect.URL)):
		return fmt.Sprintf("it led to %s, not %s", pathOf(effect.URL), c.LeadsTo)
	case c.Message != "" && !slices.ContainsFunc(effect.Messages, isExpected):
		return fmt.Sprintf("the page did not show %q", plainPattern(c.Message))
	case c.Download && (effect.Downloads == 0 || effect.Transferring):
		return "no download arrived"
	case c.Closes && !effect.Closed && !effect.NewDocument:
		return "the element is still there, though it went when the step was recorded"
	}
	return ""
}

func ofKind(kind page.MessageKind) func(page.Message) bool {
	return func(m page.Message) bool { return m.Kind == kind }
}

func keep(messages []page.Message, wanted func(page.Message) bool) []page.Message {
	return slices.DeleteFunc(slices.Clone(messages), func(m page.Message) bool { return !wanted(m) })
}

// isGoodNews tells a message of success from green text, such as a status.
func isGoodNews(m page.Message) bool {
	return m.Kind == page.SuccessMessage && !m.Carried && (m.Banner || soundsLikeSuccess(m))
}

// objections lists the messages by which a page or the browser says no.
func (c Checks) objections(effect page.Effect) []page.Message {
	submit, sent, _ := c.submitIn(effect)
	if slices.ContainsFunc(effect.Messages, isGoodNews) {
		return nil
	}
	isConfirmed := c.Message != "" && c.unmet(effect) == ""
	isBrief := len(keep(effect.Messages, func(m page.Message) bool { return !m.Carried })) <= fewLines
	wentOn := sent && submit.Status/100 == 3 || !sent && effect.NewDocument
	return keep(effect.Messages, func(m page.Message) bool {
		switch {
		case c.Message != "" && matchesMessage(c.Message, m.Text), c.Despite != "" && matchesMessage(c.Despite, m.Text):
			return false
		case isConfirmed && sent && (m.Field != "" || !soundsLikeRefusal(m)):
			return false // a form that was cleared may complain of its empty fields
		case m.Kind == page.InvalidMessage:
			return !sent
		case wentOn && (!m.Banner || !sent):
			return false // the content of the next page
		case m.Carried:
			return false // it was there before
		case m.Kind == page.ErrorMessage:
			// Red text among much else that is new may only be data.
			return m.Banner || m.Field != "" || !isConfirmed && (isBrief || soundsLikeRefusal(m))
		}
		return m.Banner && m.Kind != page.SuccessMessage && soundsLikeRefusal(m)
	})
}

// freshMessages leaves out what was there before, and what only tells of progress.
func freshMessages(effect page.Effect) []page.Message {
	return keep(effect.Messages, func(m page.Message) bool { return !m.Carried && !progressWords.MatchString(m.Text) })
}

// surprises lists the messages that came where a success brings none. They may repeat
// the values that were entered, which are nobody's objection.
func (c Checks) surprises(effect page.Effect, values []string) []page.Message {
	fresh := freshMessages(effect)
	if !c.Silent || slices.ContainsFunc(fresh, isGoodNews) {
		return nil
	}
	return keep(fresh, func(m page.Message) bool {
		for _, value := range values {
			if len(wordSpans(m.Text, squeeze(value))) > 0 {
				m.Text = strings.ReplaceAll(m.Text, squeeze(value), " ")
			}
		}
		if m.Banner && !pagerLine.MatchString(m.Text) {
			return soundsLikeRefusal(m) || !soundsLikeSuccess(m) && strings.TrimSpace(m.Text) != ""
		}
		return len(fresh) <= 2*fewLines && soundsLikeRefusal(m)
	})
}

// news lists what a page said in answer to an action: its marked messages, or else
// its new lines.
func news(effect page.Effect) []page.Message {
	fresh := freshMessages(effect)
	if marked := keep(fresh, func(m page.Message) bool { return m.Kind != page.PlainText }); len(marked) > 0 {
		return marked
	}
	return fresh
}

// wordsOf joins the first few of some messages.
func wordsOf(messages []page.Message) string {
	const most = 6
	var texts []string
	for _, m := range messages[:min(most, len(messages))] {
		texts = append(texts, m.String())
	}
	return strings.Join(texts, " | ")
}
