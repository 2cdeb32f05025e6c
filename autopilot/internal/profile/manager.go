// Package profile keeps browser profiles: their names, folders and locks, their
// temporary clones, and the lifetimes of their browsers.
package profile

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/shared/devtools"
)

// Config is the settings of the browsers.
type Config struct {
	ChromePath  string        `env:"CHROME_PATH" path:"file" help:"The browser to run; by default an installed Chrome, Edge or Chromium"`
	Headless    bool          `env:"HEADLESS" title:"Hide the browser" default:"true" help:"Set to false to show the browser's window"`
	Timeout     time.Duration `env:"BROWSER_TIMEOUT" unit:"1ms" default:"30000" help:"Milliseconds that one navigation, action or script may take"`
	Idle        time.Duration `env:"AUTOPILOT_IDLE_SECONDS" unit:"1s" default:"900" help:"Close a browser that has had no call for this long; 0 never does"`
	MaxBrowsers int           `env:"AUTOPILOT_MAX_BROWSERS" default:"8" help:"The most browsers alive at once"`
	DownloadDir string        `env:"AUTOPILOT_DOWNLOAD_DIR" title:"Downloads folder" path:"directory" help:"Where downloads go, in a folder for each profile; by default downloads in the data folder"`
	RemoteURL   string        `env:"AUTOPILOT_CDP_URL" secret:"true" help:"DevTools address (ws, wss, http or https) of a remote browser to use in place of a local one"`
	Site        SiteConfig
}

// Validate refuses settings under which no call could work.
func (c Config) Validate() error {
	faults := []error{c.Site.validate(c.RemoteURL != "")}
	if c.Timeout <= 0 {
		faults = append(faults, errors.New("BROWSER_TIMEOUT: want more than 0 milliseconds"))
	}
	if c.MaxBrowsers < 1 {
		faults = append(faults, errors.New("AUTOPILOT_MAX_BROWSERS: want 1 or more"))
	}
	remote, err := url.Parse(c.RemoteURL)
	if c.RemoteURL != "" && (err != nil || remote.Host == "" || !slices.Contains([]string{"ws", "wss", "http", "https"}, remote.Scheme)) {
		faults = append(faults, errors.New("AUTOPILOT_CDP_URL: want a ws, wss, http or https URL"))
	}
	return errors.Join(faults...)
}

var errShutdown = errors.New("the server is shutting down")

// Manager runs calls on profiles: in turn on each, in parallel across them.
type Manager struct {
	config      Config
	dataDir     string
	mask        func(string) string
	guard       page.ScriptGuard
	fetchesFile func(script string) bool
	log         *slog.Logger
	// attended is for a person at a window, whose login a clone would lose.
	attended bool

	life context.Context
	end  context.CancelCauseFunc
	// background is the work that Close waits for.
	background sync.WaitGroup
	// slots holds a token for each browser alive.
	slots chan struct{}

	mu sync.Mutex
	// profiles are by name, and instances by id.
	profiles, instances map[string]*profile
}

// profile is a lasting profile or an instance. Only whoever has its turn may
// change it; browser and lastUsed also need the manager's mutex.
type profile struct {
	name     string
	instance *instance // nil for a lasting profile
	turn     chan struct{}
	life     context.Context
	end      context.CancelCauseFunc

	// folder is nil while a lasting profile is not in use.
	folder *folder
	// seed, if set, gives a new clone the state of its source.
	seed    func() (saved, error)
	browser *browser
	// lost is what its last browser showed, until a new one has started.
	lost *page.Loss
	// home, cloned and lastState are for a stand-in: the folder that it has since got,
	// its state at the start, and that when its browser last stopped.
	home      *folder
	cloned    *saved
	lastState saved
	lastUsed  time.Time
	idle      *time.Timer
}

// StandInNotice tells a caller what [Session.StandIn] means for them.
const StandInNotice = "Another process holds this profile, so this is a temporary clone of it; new logins will not be kept."

// Session is a profile's page, held for one call.
type Session struct {
	*page.Page
	// Name is the profile's. InstanceID is empty for a lasting profile.
	Name, InstanceID string
	// StandIn means that another process holds the profile, so this is a clone.
	StandIn bool
	// Source is the profile that an instance was cloned from, or else Name.
	Source string
	// Began, FirstURL and FirstTabs are how things stood when the call got the page.
	Began     time.Time
	FirstURL  string
	FirstTabs page.OpenTabs
}

// New returns a manager of the profiles under dataDir. It starts no browser, and
// removes in the background the clones that a crash left. Mask takes the secrets
// out of text from pages.
func New(config Config, dataDir string, mask func(string) string, log *slog.Logger) *Manager {
	m := &Manager{
		config: config, dataDir: dataDir, mask: mask, log: log,
		slots:    make(chan struct{}, config.MaxBrowsers),
		profiles: map[string]*profile{}, instances: map[string]*profile{},
	}
	m.life, m.end = context.WithCancelCause(context.Background())
	m.background.Go(m.sweep)
	return m
}

// GuardScripts sets the guard of every page. Call it before the first [Manager.Use].
func (m *Manager) GuardScripts(guard page.ScriptGuard) { m.guard = guard }

// AllowFetches sets [page.Options.FetchesFile]. Call it before the first [Manager.Use].
func (m *Manager) AllowFetches(fetchesFile func(script string) bool) { m.fetchesFile = fetchesFile }

// Use runs a function with the page of a profile or of an instance, once earlier
// calls on it have ended. An unknown profile is created.
func (m *Manager) Use(ctx context.Context, nameOrID string, do func(context.Context, *Session) error) error {
	p, err := m.find(nameOrID)
	if err != nil {
		return err
	}
	return m.use(ctx, p, false, do)
}

// Visit is [Manager.Use] for a function that begins by navigating, and so has no use
// for the page as it is.
func (m *Manager) Visit(ctx context.Context, nameOrID string, do func(context.Context, *Session) error) error {
	p, err := m.find(nameOrID)
	if err != nil {
		return err
	}
	return m.use(ctx, p, true, do)
}

// UseIfRunning is [Manager.Use], but does nothing if the profile has no browser.
func (m *Manager) UseIfRunning(ctx context.Context, nameOrID string, do func(context.Context, *Session) error) error {
	p, err := m.find(nameOrID)
	if err != nil || m.running(p) == nil {
		return ctx.Err()
	}
	return m.use(ctx, p, false, do)
}

// Canonical is the one name of the profile or instance that a caller's name stands for.
func (m *Manager) Canonical(nameOrID string) string {
	p, err := m.find(nameOrID)
	switch {
	case err != nil:
		return nameOrID
	case p.instance != nil:
		return p.instance.id
	}
	return p.name
}

// UseInstance is [Manager.Use] for an instance only.
func (m *Manager) UseInstance(ctx context.Context, id string, do func(context.Context, *Session) error) error {
	p, err := m.findInstance(id)
	if err != nil {
		return err
	}
	return m.use(ctx, p, false, do)
}

// Tabs lists a profile's tabs without waiting for its turn, or starting its browser.
func (m *Manager) Tabs(ctx context.Context, nameOrID string) ([]page.TabInfo, error) {
	p, err := m.find(nameOrID)
	if err != nil {
		return nil, err
	}
	if b := m.running(p); b != nil {
		return b.page.Tabs(ctx)
	}
	return nil, nil
}

// Close ends the calls in progress, closes every browser and deletes every clone.
func (m *Manager) Close() error {
	m.mu.Lock()
	m.end(errShutdown)
	all := slices.AppendSeq(slices.Collect(maps.Values(m.profiles)), maps.Values(m.instances))
	m.mu.Unlock()
	faults := make([]error, len(all))
	var closing sync.WaitGroup
	for i, p := range all {
		closing.Go(func() { faults[i] = m.discard(p) })
	}
	closing.Wait()
	m.background.Wait()
	return errors.Join(faults...)
}

func (m *Manager) find(name string) (*profile, error) {
	if instanceID.MatchString(name) {
		return m.findInstance(name)
	}
	if err := checkName(name); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if p := m.profiles[name]; p != nil {
		return p, nil
	}
	for known, p := range m.profiles {
		if m.shareFolder(known, name) {
			return p, nil
		}
	}
	m.profiles[name] = m.newProfile(name)
	return m.profiles[name], nil
}

func (m *Manager) newProfile(name string) *profile {
	p := &profile{name: name, turn: make(chan struct{}, 1), lastUsed: time.Now()}
	p.life, p.end = context.WithCancelCause(m.life)
	return p
}

func (m *Manager) running(p *profile) *browser {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p.browser == nil || p.browser.page.Life().Err() != nil {
		return nil
	}
	return p.browser
}

// use gives a call its turn. Leaves says that the call begins by leaving the page.
func (m *Manager) use(ctx context.Context, p *profile, leaves bool, do func(context.Context, *Session) error) error {
	ctx, cancel := devtools.Until(ctx, p.life)
	defer cancel()
	select {
	case p.turn <- struct{}{}:
	case <-ctx.Done():
		return fmt.Errorf("wait for earlier calls on %s: %w", p.name, context.Cause(ctx))
	}
	defer m.endTurn(p)
	m.claimHome(p)
	if p.home != nil && (p.browser == nil || leaves && len(p.browser.page.OpenTabs().IDs) <= 1) {
		if err := errors.Join(m.stop(p), m.moveHome(p)); err != nil {
			return err
		}
	}
	if err := m.ready(ctx, p); err != nil {
		return err
	}
	session := &Session{Page: p.browser.page, Name: p.name, StandIn: p.isStandIn() && p.home == nil}
	session.Source, session.Began, session.FirstURL, session.FirstTabs = p.name, time.Now(), session.URL(), session.OpenTabs()
	if p.instance != nil {
		session.InstanceID = p.instance.id
		session.Source, _, _ = strings.Cut(p.instance.source, cloneMark)
	}
	session.CatchUp(ctx)
	session.Start(page.Task{})
	err := do(ctx, session)
	if errors.Is(err, devtools.ErrClosed) {
		return fmt.Errorf("%w; the next call starts a new one, so navigate again", err)
	}
	return err
}

func (m *Manager) endTurn(p *profile) {
	m.mu.Lock()
	p.lastUsed = time.Now()
	m.mu.Unlock()
	if p.browser != nil {
		p.browser.touch()
		if p.idle != nil {
			p.idle.Stop()
		}
		if m.config.Idle > 0 {
			p.idle = time.AfterFunc(m.config.Idle, func() { m.rest(p, m.config.Idle) })
		}
	}
	<-p.turn
}

// rest closes a profile's browser if no call has used it for a time, and reports
// whether it did.
func (m *Manager) rest(p *profile, unusedFor time.Duration) bool {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	default:
		return false
	}
	if p.browser == nil || time.Since(p.lastUsed) < unusedFor {
		return false
	}
	p.lost = p.browser.page.Loss("was closed to save memory")
	if err := m.stop(p); err != nil {
		m.log.Warn("closing an idle browser failed", "profile", p.name, "error", err)
	}
	return true
}

// takeSlot makes room for one more browser, by closing the one that has been idle
// the longest if need be.
func (m *Manager) takeSlot(ctx context.Context) error {
	for {
		select {
		case m.slots <- struct{}{}:
			return nil
		default:
		}
		if slices.ContainsFunc(m.leastRecentFirst(), func(p *profile) bool { return m.rest(p, 0) }) {
			continue
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("all %d browsers are busy; try again, or raise AUTOPILOT_MAX_BROWSERS: %w", cap(m.slots), context.Cause(ctx))
		}
	}
}

func (m *Manager) leastRecentFirst() []*profile {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := slices.AppendSeq(slices.Collect(maps.Values(m.profiles)), maps.Values(m.instances))
	slices.SortFunc(all, func(a, b *profile) int { return a.lastUsed.Compare(b.lastUsed) })
	return all
}

// discard closes a profile whose life has ended, and deletes its folder if that is a clone.
func (m *Manager) discard(p *profile) error {
	p.turn <- struct{}{}
	defer func() { <-p.turn }()
	err := m.stop(p)
	m.claimHome(p)
	err = errors.Join(err, m.moveHome(p))
	if p.folder != nil {
		err = errors.Join(err, p.folder.release())
		p.folder = nil
	}
	return err
}
