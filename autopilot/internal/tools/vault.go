package tools

import (
	"context"
	"math"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/login"
	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
	"example.com/rpa-mcp.git/autopilot/internal/vault"
	"example.com/rpa-mcp.git/shared/gate"
	"example.com/rpa-mcp.git/shared/tool"
)

// Vault declares the credential tools.
func Vault(filler *login.Filler, profiles *profile.Manager, recorder *playbook.Recorder) []tool.Tool {
	v := vaultTools{filler, filler.Vault, filler.Guard, profiles, recorder}
	return []tool.Tool{
		tool.Read("list_logins", "Search Bitwarden logins. Never shows passwords.", v.list),
		tool.Act("fill_login", "Fill the open page's username, password or one-time code from Bitwarden, unseen. submit=true sends every step.", v.fill).InOrder(),
		tool.Act("instance_fill_login", "fill_login on an instance.", v.fillInstance).InOrder(),
		tool.Read("get_totp", "A login's current one-time code.", v.code),
		tool.Read("vault_status", "Vault state and age.", v.status),
		tool.Add("create_login", "Add a login.", v.create),
		tool.Write("update_login", "Change the given fields of a login. url replaces all its URLs.", v.checkUpdate, v.update),
		tool.Act("upsert_login", "Create or update the login for a url and username, as after a sign-up.", v.upsert),
		tool.Write("delete_login", "Move a login to the trash.", confirmDelete, v.delete),
		tool.Write("reveal_credentials", "Last resort: show a password. Audited.", v.checkReveal, v.reveal),
	}
}

type vaultTools struct {
	filler   *login.Filler
	vault    *vault.Vault
	guard    *login.Guard
	profiles *profile.Manager
	recorder *playbook.Recorder
}

type listLoginsArgs struct {
	Query  string `json:"query,omitempty"`
	Offset int    `json:"offset,omitempty" min:"0"`
}

type loginRow struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Username string   `json:"username"`
	HasTOTP  bool     `json:"has_totp"`
	URLs     []string `json:"urls"`
	Reprompt bool     `json:"reprompt,omitempty"`
}

func (v vaultTools) list(ctx context.Context, in listLoginsArgs) (tool.Reply, error) {
	items, err := v.vault.Search(ctx, in.Query)
	if err != nil {
		return tool.Reply{}, err
	}
	rows := make([]loginRow, len(items))
	for i, item := range items {
		rows[i] = loginRow{item.ID, item.Name, item.Username, item.HasTOTP(), []string{}, item.Reprompt}
		for _, uri := range item.URIs {
			rows[i].URLs = append(rows[i].URLs, uri.String())
		}
	}
	return arrayFrom(rows, in.Offset)
}

type fillLoginOptions struct {
	URL              string `json:"url"`
	UsernameSelector string `json:"username_selector,omitempty"`
	PasswordSelector string `json:"password_selector,omitempty"`
	VaultItem        string `json:"vault_item,omitempty"`
	PasswordMode     string `json:"password_mode,omitempty" enum:"value,keystroke"`
	Account          string `json:"account,omitempty"`
	Submit           bool   `json:"submit,omitempty"`
}

type fillLoginArgs struct {
	fillLoginOptions
	Profile string `json:"profile,omitempty"`
}

func (v vaultTools) fill(ctx context.Context, in fillLoginArgs) (result login.Result, err error) {
	if in.Profile == "" {
		if in.Profile, err = profile.NameFor(in.URL); err != nil {
			return result, err
		}
	}
	err = inTurn(v.profiles, v.profiles.Use)(ctx, in.Profile, v.filling(in.fillLoginOptions, &result))
	return result, err
}

type instanceFillLoginArgs struct {
	InstanceID string `json:"instance_id"`
	fillLoginOptions
}

func (v vaultTools) fillInstance(ctx context.Context, in instanceFillLoginArgs) (result login.Result, err error) {
	err = inTurn(v.profiles, v.profiles.UseInstance)(ctx, in.InstanceID, v.filling(in.fillLoginOptions, &result))
	return result, err
}

func (v vaultTools) filling(in fillLoginOptions, result *login.Result) func(context.Context, *profile.Session) error {
	return func(ctx context.Context, s *profile.Session) (err error) {
		*result, err = v.filler.Fill(ctx, s.Page, login.Request{
			URL: in.URL, VaultItem: in.VaultItem, Account: in.Account, Submit: in.Submit,
			UsernameSelector: in.UsernameSelector, PasswordSelector: in.PasswordSelector, PasswordMode: in.PasswordMode,
		})
		if err == nil {
			v.recordLogin(s, in, result.ItemID)
		}
		return err
	}
}

type loginArgs struct {
	VaultItem string `json:"vault_item"`
	Account   string `json:"account,omitempty" jsonschema:"Username, if several match"`
}

func (v vaultTools) find(ctx context.Context, in loginArgs) (vault.Item, error) {
	return v.vault.Find(ctx, vault.Ref{Item: in.VaultItem, Account: in.Account})
}

func (v vaultTools) code(ctx context.Context, in loginArgs) (tool.Reply, error) {
	item, err := v.find(ctx, in)
	if err != nil {
		return tool.Reply{}, err
	}
	code, err := v.vault.Code(ctx, item)
	v.recorder.NoteCode(code, item.ID)
	// A code may happen to contain a numeric password.
	return tool.Reply{Blocks: []tool.Block{{Text: code}}, Unmasked: true}, err
}

type vaultStatusArgs struct {
	Sync bool `json:"sync,omitempty"`
}

type vaultStatus struct {
	Transport        string    `json:"transport"`
	Status           string    `json:"status"`
	ItemCount        int       `json:"item_count"`
	ItemsWithTOTP    int       `json:"items_with_totp"`
	Email            string    `json:"email,omitempty"`
	LastSync         time.Time `json:"last_sync,omitzero"`
	SyncAgeMinutes   *float64  `json:"sync_age_minutes,omitempty"`
	SyncError        string    `json:"sync_error,omitempty"`
	ServeUnavailable string    `json:"serve_unavailable,omitempty"`
}

func (v vaultTools) status(ctx context.Context, in vaultStatusArgs) (vaultStatus, error) {
	status, err := v.vault.Status(ctx, in.Sync)
	if err != nil {
		return vaultStatus{}, err
	}
	out := vaultStatus{
		Transport: status.Transport, Status: "unlocked", ItemCount: status.Logins, ItemsWithTOTP: status.WithTOTP,
		Email: status.Email, LastSync: status.SyncedAt.UTC().Truncate(time.Second),
	}
	if !status.SyncedAt.IsZero() {
		out.SyncAgeMinutes = new(math.Round(max(0, time.Since(status.SyncedAt).Minutes())*10) / 10)
	}
	if status.SyncErr != nil {
		out.SyncError = status.SyncErr.Error()
	}
	if status.ServeErr != nil {
		out.ServeUnavailable = status.ServeErr.Error()
	} else if status.Transport == vault.CLI {
		out.ServeUnavailable = "AUTOPILOT_BW_TRANSPORT is cli"
	}
	return out, nil
}

type savedLogin struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func saved(item vault.Item, err error) (savedLogin, error) {
	return savedLogin{item.ID, item.Name}, err
}

type newLoginArgs struct {
	URL      string `json:"url" max:"5000"`
	Username string `json:"username" max:"700"`
	Password string `json:"password" max:"3500"`
	TOTP     string `json:"totp_secret,omitempty" max:"700"`
}

func (in newLoginArgs) fields(name, folderID string) vault.Fields {
	return vault.Fields{Name: name, URL: in.URL, Username: in.Username, Password: in.Password, TOTP: in.TOTP, FolderID: folderID}
}

type createLoginArgs struct {
	Name string `json:"name" max:"700"`
	newLoginArgs
	FolderID string `json:"folder_id,omitempty" max:"36"`
}

func (v vaultTools) create(ctx context.Context, in createLoginArgs) (savedLogin, error) {
	return saved(v.vault.Create(ctx, in.fields(in.Name, in.FolderID)))
}

type upsertLoginArgs struct {
	newLoginArgs
	Name string `json:"name,omitempty" max:"700"`
}

func (v vaultTools) upsert(ctx context.Context, in upsertLoginArgs) (savedLogin, error) {
	return saved(v.vault.Upsert(ctx, in.fields(in.Name, "")))
}

type updateLoginArgs struct {
	IDOrURL  string `json:"id_or_url"`
	Name     string `json:"name,omitempty" max:"700"`
	URL      string `json:"url,omitempty" max:"5000"`
	Username string `json:"username,omitempty" max:"700"`
	Password string `json:"password,omitempty" max:"3500"`
	TOTP     string `json:"totp_secret,omitempty" max:"700"`
}

func (in updateLoginArgs) fields() vault.Fields {
	return vault.Fields{Name: in.Name, URL: in.URL, Username: in.Username, Password: in.Password, TOTP: in.TOTP}
}

func (v vaultTools) checkUpdate(in updateLoginArgs) error { return v.guard.CheckUpdate(in.fields()) }

func (v vaultTools) update(ctx context.Context, in updateLoginArgs) (savedLogin, error) {
	return saved(v.vault.Update(ctx, in.IDOrURL, in.fields()))
}

type deleteLoginArgs struct {
	IDOrURL string `json:"id_or_url"`
	Confirm bool   `json:"confirm,omitempty"`
}

type deletedLogin struct {
	Deleted  bool   `json:"deleted"`
	ItemID   string `json:"item_id"`
	ItemName string `json:"item_name"`
}

func confirmDelete(in deleteLoginArgs) error {
	return gate.Confirm("deleting a login", "confirm", in.Confirm)
}

func (v vaultTools) delete(ctx context.Context, in deleteLoginArgs) (deletedLogin, error) {
	item, err := v.vault.Trash(ctx, in.IDOrURL)
	return deletedLogin{true, item.ID, item.Name}, err
}

type revealArgs struct {
	loginArgs
	Reason string `json:"reason"`
}

type revealedLogin struct {
	ItemID   string `json:"item_id"`
	ItemName string `json:"item_name"`
	Username string `json:"username"`
	Password string `json:"password"`
}

func (v vaultTools) checkReveal(in revealArgs) error { return v.guard.CheckReveal(in.Reason) }

func (v vaultTools) reveal(ctx context.Context, in revealArgs) (tool.Reply, error) {
	item, err := v.find(ctx, in.loginArgs)
	if err != nil {
		return tool.Reply{}, err
	}
	password, err := v.vault.Password(item)
	if err != nil {
		return tool.Reply{}, err
	}
	if err := v.guard.AuditReveal(item, in.Reason); err != nil {
		return tool.Reply{}, err
	}
	reply, err := tool.Encode(revealedLogin{item.ID, item.Name, item.Username, password})
	reply.Unmasked = true
	return reply, err
}
