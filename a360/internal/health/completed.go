package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/investigate"
	"example.com/rpa-mcp.git/a360/internal/review"
	"example.com/rpa-mcp.git/shared/phrase"
)

// No list shows a run's outputs, so each run looked at costs a request.
const (
	// maxBotsRead bounds the bots whose logic and latest outputs are read.
	maxBotsRead = 500
	// maxEarlierOutputs bounds the further runs read of bots that have outputs.
	maxEarlierOutputs = 300
)

// completed is one bot's completed runs in the window, newest first, with what is wrong with them.
type completed struct {
	*history
	// logic is nil when the bot was not read.
	logic            *bot.Bot
	pace             diagnose.Pace
	runs, slow, fast []run
	// reported is the first output found to report an error, and reporting the runs with one.
	reported  controlroom.Output
	reporting []run
	// unread are the runs whose outputs are still worth a request.
	unread     []run
	hasOutputs bool
}

func (c *check) findInCompleted(ctx context.Context) {
	var all []*completed
	for _, h := range c.histories() {
		if b := completedOf(h); len(b.runs) > 0 {
			all = append(all, b)
		}
	}
	// Where not all can be read, those that already look wrong come first.
	slices.SortStableFunc(all, func(a, b *completed) int { return len(b.fast) - len(a.fast) })
	read := all[:min(len(all), maxBotsRead)]
	if left := len(all) - len(read); left > 0 {
		c.cannotSee("the outputs and catches of %s, past the limit of %d", phrase.Plural(left, "bot"), maxBotsRead)
	}
	c.readBots(ctx, read)
	c.readOutputs(ctx, read)
	for _, b := range all {
		c.addSuspect(b)
		c.addSlow(b)
	}
}

func (c *check) readBots(ctx context.Context, bots []*completed) {
	var unreadable []string
	var why error
	for _, b := range bots {
		c.progress("reading bots")
		file, err := c.reader.Named(ctx, string(b.id), b.name)
		switch {
		case err == nil:
			b.logic = file.Bot
			b.hasOutputs = slices.ContainsFunc(b.logic.Variables, func(v bot.Variable) bool { return bool(v.Output) })
		case !errors.Is(err, controlroom.ErrNotFound):
			unreadable, why = append(unreadable, b.name), err
		}
	}
	if unreadable != nil {
		c.cannotSee("whether a catch swallows errors in %s: %v", strings.Join(firstFew(unreadable, 3), ", "), why)
	}
}

func completedOf(h *history) *completed {
	b := &completed{history: h, pace: h.pace()}
	var ordinary []run
	for _, r := range slices.Backward(h.runs) {
		if !r.inWindow || r.status != controlroom.Completed {
			continue
		}
		b.runs = append(b.runs, r)
		if r.timed && b.pace.Slow > 0 && r.took > b.pace.Slow {
			b.slow = append(b.slow, r)
		}
		if r.timed && r.took < b.pace.Fast {
			b.fast = append(b.fast, r)
		} else {
			ordinary = append(ordinary, r)
		}
	}
	b.unread = slices.Concat(b.fast, ordinary)
	return b
}

// readOutputs reads one run of each bot, then goes round those that have outputs.
func (c *check) readOutputs(ctx context.Context, bots []*completed) {
	budget := len(bots) + maxEarlierOutputs
	for queue := slices.Clone(bots); len(queue) > 0 && budget > 0; queue = queue[1:] {
		b := queue[0]
		r := b.unread[0]
		b.unread = b.unread[1:]
		budget--
		c.progress("reading outputs")
		full, err := c.estate.Room.Execution(ctx, string(r.id))
		if err != nil && !errors.Is(err, controlroom.ErrNotFound) {
			c.cannotSee("the outputs of completed runs: %v", err)
			return
		}
		if output, reports := investigate.ErrorOutput(full.Outputs); reports {
			b.reported = cmp.Or(b.reported, output)
			b.reporting = append(b.reporting, r)
		}
		b.hasOutputs = b.hasOutputs || len(full.Outputs) > 0
		if b.hasOutputs && len(b.unread) > 0 {
			queue = append(queue, b)
		}
	}
	left := 0
	for _, b := range bots {
		if b.hasOutputs {
			left += len(b.unread)
		}
	}
	if left > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("The outputs of %s were not read; a shorter window reads all.", phrase.Plural(left, "older run")))
	}
}

func (c *check) addSlow(b *completed) {
	if len(b.slow) == 0 {
		return
	}
	worst := slices.MaxFunc(b.slow, func(x, y run) int { return cmp.Compare(x.took, y.took) })
	c.add(Problem{
		Kind: Slow, Next: "correlate_failure execution_id=" + string(worst.id), rank: slowRun, weight: len(b.slow),
		Evidence: phrase.Plural(len(b.slow), "run") + " took " + upTo(b.slow) + b.pace.Compare(worst.took),
	}, b.name)
}

func upTo(runs []run) string {
	if len(runs) > 1 {
		return "up to "
	}
	return ""
}

// addSuspect gathers the signs that a bot's runs completed without doing their work.
func (c *check) addSuspect(b *completed) {
	p := Problem{Kind: Suspect, rank: suspectRun}
	var signs []string
	sign := func(runs []run, text string) {
		signs = append(signs, phrase.Plural(len(runs), "run")+" "+text)
		p.weight = max(p.weight, len(runs))
		p.Next = cmp.Or(p.Next, "get_execution execution_id="+string(runs[0].id))
	}
	if len(b.reporting) > 0 {
		text := b.reported.Text
		if b.logic != nil {
			text = review.MaskSecrets(b.logic, text)
		}
		sign(b.reporting, fmt.Sprintf("completed with %s=%s", phrase.Compact(b.reported.Name, maxName), phrase.Compact(text, 100)))
	}
	if len(b.fast) > 0 {
		sign(b.fast, "completed in "+b.pace.Compare(b.fast[0].took))
	}
	if catch, doesNothing := review.MainCatch(b.logic); catch != nil {
		swallows := fmt.Sprintf("the catch at line %d swallows any error", catch.Line)
		caught := b.endedIn(catch, len(b.logic.Lines))
		switch {
		case len(caught) > 0:
			sign(caught, fmt.Sprintf("ended in the catch at line %d, which does not throw", catch.Line))
		case len(signs) > 0:
			signs = append(signs, swallows)
		case doesNothing:
			p.rank, p.Next = swallowingBot, "review_bot file_id="+string(b.id)
			sign(b.runs, "completed, but "+swallows)
		}
	}
	if len(signs) > 0 {
		p.Evidence = strings.Join(signs, "; ")
		c.add(p, b.name)
	}
}

// endedIn returns the runs whose last line is in a catch. The bot's very last
// line is no sign, as a completed run may report it whatever path it took.
func (b *completed) endedIn(catch *bot.Action, lines int) (caught []run) {
	for _, r := range b.runs {
		if r.lastLine > catch.Line && r.lastLine <= catch.BodyEnd && r.lastLine != lines {
			caught = append(caught, r)
		}
	}
	return caught
}
