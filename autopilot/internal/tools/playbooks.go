package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/batch"
	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

// Playbooks declares the tools that save, replay and review playbooks.
func Playbooks(player *playbook.Player, recorder *playbook.Recorder, batches *batch.Runner) []tool.Tool {
	p := playbookTools{player: player, recorder: recorder, batches: batches}
	runs := runTools{player.Ledger}
	return []tool.Tool{
		tool.Read("list_playbooks", "List saved playbooks. Check before doing a task by hand.", p.list),
		tool.Act("save_playbook", "Save a task for replay. Without steps, saves what was just done, or its last N actions.", p.save).InOrder(),
		tool.Act("run_playbook", "Replay a playbook. from_step resumes a failed run.", p.run).WithTimeout(player.Timeout + playbook.DumpTime).InOrder(),
		tool.Act("delete_playbook", "Delete a playbook.", p.delete),
		tool.Read("playbook_run_list", "Past runs, newest first.", runs.list),
		tool.Read("playbook_run_get", "One run's ledger.", runs.get),
	}
}

type playbookTools struct {
	player   *playbook.Player
	recorder *playbook.Recorder
	batches  *batch.Runner
}

type listPlaybooksArgs struct {
	URLMatch string `json:"url_match,omitempty"`
	Offset   int    `json:"offset,omitempty" min:"0"`
}

type playbookRow struct {
	Name         string   `json:"name"`
	StartURL     string   `json:"start_url"`
	Description  string   `json:"description"`
	Steps        int      `json:"steps"`
	Variables    []string `json:"variables,omitempty"`
	SuccessCount int      `json:"success_count"`
	FailCount    int      `json:"fail_count"`
	LastSuccess  *string  `json:"last_success"`
	// Error is why the file cannot be read.
	Error string `json:"error,omitempty"`
}

func (p playbookTools) list(_ context.Context, in listPlaybooksArgs) (tool.Reply, error) {
	const maxField = 1000
	names, err := p.player.Store.Names()
	if err != nil {
		return tool.Reply{}, err
	}
	var rows []playbookRow
	for _, name := range names {
		book, err := p.player.Store.Load(name)
		if !strings.Contains(strings.ToLower(book.StartURL), strings.ToLower(in.URLMatch)) {
			continue
		}
		row := playbookRow{
			Name: name, StartURL: phrase.Clip(book.StartURL, maxField), Description: phrase.Clip(book.Description, maxField),
			Steps: len(book.Steps), Variables: book.Needs(),
			SuccessCount: book.SuccessCount, FailCount: book.FailCount, LastSuccess: book.LastSuccess,
		}
		if err != nil {
			row.Error = err.Error()
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return tool.Encode("No playbooks found")
	}
	return arrayFrom(rows, in.Offset)
}

type savePlaybookArgs struct {
	Name        string          `json:"name"`
	StartURL    string          `json:"start_url,omitempty" max:"8000"`
	Description string          `json:"description,omitempty" max:"8000"`
	Steps       json.RawMessage `json:"steps,omitempty" type:"array,string" jsonschema:"[{action,…}]: navigate(url), click, fill(text), wait_for(text), if, for_each… Elements by target, or role and name. Strings take {{var}}"`
	Profile     string          `json:"profile,omitempty"`
	Vars        playbook.Vars   `json:"vars,omitempty" type:"object" jsonschema:"{name: value just used} to make variables"`
	Last        int             `json:"last,omitempty" min:"0"`
	AlreadyDone json.RawMessage `json:"already_done,omitempty" type:"array,string" items:"object" jsonschema:"Steps that pass if the record exists"`
}

func (p playbookTools) save(ctx context.Context, in savePlaybookArgs) (string, error) {
	book := playbook.Playbook{Name: in.Name, StartURL: in.StartURL, Description: in.Description, Profile: in.Profile}
	path, err := p.player.Store.Path(in.Name)
	if err != nil {
		return "", err
	}
	var draft playbook.Draft
	switch recorded := len(in.Steps) == 0 || string(in.Steps) == `""`; {
	case recorded:
		draft, err = p.draft(ctx, book, in)
		book = draft.Playbook
	case len(in.Vars) > 0 || in.Last > 0:
		err = errors.New("vars and last are for saving what was just done; with steps, write {{name}} in them")
	default:
		book.Steps, err = playbook.SplitSteps(in.Steps)
		draft.Warnings = book.Unchecked()
	}
	if err != nil {
		return "", err
	}
	if given := string(in.AlreadyDone); given != "" && given != `""` && given != "[]" {
		if book.AlreadyDone, err = playbook.SplitSteps(in.AlreadyDone); err != nil {
			return "", fmt.Errorf("already_done: %w", err)
		}
	}
	warnings, err := book.Check(p.player.Secrets.Contains)
	if err != nil {
		return "", fmt.Errorf("nothing was saved: %w", err)
	}
	if err := p.player.Store.Save(book); err != nil {
		return "", err
	}
	p.recorder.EndTask(draft.Source)
	return savedReply(book, path, draft, warnings), nil
}

// lateSubmit is how long after the last action a page's timer may still submit for it.
const lateSubmit = 2500 * time.Millisecond

// draft first lets the last action finish, so that the recording has its evidence.
func (p playbookTools) draft(ctx context.Context, book playbook.Playbook, in savePlaybookArgs) (playbook.Draft, error) {
	profiles := p.player.Profiles
	if book.Profile != "" {
		book.Profile = profiles.Canonical(book.Profile)
	}
	if err := awaitProfile(ctx, profiles, book); err != nil {
		return playbook.Draft{}, err
	}
	source, err := p.recorder.Source(book)
	if err != nil {
		return playbook.Draft{}, err
	}
	finish := func(ctx context.Context, s *profile.Session) error { return s.AwaitSubmit(ctx, lateSubmit) }
	if err := inTurn(profiles, profiles.UseIfRunning)(ctx, source, finish); err != nil {
		return playbook.Draft{}, err
	}
	return p.recorder.Draft(book, in.Vars, in.Last)
}

// awaitProfile waits for the earlier calls on a playbook's profile, if it names one.
func awaitProfile(ctx context.Context, profiles *profile.Manager, book playbook.Playbook) error {
	name, err := book.ProfileName()
	if err != nil {
		return ctx.Err()
	}
	return tool.AwaitTurn(ctx, profiles.Canonical(name))
}

// savedReply shows recorded steps, which their caller has not seen.
func savedReply(book playbook.Playbook, path string, draft playbook.Draft, warnings []string) string {
	const maxLines, maxLine = 50, 250
	lines := []string{fmt.Sprintf("Saved playbook %q with %d steps at %s", book.Name, len(book.Steps), path)}
	if needs := book.Needs(); len(needs) > 0 {
		lines = append(lines, "Run it with vars: "+strings.Join(needs, ", "))
	}
	if draft.Earlier > 0 {
		lines = append(lines, fmt.Sprintf("%d earlier actions were left out; to include them, save again with last=%d.", draft.Earlier, draft.Earlier+draft.Actions))
	}
	if forLogin := book.LoginNeeds(); len(forLogin) > 0 {
		lines = append(lines, "If it has to log in, it also needs: "+strings.Join(forLogin, ", "))
	}
	var details []string
	for _, check := range book.Checks() {
		details = append(details, "Check: "+phrase.Clip(check, 2*maxLine))
	}
	for _, warning := range draft.Warnings {
		details = append(details, "Warning: "+warning)
	}
	details = append(details, warnings...)
	for i, step := range draft.Playbook.Steps {
		details = append(details, fmt.Sprintf("%d %s", i, phrase.Clip(string(step), maxLine)))
	}
	if left := len(details) - maxLines; left > 0 {
		details = append(details[:maxLines], fmt.Sprintf("[%d more; the file has every step]", left))
	}
	return strings.Join(append(lines, details...), "\n")
}

type runPlaybookArgs struct {
	Name     string            `json:"name"`
	Vars     playbook.Vars     `json:"vars,omitempty" type:"object"`
	FromStep playbook.Position `json:"from_step,omitempty" type:"integer,string"`
	Profile  string            `json:"profile,omitempty" max:"300"`
	Resend   bool              `json:"resend,omitempty" jsonschema:"Repeat a submit whose outcome is unknown"`
	Rows     rowArgs           `json:",inline"`
}

func (p playbookTools) run(ctx context.Context, in runPlaybookArgs) (tool.Reply, error) {
	book, _ := p.player.Store.Load(in.Name) // the run reports a file that cannot be read
	book.Profile = cmp.Or(in.Profile, book.Profile)
	if err := awaitProfile(ctx, p.player.Profiles, book); err != nil {
		return tool.Reply{}, err
	}
	if in.Rows != (rowArgs{}) {
		return p.runRows(ctx, in)
	}
	report := p.player.Run(ctx, playbook.Request{
		Name: in.Name, Vars: in.Vars, From: in.FromStep, Profile: in.Profile, Resend: in.Resend,
		Progress: func(done, total int, message string) { tool.Progress(ctx, done, total, message) },
	})
	p.recorder.EndTask(p.player.Profiles.Canonical(report.Profile))
	return RunReply(report, tool.MaxText), nil
}

type deletePlaybookArgs struct {
	Name string `json:"name"`
}

func (p playbookTools) delete(_ context.Context, in deletePlaybookArgs) (string, error) {
	if err := p.player.Store.Delete(in.Name); err != nil {
		return "", err
	}
	return fmt.Sprintf("Playbook %q deleted", in.Name), nil
}
