package playbook

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/shared/mask"
)

const shop = "https://shop.example/"

// session records steps, each a given time after the last.
type session struct {
	*Recorder
	now time.Time
}

func newSession() *session { return &session{Recorder: NewRecorder(new(mask.Masker))} }

func (s *session) do(after time.Duration, step Step) {
	s.now = s.now.Add(after)
	s.add("shop.example", "shop.example", entry{
		step: step, started: s.now, ended: s.now, urlBefore: shop + "cart", password: step.Target == "#pw",
	})
}

func (s *session) open(url string) { s.do(0, Step{Action: "navigate", URL: url}) }

func (s *session) fill(target, text string) {
	s.do(0, Step{Action: "fill", Locator: Locator{Target: target}, Text: &text})
}

func (s *session) wantSteps(t *testing.T, startURL string, last int, want ...string) Draft {
	t.Helper()
	draft, err := s.Draft(Playbook{StartURL: startURL}, nil, last)
	must(t, err)
	var got []string
	for _, step := range draft.Playbook.Steps {
		got = append(got, strings.NewReplacer(`{"action":`, "", `"`, "").Replace(string(step[:len(step)-1])))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	return draft
}

func TestDraftFindsTheStartOfTheTask(t *testing.T) {
	s := newSession()
	s.open(shop)
	s.fill("#a", "first try")
	s.open(shop)
	s.fill("#a", "second try")
	s.open(shop)
	task := []string{"navigate,url:" + shop, "fill,target:#a,text:second try", "navigate,url:" + shop + ",wait_after:0"}
	if draft := s.wantSteps(t, "shop.example", 0, task...); draft.Earlier != 2 || draft.Actions != 3 {
		t.Errorf("took %d actions after %d", draft.Actions, draft.Earlier)
	}
	s.EndTask("shop.example")
	s.do(0, Step{Action: "extract_text"})
	s.wantSteps(t, shop, 0, append(task, "extract_text")...)
	s.EndTask("shop.example")

	s.fill("#b", "next task")
	s.wantSteps(t, "", 0, "navigate,url:"+shop+"cart", "fill,target:#b,text:next task")
	s.wantSteps(t, "", 2, "navigate,url:"+shop+"cart,wait_after:0", "extract_text", "fill,target:#b,text:next task")
}

func TestDraftNeedsARecording(t *testing.T) {
	s := newSession()
	_, err := s.Draft(Playbook{StartURL: shop}, nil, 0)
	wantError(t, err, "nothing has been recorded")
	for range maxRecordedActions + 1 {
		s.fill("#a", "x")
	}
	_, err = s.Draft(Playbook{Profile: "other"}, nil, 0)
	wantError(t, err, "one of: shop.example")
	_, err = s.Draft(Playbook{}, nil, 0)
	wantError(t, err, "the task began before them")
}

func TestDraftKeepsOnlyNeededPausesAndReads(t *testing.T) {
	s := newSession()
	s.open(shop)
	s.do(time.Minute, Step{Action: "screenshot"})
	s.do(time.Minute, Step{Action: "click", Locator: Locator{Target: "#go"}})
	s.do(750*time.Millisecond, Step{Action: "run_js", Script: "1"})
	s.do(time.Minute, Step{Action: "extract_text"})
	s.do(time.Minute, Step{Action: "extract_text"})
	s.do(time.Minute, Step{Action: "screenshot"})
	s.wantSteps(t, shop, 0, "navigate,url:"+shop, "click,target:#go,wait_after:0.7", "run_js,script:1,wait_after:2", "extract_text", "screenshot")
}

func TestDraftHoldsNoSecret(t *testing.T) {
	s := newSession()
	s.secrets.Add("from the vault")
	s.NoteCode("123456", "item-1")
	s.open(shop)
	s.fill("#pw", "old one")
	s.fill("#pw", "new one")
	s.fill("#pw", "new one")
	s.fill("#code", "123456")
	s.do(0, Step{Action: "run_js", Script: "f('from the vault')"})
	draft := s.wantSteps(t, shop, 0, "navigate,url:"+shop,
		"fill,target:#pw,text:{{password}}", "fill,target:#pw,text:{{password2}}", "fill,target:#pw,text:{{password2}}",
		"fill,target:#code,totp:item-1", "run_js,script:f('{{secret}}')")
	if diff := cmp.Diff([]string{"password", "password2", "secret"}, draft.Playbook.Variables); diff != "" {
		t.Error(diff)
	}
}

func TestDraftHoldsNoEarlierPassword(t *testing.T) {
	s := newSession()
	s.fill("#pw", "admin")
	s.fill("#pw", "long & old")
	s.open(shop + "admin?p=long+%26+old")
	s.wantSteps(t, "", 1, "navigate,url:"+shop+"admin?p={{secret|url}},wait_after:0")
}
