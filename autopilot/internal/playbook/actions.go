package playbook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/login"
	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/vault"
)

// The kinds of [Result].
const (
	ScreenshotResult = "screenshot"
	TextResult       = "text"
	ScriptResult     = "js"
	loginResult      = "login"
	warningResult    = "warning"
	variantResult    = "variant"
	assertResult     = "assert"
)

func (r *replay) navigate(ctx context.Context, s Step) error {
	r.opened = cmp.Or(s.URL, r.book.StartURL)
	if err := r.page.Navigate(ctx, r.opened); err != nil {
		return err
	}
	return r.checkLoggedIn()
}

// travel loads the answer to a form by its address, unless the step says to send the form again.
func (r *replay) travel(ctx context.Context, s Step) error {
	err := r.page.Travel(ctx, s.Action, s.Resend)
	if errors.Is(err, page.ErrWouldResend) {
		r.page.Note(page.Notice, "The page was the answer to a form, so its address was opened in place of sending the form again.")
		return r.page.Navigate(ctx, r.page.URL())
	}
	return err
}

func (r *replay) click(ctx context.Context, s Step) error {
	mode := map[string]string{"double_click": "double", "triple_click": "triple", "right_click": "right"}[s.Action]
	if !s.isSet() {
		_, err := r.page.ClickAt(ctx, int(s.X.or(0)), int(s.Y.or(0)), mode, s.Modifiers...)
		return err
	}
	click := func(target string) (*page.Element, error) { return r.page.Click(ctx, target, mode, s.Modifiers...) }
	if s.Checked != nil {
		return r.setTick(ctx, s, click)
	}
	return r.on(ctx, s, click)
}

func (r *replay) hover(ctx context.Context, s Step) error {
	return r.on(ctx, s, func(target string) (*page.Element, error) { return r.page.Hover(ctx, target) })
}

func (r *replay) fill(ctx context.Context, s Step) error {
	return r.on(ctx, s, func(target string) (*page.Element, error) {
		text, err := r.textToType(ctx, s)
		if err != nil {
			return nil, err
		}
		field, err := r.page.Fill(ctx, target, text)
		r.hideIfPassword(field, text)
		return field, err
	})
}

func (r *replay) textToType(ctx context.Context, s Step) (string, error) {
	if s.TOTP == "" {
		return s.text(), nil
	}
	item, err := r.Filler.Vault.Find(ctx, vault.Ref{Item: s.TOTP, Account: s.Account})
	if err != nil {
		return "", err
	}
	return r.Filler.Vault.Code(ctx, item)
}

func (r *replay) selectOption(ctx context.Context, s Step) error {
	values := s.Values
	if s.Value != nil {
		values = append([]string{*s.Value}, values...)
	}
	return r.on(ctx, s, func(target string) (*page.Element, error) { return r.page.Select(ctx, target, values...) })
}

// focus does nothing for a step that names no element.
func (r *replay) focus(ctx context.Context, s Step) error {
	if !s.isSet() {
		return nil
	}
	return r.on(ctx, s, func(target string) (*page.Element, error) { return r.page.Focus(ctx, target) })
}

func (r *replay) typeText(ctx context.Context, s Step) error {
	if err := r.focus(ctx, s); err != nil {
		return err
	}
	text, err := r.textToType(ctx, s)
	if err != nil {
		return err
	}
	field, err := r.typeWithValues(ctx, text)
	r.hideIfPassword(field, text)
	if err != nil {
		return err
	}
	return r.checkTyped(ctx, s, field)
}

func (r *replay) hideIfPassword(field *page.Element, text string) {
	if field != nil && field.Password {
		r.Secrets.Add(text)
	}
}

func (r *replay) press(ctx context.Context, s Step) error {
	if err := r.focus(ctx, s); err != nil {
		return err
	}
	return r.page.Press(ctx, cmp.Or(s.Key, "Enter"))
}

func (r *replay) wait(ctx context.Context, s Step) error {
	return sleep(ctx, s.Seconds.seconds(2*time.Second))
}

func (r *replay) waitFor(ctx context.Context, s Step) error {
	// A sign of success will not follow a refusal, and a batch would wait for it on every such row.
	if s.Seconds == "" && r.isRefused() {
		r.patience = min(r.patience, afterDocument)
	}
	condition := page.Condition{Text: s.text(), Target: s.selector(), URL: s.URL, Gone: s.Gone, Timeout: r.patience}
	if s.Role != "" || s.Record != nil {
		if err := r.awaitElement(ctx, s.Locator, s.Gone); err != nil || condition.Text+condition.URL == "" {
			return err
		}
		condition.Target = ""
	}
	return r.page.Wait(ctx, condition)
}

func (r *replay) answerDialog(ctx context.Context, s Step) error {
	if err := r.until(ctx, "no dialog opened", r.page.AwaitsAnswer); err != nil {
		return err
	}
	return r.page.AnswerDialog(ctx, *s.Accept, s.text())
}

func (r *replay) fail(ctx context.Context, s Step) error {
	if r.isLookup {
		return r.absence(ctx)
	}
	return errors.New(cmp.Or(s.Error, "the playbook reached a fail step"))
}

func (r *replay) screenshot(ctx context.Context, s Step) (Result, error) {
	shot := page.Shot{FullPage: s.FullPage}
	var err error
	if s.isSet() {
		if shot.Target, err = r.locate(ctx, s.Locator); err != nil {
			return Result{}, err
		}
	}
	image, err := r.page.Screenshot(ctx, shot)
	return Result{Type: ScreenshotResult, Text: fmt.Sprintf("%s, %d bytes", image.MIMEType, len(image.Data)), Image: image}, err
}

func (r *replay) savePDF(ctx context.Context, s Step) (Result, error) {
	file, size, err := r.page.SavePDF(ctx, s.Path)
	return Result{Type: TextResult, Text: fmt.Sprintf("Saved %s (%d bytes)", file, size)}, err
}

func (r *replay) snapshot(ctx context.Context, s Step) (Result, error) {
	outline, err := r.page.Snapshot(ctx, s.Query)
	return Result{Type: TextResult, Text: outline}, err
}

func (r *replay) extractText(ctx context.Context, _ Step) (Result, error) {
	text, err := r.page.TextWithDocuments(ctx)
	return Result{Type: TextResult, Text: text}, err
}

func (r *replay) assert(ctx context.Context, s Step) (Result, error) {
	value, err := r.page.RunScript(ctx, s.Script)
	if err != nil {
		return Result{}, err
	}
	expected := falsy
	if s.Expect == "" || s.Expect == truthy {
		expected = truthy
	}
	if value.Truthy != (expected == truthy) {
		got := cmp.Or(r.Secrets.Mask(string(value.JSON)), "undefined")
		if value.Withheld {
			got = "one that is withheld"
		}
		return Result{}, errors.New(cmp.Or(s.Error, fmt.Sprintf("expected a %s value, got %.200s", expected, got)))
	}
	return Result{Type: assertResult, Text: "passed: " + expected}, nil
}

func (r *replay) fillLogin(ctx context.Context, s Step) (Result, error) {
	if s.SkipAt != "" && withoutQuery(r.page.URL()) == s.SkipAt {
		return Result{Type: loginResult, Text: "skipped: already logged in"}, nil
	}
	filled, err := r.Filler.Fill(ctx, r.page, login.Request{
		URL: cmp.Or(s.URL, r.book.StartURL), VaultItem: s.VaultItem, Account: s.Account,
		UsernameSelector: s.UsernameSelector, PasswordSelector: s.PasswordSelector,
		PasswordMode: s.PasswordMode, SkipUsername: s.SkipUsername, Submit: s.Submit,
	})
	if err != nil {
		return Result{}, err
	}
	text, err := marshal(filled)
	return Result{Type: loginResult, Text: string(text)}, err
}

func (r *replay) detectVariant(ctx context.Context, s Step) (Result, error) {
	var tried []string
	for _, variant := range s.Variants {
		found, err := r.page.Find(ctx, variant.Selector)
		if err != nil {
			return Result{}, fmt.Errorf("variant %s: %w", variant.Name, err)
		}
		if slices.ContainsFunc(found, inTopDocument) {
			r.variant = variant.Name
			return Result{Type: variantResult, Text: variant.Name}, nil
		}
		tried = append(tried, variant.Name)
	}
	return Result{}, errors.New(cmp.Or(s.FallbackError, fmt.Sprintf("the page is none of the variants %q", tried)))
}

func (r *replay) whenVariant(ctx context.Context, s Step) (Result, error) {
	if len(r.resume) > 0 {
		r.variant = s.Name
	}
	if r.variant != s.Name {
		return Result{Type: variantResult, Text: "skipped " + s.Name}, nil
	}
	return Result{}, r.steps(ctx, s.Steps, r.at)
}
