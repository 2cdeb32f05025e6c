package rehearsal

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// Credential is a sign-in that a process can ask for by name.
type Credential struct {
	Username   string            `json:"username"`
	Password   string            `json:"password"`
	Properties map[string]string `json:"properties,omitempty"`
}

// Credentials stands in for the credential store.
type Credentials map[string]Credential

// Call is the [Object] for the Credentials class.
func (c Credentials) Call(_ context.Context, action string, in Values) (Values, error) {
	if action != "Get" && action != "Get Property" {
		return nil, unsupported("the Credentials action %s", action)
	}
	name := in.text("Credentials Name")
	credential, found := c[name]
	if !found {
		return nil, unsupported("reading Blue Prism's credential %q; give a test account in credentials", name)
	}
	if action == "Get Property" {
		property, found := credential.Properties[in.text("Property Name")]
		if !found {
			return nil, unsupported("reading the property %q of the credential %q; give it in credentials, under properties", in.text("Property Name"), name)
		}
		return Values{"Property Value": expr.PasswordOf(property)}, nil
	}
	return Values{
		"Username":    expr.TextOf(credential.Username),
		"Password":    expr.PasswordOf(credential.Password),
		"Expiry Date": expr.Zero(expr.Date),
		"Status":      expr.TextOf("Valid"),
	}, nil
}

// ParseCredentials reads JSON, which may be blank. Its error quotes none of it.
func ParseCredentials(text string) (Credentials, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var credentials Credentials
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&credentials) != nil || decoder.More() {
		return nil, errors.New(`want JSON such as {"Portal":{"username":"robot","password":"..."}}`)
	}
	return credentials, nil
}
