package playbook

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// Outcome is what a run did to the site.
type Outcome string

const (
	// Completed means that every step was done, and every check passed.
	Completed Outcome = "completed"
	// Rejected means that the site, or the browser's validation, said no to the
	// values. The submit that it refused changed nothing.
	Rejected Outcome = "rejected"
	// Failed means that a step could not be done, and that no submit is in doubt.
	Failed Outcome = "failed"
	// Unknown means that something may have been sent, and may have taken effect.
	Unknown Outcome = "unknown"
)

// errLoggedOut is wrapped when the site asks for a login in place of doing a step.
var errLoggedOut = errors.New("the site asks for a login")

// verdict is the failure of a step's submit.
type verdict struct {
	outcome Outcome
	// cause is what went otherwise than expected, and said the site's own words.
	cause error
	said  string
}

func (v *verdict) Error() string {
	if v.said == "" {
		return v.cause.Error()
	}
	if v.outcome == Rejected {
		return fmt.Sprintf("%v: %s", v.cause, v.said)
	}
	return fmt.Sprintf("%v; the page says: %s", v.cause, v.said)
}

func (v *verdict) Unwrap() error { return v.cause }

func rejection(cause, said string) *verdict {
	return &verdict{outcome: Rejected, cause: errors.New(cause), said: said}
}

// refusal is the verdict on an effect that is plainly no success, whatever was
// expected of it. It is nil for any other.
func (c Checks) refusal(effect page.Effect) *verdict {
	submit, sent, _ := c.submitIn(effect)
	objections := c.objections(effect)
	said := cmp.Or(wordsOf(objections), wordsOf(news(effect)), submit.Complaint)
	isRefusedInJSON := submit.Refused && !c.AnyJSON
	switch {
	case !sent && slices.ContainsFunc(objections, ofKind(page.InvalidMessage)):
		return rejection("the browser did not send the form", said)
	case !sent && len(objections) > 0:
		return rejection("the page refused it, and nothing was sent", said)
	case !sent || submit.Pending() || submit.Abandoned:
		return nil
	case submit.NeverLeft():
		return &verdict{outcome: Failed, cause: fmt.Errorf("it could not send %s", submit)}
	case submit.Status == 0 || submit.Status >= http.StatusInternalServerError || submit.Status == http.StatusRequestTimeout:
		return &verdict{outcome: Unknown, cause: fmt.Errorf("it sent %s", submit), said: said}
	case submit.Status == http.StatusUnauthorized:
		return &verdict{outcome: Failed, cause: fmt.Errorf("%w (%s)", errLoggedOut, submit), said: said}
	case submit.Status >= http.StatusBadRequest:
		return rejection(fmt.Sprintf("the site refused it with HTTP %d", submit.Status), cmp.Or(said, http.StatusText(submit.Status)))
	case len(objections) > 0 && c.Message != "" && c.unmet(effect) == "":
		return &verdict{outcome: Unknown, cause: errors.New("it brought both its success and an error"), said: wordsOf(news(effect))}
	case len(objections) > 0:
		return rejection("the site refused it", said)
	case isRefusedInJSON && c.isConfirmedBy(effect):
		return &verdict{outcome: Unknown, cause: fmt.Errorf("it sent %s", submit), said: said}
	case isRefusedInJSON && submit.Complaint != "" && !strings.Contains(said, submit.Complaint):
		return rejection("the site refused it", said+" | "+submit.Complaint)
	case isRefusedInJSON:
		return rejection("the site refused it", cmp.Or(said, "its answer reports an error"))
	}
	return nil
}

// isConfirmedBy reports whether the page says that all went well, as some do before they know.
func (c Checks) isConfirmedBy(effect page.Effect) bool {
	return slices.ContainsFunc(effect.Messages, func(m page.Message) bool {
		return isGoodNews(m) || c.Message != "" && matchesMessage(c.Message, m.Text)
	})
}

// doubt is the verdict on an effect that passes the checks, but for a message where none
// was expected. It is nil if there is no such message.
func (c Checks) doubt(effect page.Effect, values []string) *verdict {
	surprises := c.surprises(effect, values)
	switch {
	case len(surprises) == 0:
		return nil
	case slices.ContainsFunc(surprises, func(m page.Message) bool { return m.Banner && (m.Kind == page.ErrorMessage || soundsLikeRefusal(m)) }):
		return rejection("the site refused it", wordsOf(surprises))
	}
	return &verdict{outcome: Unknown, cause: errors.New("it brought a message, and the recording had none"), said: wordsOf(surprises)}
}

// mismatch is the verdict on an effect that has ended, and falls short of the checks as unmet says.
func (c Checks) mismatch(effect page.Effect, unmet string) *verdict {
	submit, sent, _ := c.submitIn(effect)
	lines := news(effect)
	said := wordsOf(lines)
	isRefusal := func(m page.Message) bool { return soundsLikeRefusal(m) || doubtWords.MatchString(m.Text) }
	refusals := keep(lines, isRefusal)
	isAnswered := !sent || submit.Status != 0
	hasSucceeded := slices.ContainsFunc(lines, func(m page.Message) bool {
		return m.Kind == page.SuccessMessage || soundsLikeSuccess(m) && !isRefusal(m)
	})
	// A form that is accepted moves on, and one that is refused comes back.
	cameBack := c.Status/100 == 3 && submit.Status == http.StatusOK && submit.Document && effect.Downloads == 0
	switch {
	case c.isBounced(effect):
		return &verdict{outcome: Failed, cause: fmt.Errorf("%w, and did not take %s %s", errLoggedOut, submit.Method, submit.URL)}
	case hasSucceeded || !isAnswered:
		// Something may have happened, though not what was recorded.
	case len(refusals) > 0 && (len(lines) <= fewLines || cameBack):
		return rejection("the site refused it", wordsOf(refusals))
	case cameBack:
		return rejection("the site showed the form again", cmp.Or(said, "no reason was given"))
	case !sent && c.Request != "" && len(lines) > 0 && len(lines) <= fewLines:
		return rejection("the page refused it, and nothing was sent", said)
	case !sent && (c.Request != "" || c.Message == ""):
		return &verdict{outcome: Failed, cause: errors.New(unmet), said: said}
	}
	return &verdict{outcome: Unknown, cause: errors.New(unmet), said: said}
}

// isBounced reports whether a submit was redirected to a login form that the checks do not expect.
func (c Checks) isBounced(effect page.Effect) bool {
	submit, _, _ := c.submitIn(effect)
	isExpected := c.LeadsTo != "" && matchesPath(c.LeadsTo, pathOf(effect.URL))
	return effect.AsksForLogin && submit.Status/100 == 3 && !isExpected && pathOf(effect.URL) != pathOf(submit.URL)
}
