package trial

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/scratch"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/userpath"
)

// Setting is the surroundings of a rehearsal.
type Setting struct {
	// Dir gets its log and the robot's files. It need not exist.
	Dir string
	// Base is the folder from which a relative local path starts.
	Base string
	// Credentials serve where the case has none of that name.
	Credentials rehearsal.Credentials
	Browser     browser.Options
	// Progress, if set, is told of each row of the log.
	Progress func(rows int, stage string)
}

// LocalPath finds a path that a case gives. One that was written on Windows serves elsewhere too.
func (s Setting) LocalPath(path string) string {
	path = filepath.FromSlash(strings.ReplaceAll(userpath.Unquote(path), `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Base, path)
}

// Run rehearses the process, action or page of some exports that a case names.
func Run(ctx context.Context, exports *model.Exports, c Case, setting Setting) (*Outcome, error) {
	page, err := findPage(exports, c)
	if err != nil {
		return nil, err
	}
	t, err := prepare(exports, page, nil, c, setting)
	if err != nil {
		return nil, err
	}
	queues := &rehearsal.Queues{}
	for _, queue := range t.queues {
		queues.Create(queue.Name, queue.KeyField, max(queue.MaxAttempts, 1))
	}
	return t.run(ctx, queues, filepath.Join(setting.Dir, "session.log"))
}

// findPage takes the only process, when a case names nothing.
func findPage(exports *model.Exports, c Case) (*model.Page, error) {
	processes := slices.DeleteFunc(slices.Clone(exports.Definitions), func(d *model.Definition) bool { return d.Object })
	if c.Definition == "" && c.Page == "" && len(processes) == 1 {
		return processes[0].Pages[0], nil
	}
	page, err := exports.FindPage(c.Definition, c.Page)
	if err != nil || c.Page != "" || !page.Definition.Object {
		return page, err
	}
	var actions []string
	for _, action := range page.Definition.Pages {
		if action.Published && !action.CleanUp {
			actions = append(actions, action.Name)
		}
	}
	return nil, fmt.Errorf("%s is an object; name one of its actions in page: %s", page.Definition.Name, phrase.Clip(strings.Join(actions, ", "), 2000))
}

// trial is a case that has been read and checked, and is ready to run once.
type trial struct {
	Case
	setting Setting
	// artifact is nil for an export.
	artifact *artifact.Artifact
	session  rehearsal.Session
	reader   valueReader
	// queues are those that the files define, by folded name.
	queues      map[string]model.Queue
	credentials rehearsal.Credentials
	stubs       []*stub
	switchboard *switchboard
	expected    *expectations
	warnings    []string
}

func prepare(exports *model.Exports, page *model.Page, a *artifact.Artifact, c Case, setting Setting) (*trial, error) {
	culture, cultureErr := c.culture()
	start, clockErr := c.start()
	if err := errors.Join(cultureErr, clockErr); err != nil {
		return nil, err
	}
	t := &trial{Case: c, setting: setting, artifact: a, queues: definedQueues(exports)}
	clock := rehearsal.NewVirtualClock(start)
	t.reader.locale = &expr.Locale{Culture: culture, Zone: start.Location(), Now: clock.Now, Doubt: t.warn}
	t.session = rehearsal.Session{
		ID:       uuid.NewString(),
		Exports:  exports,
		Page:     page,
		AutoStub: c.AutoStub,
		Clock:    clock,
		Culture:  culture,
		Files:    &scratch.Folder{Dir: filepath.Join(setting.Dir, "files"), Now: clock.Now},
		Browser:  setting.Browser,
	}
	t.switchboard = newSwitchboard(exports)
	declared, needed := inputsOf(page), []string(nil)
	if a != nil {
		declared = a.Inputs
	}
	if a != nil && !c.AutoStub {
		needed = a.Credentials
	}
	known := newTargets(exports)
	var faults [5]error
	t.session.Inputs, faults[0] = t.reader.inputs(slices.Concat(declared, dataItemsIn(page, c.Inputs)), c.Inputs)
	t.session.Environment, faults[1] = t.reader.environment(exports, c.Environment)
	t.credentials, faults[2] = credentialsOf(c.Credentials, setting.Credentials, needed)
	t.stubs, t.switchboard.stubs, faults[3] = t.reader.stubs(known, c.Stubs)
	t.expected, faults[4] = readExpectations(known, c.Expect)
	if err := errors.Join(faults[:]...); err != nil {
		return nil, err
	}
	t.switchboard.watched = t.expected.watched(known)
	t.session.Hook = t.switchboard.hook
	t.session.Mask = t.masker()
	t.useDataItems()
	return t, t.copyFiles()
}

func (t *trial) warn(text string) {
	const maxWarnings = 10
	if len(t.warnings) < maxWarnings && !slices.Contains(t.warnings, text) {
		t.warnings = append(t.warnings, text)
	}
}

// masker hides the passwords that the case gives, wherever they turn up. In work
// that we did not generate it also hides what is plainly a secret.
func (t *trial) masker() func(string) string {
	var secrets []string
	for _, credential := range t.credentials {
		secrets = append(secrets, credential.Password)
		for name, property := range credential.Properties {
			if mask.MentionsSecret(name) {
				secrets = append(secrets, property)
			}
		}
	}
	given := []rehearsal.Values{t.session.Inputs, t.session.Environment}
	for _, s := range t.stubs {
		for _, answer := range s.answers {
			given = append(given, answer.Outputs)
		}
	}
	for _, values := range given {
		for _, value := range values {
			secrets = append(secrets, passwordsIn(value)...)
		}
	}
	placeholder := expr.PasswordOf("").String()
	masker := mask.New(placeholder, secrets...)
	return func(text string) string {
		const shortestSecret = len("pwd=x1")
		text = masker.Mask(text)
		if t.artifact != nil || len(text) < shortestSecret || !strings.ContainsFunc(text, unicode.IsLetter) {
			return text
		}
		return mask.Scrub(text, placeholder)
	}
}

// copyFiles makes an empty folder of a path whose local path is null.
func (t *trial) copyFiles() error {
	for _, windows := range t.Files.names() {
		var local string
		if json.Unmarshal(t.Files[windows], &local) != nil {
			return fmt.Errorf("files[%q]: want the path of a local file or folder, or null for an empty folder", windows)
		}
		var err error
		if local == "" {
			err = t.session.Files.MakeDirectory(windows)
		} else {
			err = t.session.Files.CopyIn(windows, t.setting.LocalPath(local))
		}
		if err != nil {
			return fmt.Errorf("files[%q]: %w", windows, err)
		}
	}
	return nil
}

func (t *trial) objects(queues *rehearsal.Queues) map[string]rehearsal.Object {
	return map[string]rehearsal.Object{catalog.WorkQueues: queues.Call, catalog.Credentials: t.credentials.Call}
}

func (t *trial) run(ctx context.Context, queues *rehearsal.Queues, logFile string) (*Outcome, error) {
	queues.Clock = t.session.Clock
	queues.Missing = func(name string) {
		t.warn(fmt.Sprintf("the queue %q is not in the files or in queues, so it began empty, with no key field and one attempt", name))
	}
	if err := t.reader.fillQueues(queues, t.queues, t.Queues); err != nil {
		return nil, err
	}
	log := &Log{results: map[string]*string{}}
	if t.artifact != nil {
		for _, assertion := range t.artifact.Assertions {
			log.results[assertion.StageID] = nil
		}
	}
	log.open(logFile, t.session.ID)
	t.session.Objects = t.objects(queues)
	t.session.Log = func(row sessionlog.Row) {
		log.add(row)
		if t.setting.Progress != nil {
			t.setting.Progress(log.Rows, row.StageName)
		}
	}
	result, err := rehearsal.Run(ctx, t.session)
	if err := log.close(); err != nil {
		t.warn(err.Error())
	}
	if err != nil {
		return nil, err
	}
	// What the checks look for in the files is no concern of the process.
	t.session.Files.Warn = nil
	outcome := &Outcome{Result: result, Log: log, Calls: t.switchboard.calls, Mask: t.session.Mask}
	for _, name := range queues.Names() {
		outcome.Queues = append(outcome.Queues, Queue{Name: name, Items: queues.Items(name)})
	}
	for _, file := range t.session.Files.Written() {
		outcome.Files = append(outcome.Files, File{Path: file.Path(), Local: t.session.Files.LocalPath(file), Bytes: file.Size})
	}
	for _, s := range t.stubs {
		if s.calls == 0 {
			outcome.UnusedStubs = append(outcome.UnusedStubs, s.name)
		}
	}
	t.judge(outcome)
	return outcome, nil
}
