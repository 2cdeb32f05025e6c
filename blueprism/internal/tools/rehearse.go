package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/tool"
)

// rehearsalLimit is shorter than the deadline of the call, so that a rehearsal
// that is cut off can still be reported.
const rehearsalLimit = 15 * time.Minute

type rehearseArgs struct {
	ArtifactID  string          `json:"artifactId"`
	Inputs      json.RawMessage `json:"inputs,omitempty" type:"object"`
	SeedID      string          `json:"seedArtifactId,omitempty" jsonschema:"Fills a consumer's queue first"`
	Credentials json.RawMessage `json:"credentials,omitempty" type:"object" jsonschema:"Test accounts: {name:{username,password}}"`
}

func (s *Server) rehearseTools() []tool.Tool {
	return []tool.Tool{
		tool.Write("bp_rehearse",
			"Run an artifact's XML in a browser with an in-memory queue, before deploying; no native proof. It really clicks and submits: sites off loopback need BP_ALLOW_WRITES.",
			s.gateRehearsal, s.rehearse).WithTimeout(rehearsalLimit + time.Minute),
	}
}

// rehearsed is what one rehearsal leaves for the next: a seed's items.
type rehearsed struct {
	// working lets one rehearsal at a time use the queues.
	working sync.Mutex
	queues  rehearsal.Queues
}

// gateRehearsal refuses on the addresses that are known beforehand. The browser
// blocks those that only the run reveals.
func (s *Server) gateRehearsal(in rehearseArgs) error {
	a, err := s.Artifacts.Load(in.ArtifactID)
	if err != nil {
		return err
	}
	for _, address := range a.URLs {
		if parsed, err := browser.ParseURL(address); err == nil && browser.IsLoopback(parsed) {
			continue
		}
		if err := s.checkWrites(); err != nil {
			return fmt.Errorf("a rehearsal really clicks and submits, and %s is not on loopback: %w", browser.Redact(address), err)
		}
	}
	return nil
}

func (s *Server) rehearse(ctx context.Context, in rehearseArgs) (tool.Reply, error) {
	a, err := s.Artifacts.Load(in.ArtifactID)
	if err != nil {
		return tool.Reply{}, err
	}
	inputs, inputsErr := processInputs(a, in.Inputs)
	credentials, credentialsErr := s.rehearsalCredentials(a, in.Credentials)
	seed, seedErr := s.seedFor(a, in.SeedID)
	if err := errors.Join(inputsErr, credentialsErr, seedErr); err != nil {
		return tool.Reply{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, rehearsalLimit, fmt.Errorf("a rehearsal may take %v", rehearsalLimit))
	defer cancel()
	run := rehearsalRun{artifact: a, secrets: secretsOf(inputs, credentials)}
	if a.Queue != nil {
		s.rehearsed.working.Lock()
		defer s.rehearsed.working.Unlock()
		if err := s.prepareQueue(ctx, a, seed); err != nil {
			return tool.Reply{}, err
		}
	}
	session := rehearsal.Session{Inputs: inputs, Log: func(row sessionlog.Row) {
		run.rows = append(run.rows, row)
		tool.Progress(ctx, len(run.rows), 0, row.StageName)
	}}
	if run.result, err = s.runArtifact(ctx, a, session, credentials); err != nil {
		return tool.Reply{}, err
	}
	if a.Queue != nil {
		run.items = s.rehearsed.queues.Items(a.Queue.Name)
	}
	return run.reply(s.StateDir)
}

func (s *Server) runArtifact(ctx context.Context, a *artifact.Artifact, session rehearsal.Session, credentials rehearsal.Credentials) (*rehearsal.Result, error) {
	exports, err := a.Exports()
	if err != nil {
		return nil, err
	}
	session.Definitions = exports.Definitions
	session.Process = a.Process.Name
	session.Browser = browser.Options{Path: s.ChromePath, LoopbackOnly: !s.AllowWrites}
	session.Objects = map[string]rehearsal.Object{catalog.WorkQueues: s.rehearsed.queues.Call, catalog.Credentials: credentials.Call}
	return rehearsal.Run(ctx, session)
}

func (s *Server) seedFor(consumer *artifact.Artifact, id string) (*artifact.Artifact, error) {
	if id == "" {
		return nil, nil
	}
	seed, err := s.Artifacts.Load(id)
	switch {
	case err != nil:
		return nil, fmt.Errorf("seedArtifactId: %w", err)
	case consumer.Kind != artifact.QueueConsumer || seed.Kind != artifact.QueueSeed:
		return nil, errors.New("seedArtifactId must come from bp_prepare_queue_seed, and artifactId from bp_prepare_queue_consumer")
	case !strings.EqualFold(seed.Queue.Name, consumer.Queue.Name):
		return nil, fmt.Errorf("seedArtifactId fills the queue %q, but the consumer works %q; prepare both with one queueName", seed.Queue.Name, consumer.Queue.Name)
	}
	return seed, nil
}

// prepareQueue gives a seed an empty queue. A consumer finds its queue as the
// last rehearsal left it, unless it is given a seed.
func (s *Server) prepareQueue(ctx context.Context, a, seed *artifact.Artifact) error {
	queues := &s.rehearsed.queues
	if a.Kind == artifact.QueueSeed || seed != nil || queues.Items(a.Queue.Name) == nil {
		queues.Create(a.Queue.Name, artifact.KeyField, 1)
	}
	if seed == nil {
		return nil
	}
	result, err := s.runArtifact(ctx, seed, rehearsal.Session{}, nil)
	if err == nil && result.Failure != nil {
		err = tool.Hint(fmt.Errorf("the seed failed: %w", result.Failure), "rehearse it alone")
	}
	return err
}

func processInputs(a *artifact.Artifact, raw json.RawMessage) (rehearsal.Values, error) {
	var given map[string]json.RawMessage
	if len(raw) > 0 {
		if err := json.Unmarshal(raw, &given); err != nil {
			return nil, fmt.Errorf("inputs: %w", err)
		}
	}
	values, names := rehearsal.Values{}, []string{}
	var faults []error
	for _, input := range a.Inputs {
		names = append(names, input.Name)
		literal, ok := given[input.Name]
		if !ok || string(literal) == "null" {
			if input.Required {
				faults = append(faults, fmt.Errorf("inputs.%s is required (%s)", input.Name, input.Type))
			}
			continue
		}
		text := string(literal)
		_ = json.Unmarshal(literal, &text) // a number or flag is its own text
		value, err := expr.Decode(expr.TypeNamed(input.Type), text)
		if err != nil || strings.ContainsRune("[{", rune(literal[0])) {
			faults = append(faults, fmt.Errorf("inputs.%s must be a %s", input.Name, input.Type))
		}
		values[input.Name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			faults = append(faults, fmt.Errorf("inputs.%s is not an input of the process, which has %q", name, names))
		}
	}
	return values, errors.Join(faults...)
}

func (s *Server) rehearsalCredentials(a *artifact.Artifact, raw json.RawMessage) (rehearsal.Credentials, error) {
	given, err := rehearsal.ParseCredentials(string(raw))
	if err != nil {
		return nil, fmt.Errorf("credentials: %w", err)
	}
	credentials := rehearsal.Credentials{}
	for _, name := range a.Credentials {
		credential, found := given[name]
		if !found {
			credential, found = s.RehearsalCredentials[name]
		}
		if !found {
			return nil, fmt.Errorf("a rehearsal cannot read Blue Prism's credential %q; add it to BP_REHEARSAL_CREDENTIALS, or pass a test account in credentials", name)
		}
		credentials[name] = credential
	}
	return credentials, nil
}

// secretsOf returns what takes the run's passwords out of text that a page gave back.
func secretsOf(inputs rehearsal.Values, credentials rehearsal.Credentials) *strings.Replacer {
	var secrets []string
	for _, credential := range credentials {
		secrets = append(secrets, credential.Password)
	}
	for _, value := range inputs {
		if value.Type() == expr.Password {
			secrets = append(secrets, value.Encode())
		}
	}
	// The longest goes first, in case one holds another.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		if secret != "" {
			pairs = append(pairs, secret, expr.PasswordOf(secret).String())
		}
	}
	return strings.NewReplacer(pairs...)
}
