package health

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/investigate"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/timespan"
)

// How long a run may wait before it is stuck.
const (
	waitOnDeadDevice  = 10 * time.Minute
	ordinaryWait      = 30 * time.Minute
	waitBehindLiveRun = 2 * time.Hour
)

// pace is how long the bot's completed runs take.
func (h *history) pace() diagnose.Pace {
	var durations []time.Duration
	earlier := 0
	for _, r := range h.runs {
		if r.timed {
			durations = append(durations, r.took)
			if !r.inWindow {
				earlier++
			}
		}
	}
	return diagnose.NewPace(durations, earlier)
}

func (c *check) findHung(ctx context.Context) {
	started := slices.DeleteFunc(slices.Clone(c.live), func(e controlroom.Execution) bool {
		return e.Status.Waiting() || e.FromEditor() || e.Began().IsZero()
	})
	slices.SortStableFunc(started, func(a, b controlroom.Execution) int { return a.Began().Compare(b.Began()) })
	paces := map[controlroom.ID]diagnose.Pace{}
	var hung []controlroom.Execution
	for _, e := range started {
		pace, known := paces[e.FileID]
		if !known {
			pace = c.bots[e.FileID].pace()
			if pace.Slow == 0 { // a bot that runs seldom has its history further back
				pace = investigate.PaceOf(ctx, c.estate, e.FileID, c.now)
			}
			paces[e.FileID] = pace
		}
		elapsed := c.now.Sub(e.Began())
		if !pace.Overdue(elapsed) {
			continue
		}
		c.overdue[e.ID] = true
		if !pace.Progressing(e, c.now) {
			hung = append(hung, e)
			continue
		}
		c.add(Problem{
			Kind: Slow, Device: e.DeviceName, Next: diagnoseCall(e.ID), rank: slowRun,
			Evidence: "still making progress after " + pace.Compare(elapsed),
		}, e.FileName)
	}
	// Runs that stop at one line of one bot or sub-bot have one cause.
	place := func(e controlroom.Execution) string {
		if e.CurrentBotName != "" && e.CurrentBotName != e.FileName {
			return fmt.Sprint("in ", e.CurrentBotName, " ", e.CurrentLine)
		}
		return fmt.Sprint(e.FileID, " ", e.CurrentLine)
	}
	for _, alike := range groupBy(hung, place) {
		e := alike[0]
		evidence := describeLive(e) + " after " + paces[e.FileID].Compare(c.now.Sub(e.Began()))
		if len(alike) > 1 {
			evidence += fmt.Sprintf("; %d runs there", len(alike))
		}
		c.add(Problem{Kind: Hung, Device: e.DeviceName, Evidence: evidence, Next: diagnoseCall(e.ID), rank: hungRun, weight: len(alike)}, botNames(alike)...)
	}
}

func describeLive(e controlroom.Execution) string {
	text := "running"
	if e.Status == controlroom.Paused {
		text = "paused"
	}
	if e.CurrentLine > 0 {
		text += fmt.Sprint(" at line ", e.CurrentLine)
	}
	if e.CurrentBotName != "" && e.CurrentBotName != e.FileName {
		text += " of " + phrase.Compact(e.CurrentBotName, maxName)
	}
	if e.Command != "" {
		text += " (" + phrase.Compact(e.Command, maxName) + ")"
	}
	return text
}

// wait is a run that has not started, with what blocks it.
type wait struct {
	run    controlroom.Execution
	device string
	// blocker is the same for the runs that one thing blocks.
	blocker, why, next string
	patience           time.Duration
}

func (c *check) findStuck() {
	holders := map[string]controlroom.Execution{}
	for _, e := range c.live {
		for _, key := range holderKeys(e.DeviceName, e.UserID) {
			if !e.Status.Waiting() && !c.overdue[holders[key].ID] {
				holders[key] = e
			}
		}
	}
	var stuck []wait
	for _, e := range c.live {
		if !e.Status.Waiting() || e.FromEditor() || e.Began().IsZero() {
			continue
		}
		if w := c.explainWait(e, holders); c.now.Sub(dueAt(e)) > w.patience {
			stuck = append(stuck, w)
		}
	}
	slices.SortStableFunc(stuck, func(a, b wait) int { return dueAt(a.run).Compare(dueAt(b.run)) })
	for _, alike := range groupBy(stuck, func(w wait) string { return w.blocker }) {
		oldest := alike[0]
		var bots []string
		for _, w := range alike {
			bots = append(bots, w.run.FileName)
		}
		evidence := fmt.Sprintf("%s for %s, %s", oldest.run.Status, timespan.Words(c.now.Sub(dueAt(oldest.run))), oldest.why)
		if len(alike) > 1 {
			evidence = fmt.Sprintf("%d runs, the oldest %s", len(alike), evidence)
		}
		c.add(Problem{Kind: Stuck, Device: oldest.device, Evidence: evidence, Next: oldest.next, rank: stuckRun, weight: len(alike)}, bots...)
	}
}

// holderKeys names what a run takes for itself: its device, and its run-as user.
func holderKeys(device string, user controlroom.ID) (keys []string) {
	if device != "" {
		keys = append(keys, "device "+strings.ToLower(device))
	}
	if user != "" && user != "0" {
		keys = append(keys, "user "+string(user))
	}
	return keys
}

func (c *check) explainWait(e controlroom.Execution, holders map[string]controlroom.Execution) wait {
	w := wait{run: e, device: e.DeviceName, next: "get_execution execution_id=" + string(e.ID), patience: ordinaryWait}
	device := c.fleet.named(e.DeviceName)
	if e.DeviceName == "" {
		device = c.fleet.byUser[e.UserID]
	}
	if device != nil {
		w.device = device.Name
	}
	if isOut(device) {
		w.blocker, w.why, w.patience = "device "+device.Name, "as its device is "+device.Status, waitOnDeadDevice
		return w
	}
	if pool := c.fleet.deadPool(c.bots[e.FileID].runs); w.device == "" && pool != nil {
		name := phrase.Compact(pool[0].Pool, maxName)
		w.blocker, w.why, w.patience = "pool "+name, "as every device of its pool "+name+" is down or outdated", waitOnDeadDevice
		return w
	}
	for _, key := range holderKeys(w.device, e.UserID) {
		holder, held := holders[key]
		// A user who is at work on another device may not be what this run waits for.
		if !held || w.device != "" && holder.DeviceName != "" && !strings.EqualFold(w.device, holder.DeviceName) {
			continue
		}
		state := "is running"
		switch {
		case holder.Status == controlroom.Paused:
			state = "is paused"
		case c.overdue[holder.ID]:
			state = "is overdue"
		case e.Status == controlroom.Queued:
			w.patience = waitBehindLiveRun
		}
		w.device, w.blocker, w.next = holder.DeviceName, "run "+string(holder.ID), diagnoseCall(holder.ID)
		w.why = fmt.Sprintf("behind %s, which %s", phrase.Compact(holder.FileName, maxName), state)
		return w
	}
	w.blocker = cmp.Or(w.device, "bot "+string(e.FileID))
	w.why = "behind no run that this account sees; check the Bot Agent and the user's login"
	return w
}
