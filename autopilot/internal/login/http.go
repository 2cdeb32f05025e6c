package login

import (
	"context"
	"fmt"
)

// needsHTTPLogin reports whether HTTP authentication is the only way in. A site
// that tries Kerberos first sends its login form along with the demand.
func (a *attempt) needsHTTPLogin(ctx context.Context) bool {
	if !a.page.AsksForHTTPLogin() {
		return false
	}
	v, err := a.look(ctx)
	lead, _ := v.lead()
	return err != nil || lead == nil
}

// answerHTTP logs in to a site that asks by HTTP authentication, and has no form.
func (a *attempt) answerHTTP(ctx context.Context) error {
	address := a.page.URL()
	if err := a.item.Permits(address); err != nil {
		return err
	}
	if !a.item.HasPassword() {
		return fmt.Errorf("%s has no password; add one with update_login", a.item)
	}
	password, err := a.vault.Password(a.item)
	if err != nil {
		return err
	}
	a.guard.remember(password)
	if err := a.page.AnswerHTTPLogin(ctx, address, a.item.Username, password); err != nil {
		return err
	}
	a.result.FieldsFilled = []string{usernamePart, passwordPart}
	a.result.UsernameField = "HTTP authentication"
	a.result.PasswordField = "HTTP authentication"
	a.result.Submitted = true
	return nil
}
