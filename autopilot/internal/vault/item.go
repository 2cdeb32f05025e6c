package vault

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const typeLogin = 1

// Item is a login. Its secrets leave it only through [Vault.Password] and
// [Vault.Code], which apply the rules for handing them out.
type Item struct {
	ID, Name, Username string
	URIs               []URI
	// Reprompt is the owner's wish to type the master password for each use.
	Reprompt bool

	password, totp string
	// raw is the item as bw gave it, which an update must give back whole.
	raw json.RawMessage
}

// HasTOTP reports whether the item can produce one-time codes.
func (it Item) HasTOTP() bool { return strings.TrimSpace(it.totp) != "" }

// HasPassword reports whether the item has a password.
func (it Item) HasPassword() bool { return it.password != "" }

// String names the item for a message.
func (it Item) String() string { return fmt.Sprintf("%.100q", it.Name) }

// decodeItem reports false for a note, card or any other kind of item.
func decodeItem(raw json.RawMessage) (_ Item, isLogin bool, err error) {
	var wire struct {
		ID       string `json:"id"`
		Name     string `json:"name"`
		Type     int    `json:"type"`
		Reprompt int    `json:"reprompt"`
		Login    struct {
			Username string `json:"username"`
			Password string `json:"password"`
			TOTP     string `json:"totp"`
			URIs     []URI  `json:"uris"`
		} `json:"login"`
	}
	if err := json.Unmarshal(raw, &wire); err != nil {
		return Item{}, false, fmt.Errorf("read an item from bw: %w", err)
	}
	return Item{
		ID: wire.ID, Name: wire.Name, Username: wire.Login.Username, Reprompt: wire.Reprompt != 0,
		URIs:     slices.DeleteFunc(wire.Login.URIs, func(u URI) bool { return strings.TrimSpace(u.Text) == "" }),
		password: wire.Login.Password, totp: wire.Login.TOTP, raw: raw,
	}, wire.Type == typeLogin, nil
}

// logins returns every login outside the trash, by name.
func (s *session) logins(ctx context.Context) ([]Item, error) {
	list, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	var items []Item
	for _, raw := range list {
		item, isLogin, err := decodeItem(raw)
		if err != nil {
			return nil, err
		}
		if isLogin {
			items = append(items, item)
		}
	}
	slices.SortFunc(items, func(a, b Item) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.ID, b.ID))
	})
	return items, nil
}
