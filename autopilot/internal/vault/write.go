package vault

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/autopilot/internal/vault/totp"
)

// Fields are the parts of a login that can be written. An update leaves the
// empty ones as they are.
type Fields struct {
	Name, URL, Username, Password, TOTP, FolderID string
}

// Create adds a login, unless its name is taken.
func (v *Vault) Create(ctx context.Context, f Fields) (Item, error) {
	if strings.TrimSpace(f.Name) == "" {
		return Item{}, errors.New("name is empty; give the login a name")
	}
	if f.FolderID != "" && uuid.Validate(f.FolderID) != nil {
		return Item{}, errors.New("folder_id is not an id; take one from `bw list folders`, or leave it out")
	}
	sent := false
	return v.write(ctx, f, func(items []Item) (change, error) {
		taken := filter(items, func(it Item) bool { return it.isNamed(f.Name) })
		if sent && len(taken) == 1 {
			return change{target: taken[0], done: true}, nil
		}
		if len(taken) > 0 {
			return change{}, nameTaken(taken)
		}
		sent = true
		return change{fields: f}, nil
	})
}

// Update changes the login with an id, name or address, and keeps all that f
// does not mention. A URL replaces all of its addresses.
func (v *Vault) Update(ctx context.Context, idOrURL string, f Fields) (Item, error) {
	if f == (Fields{}) {
		return Item{}, errors.New("nothing to change; give name, url, username, password or totp_secret")
	}
	ref := Ref{Item: idOrURL}
	return v.write(ctx, f, func(items []Item) (change, error) {
		target, err := ref.choose(items, false)
		if err != nil {
			return change{}, err
		}
		ref.Item = target.ID
		return change{target: target, fields: f}, checkRename(items, target, f.Name)
	})
}

// Upsert updates the login for f's URL and username, or creates it.
func (v *Vault) Upsert(ctx context.Context, f Fields) (Item, error) {
	if _, ok := parsePage(f.URL); !ok {
		return Item{}, errors.New("url is not a web address; give one such as https://example.com/login")
	}
	return v.write(ctx, f, func(items []Item) (change, error) {
		switch found := filter(items, func(it Item) bool { return it.Matches(f.URL) && it.isAccount(f.Username) }); len(found) {
		case 0:
			// Several accounts on one site may share the default name.
			created := f
			created.Name = cmp.Or(f.Name, URI{Text: f.URL}.String())
			return change{fields: created}, checkRename(items, Item{}, f.Name)
		case 1:
			return change{target: found[0], fields: Fields{Name: f.Name, Password: f.Password, TOTP: f.TOTP}}, checkRename(items, found[0], f.Name)
		default:
			return change{}, fmt.Errorf("%d logins match that url and username; call update_login with one id: %s", len(found), describe(found))
		}
	})
}

// Trash moves the login with an id, name or address to Bitwarden's trash.
func (v *Vault) Trash(ctx context.Context, idOrURL string) (Item, error) {
	var sent Item
	return v.write(ctx, Fields{}, func(items []Item) (change, error) {
		target, err := Ref{Item: cmp.Or(sent.ID, idOrURL)}.choose(items, false)
		if sent.ID != "" && errors.Is(err, errNoMatch) {
			return change{target: sent, done: true}, nil
		}
		sent = target
		return change{target: target, trash: true}, err
	})
}

func checkRename(items []Item, target Item, name string) error {
	taken := filter(items, func(it Item) bool { return it.isNamed(name) })
	if name != "" && !target.isNamed(name) && len(taken) > 0 {
		return nameTaken(taken)
	}
	return nil
}

func nameTaken(by []Item) error {
	return fmt.Errorf("a login with that name already exists: %s; choose another name, or change it with update_login", describe(by))
}

// A change is one write. With no target it creates a login.
type change struct {
	target Item
	fields Fields
	trash  bool
	// done means that an earlier attempt, whose answer was lost, took effect.
	done bool
}

// write plans a change on the freshly synced logins and makes it. If the daemon
// is lost on the way, plan is asked again.
func (v *Vault) write(ctx context.Context, f Fields, plan func([]Item) (change, error)) (result Item, err error) {
	v.secrets.Add(f.Password)
	if f.TOTP != "" {
		generator, err := totp.Parse(f.TOTP)
		if err != nil {
			return Item{}, fmt.Errorf("totp_secret: %w", err)
		}
		v.secrets.Add(generator.Seed)
	}
	err = v.with(ctx, func(s *session) error {
		if err := v.trySync(ctx, s, false); err != nil {
			return err
		}
		items, err := s.logins(ctx)
		if err != nil {
			return err
		}
		c, err := plan(items)
		if err != nil {
			return err
		}
		// Giving up on a write that has begun would only hide its outcome.
		if result, err = s.apply(context.WithoutCancel(ctx), c); err != nil {
			return err
		}
		s.fresh = false
		_ = v.trySync(ctx, s, false) // the write stands; a lost daemon is the next call's concern
		return nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%w; the change may have been saved, so check with list_logins first", err)
	}
	return result, err
}

func (s *session) apply(ctx context.Context, c change) (Item, error) {
	switch {
	case c.done:
		return c.target, nil
	case c.trash:
		return c.target, s.trash(ctx, c.target.ID)
	}
	body, err := c.fields.over(c.target.raw)
	if err != nil {
		return Item{}, err
	}
	stored, err := s.save(ctx, c.target.ID, body)
	if err != nil {
		return Item{}, fmt.Errorf("save the login: %w", err)
	}
	item, _, err := decodeItem(stored)
	return item, err
}

// over returns a whole item with the fields set. bw blanks what a write leaves
// out, passkeys included, so everything else is passed through unread.
func (f Fields) over(raw json.RawMessage) ([]byte, error) {
	item := map[string]any{"type": typeLogin}
	if raw != nil {
		if err := json.Unmarshal(raw, &item); err != nil {
			return nil, err
		}
	}
	login, ok := item["login"].(map[string]any)
	if !ok {
		login = map[string]any{}
		item["login"] = login
	}
	set := func(object map[string]any, key, value string) {
		if value != "" {
			object[key] = value
		}
	}
	set(item, "name", f.Name)
	set(item, "folderId", f.FolderID)
	set(login, "username", f.Username)
	set(login, "password", f.Password)
	set(login, "totp", f.TOTP)
	if f.URL != "" {
		login["uris"] = []map[string]any{{"uri": f.URL, "match": nil}}
	}
	return json.Marshal(item)
}
