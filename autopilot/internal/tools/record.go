package tools

import (
	"context"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
)

func (b *Browser) record(s *profile.Session, step playbook.Step) { b.recordOn(s, step, "", nil) }

// recordOn takes the target as the caller gave it, and the element that it meant.
func (b *Browser) recordOn(s *profile.Session, step playbook.Step, target string, on *page.Element) {
	step.Target = target
	b.Recorder.Record(s, playbook.Action{Step: step, On: on})
}

func (b *Browser) recordDialog(s *profile.Session, in dialogArgs) {
	b.record(s, playbook.Step{Action: "handle_dialog", Accept: &in.Accept, Text: unlessEmpty(in.Text)})
}

func (b *Browser) recordWait(s *profile.Session, in waitArgs, awaited *page.Element) {
	step := playbook.Step{Action: "wait_for", Locator: playbook.Locator{Target: in.Target}, Text: unlessEmpty(in.Text), URL: in.URL, Gone: in.Gone}
	b.Recorder.Record(s, playbook.Action{Step: step, On: awaited, Timeout: seconds(in.Seconds)})
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func clickAction(mode string) string {
	if mode == "" {
		return "click"
	}
	return mode + "_click"
}

// behindRef describes the element of a ref, for an action that does not. Any
// other target can be recorded as it is.
func behindRef(ctx context.Context, s *profile.Session, target string) *page.Element {
	if !page.IsRef(target) {
		return nil
	}
	found, err := s.Find(ctx, target)
	if err != nil || len(found) == 0 {
		return nil
	}
	return found[0]
}

// recordLogin names the item by id, so that a replay never has to choose among accounts.
func (v vaultTools) recordLogin(s *profile.Session, in fillLoginOptions, itemID string) {
	v.recorder.Record(s, playbook.Action{Step: playbook.Step{Action: "fill_login", Login: playbook.Login{
		VaultItem: itemID, UsernameSelector: in.UsernameSelector, PasswordSelector: in.PasswordSelector,
		PasswordMode: in.PasswordMode, Submit: in.Submit,
	}}})
}
