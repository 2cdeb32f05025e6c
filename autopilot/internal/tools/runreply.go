package tools

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

// Limits of a run's reply. Those of texts are in bytes.
const (
	maxRunLines = 10
	maxRunLine  = 300
	maxRunPage  = 3000
	// resultFrame is the room for a result's label and the notice of its cut.
	resultFrame = 150
)

// RunReply reports a run in at most maxText bytes: the verdict, what the steps
// gave, the page, and last the ledger.
func RunReply(run playbook.Report, maxText int) tool.Reply {
	head := []tool.Block{{Text: runVerdict(run)}}
	var tail []tool.Block
	if run.PageText != "" {
		text, left := phrase.FirstBytes(run.PageText, maxRunPage)
		if left > 0 {
			text += fmt.Sprintf("\n[%d more bytes; call get_text]", left)
		}
		tail = append(tail, tool.Block{Text: "Page text:\n" + text})
	}
	if shot := run.Screenshot; shot.Data != nil {
		tail = append(tail, tool.Block{Image: shot.Data, MIMEType: shot.MIMEType})
	}
	if run.RunID != "" {
		tail = append(tail, tool.Block{Text: fmt.Sprintf("Run ledger: %s at %s", run.RunID, run.LedgerPath)})
	}
	room := maxText - len(tool.Reply{Blocks: slices.Concat(head, tail)}.Text())
	return tool.Reply{Blocks: slices.Concat(head, resultBlocks(run.Results, room), tail), IsError: run.Failure != ""}
}

func runVerdict(run playbook.Report) string {
	lines := []string{fmt.Sprintf("Playbook %q completed: %d steps.", run.Name, run.Steps)}
	if run.Failure != "" {
		lines = []string{"Playbook FAILED: " + phrase.ClipBytes(run.Failure, 2000)}
	}
	lines = append(lines, runAdvice(run)...)
	for _, record := range run.Records[:min(maxRunLines, len(run.Records))] {
		lines = append(lines, phrase.ClipBytes(record, maxRunLine))
	}
	if run.URL != "" {
		lines = append(lines, "Current URL: "+phrase.ClipBytes(run.URL, 1000), "Profile: "+run.Profile)
	}
	if run.Dump != nil {
		lines = append(lines, "Failure dump: "+run.Dump.Dir)
	}
	for _, repair := range run.Repairs[:min(maxRunLines, len(run.Repairs))] {
		lines = append(lines, "Repaired "+phrase.ClipBytes(repair, maxRunLine))
	}
	if left := len(run.Repairs) - maxRunLines; left > 0 {
		lines = append(lines, fmt.Sprintf("[%d more repairs; call playbook_run_get]", left))
	}
	if left := len(run.Notes) - maxRunLines; left > 0 {
		lines = append(lines, fmt.Sprintf("[%d earlier events are left out]", left))
	}
	for _, note := range run.Notes[max(0, len(run.Notes)-maxRunLines):] {
		lines = append(lines, phrase.ClipBytes(note, maxRunLine))
	}
	return strings.Join(lines, "\n")
}

// runAdvice says what a run that did not complete has sent, and how to go on. It never
// names a step that would send something a second time.
func runAdvice(run playbook.Report) []string {
	if run.Failure == "" {
		return nil
	}
	var sent []string
	for _, submit := range run.Sent[max(0, len(run.Sent)-maxRunLines):] {
		sent = append(sent, phrase.ClipBytes(submit.String(), maxRunLine))
	}
	account := strings.Join(sent, "; ")
	resume := "resume with from_step=" + run.ResumeAt.String()
	if len(run.ResumeAt) > 1 {
		resume = fmt.Sprintf("resume with from_step=%q", run.ResumeAt)
	}
	if run.ResumeAt == nil {
		resume = "nothing is left to do"
	}
	switch {
	case run.InLoop:
		advice := []string{"Outcome: " + string(run.Outcome) + ". A loop cannot be resumed, and a run from the start would repeat its earlier rounds; leave those out first."}
		if len(sent) > 0 {
			advice = append(advice, capitalised(account)+".")
		}
		return advice
	case run.Outcome == playbook.Unknown && len(sent) > 0:
		return []string{
			"Outcome: unknown. " + capitalised(account) + ".",
			"Look at the site first. If that took effect, " + resume + ". Only if it did not, run again with resend=true.",
		}
	case run.Outcome == playbook.Unknown:
		return []string{"Outcome: unknown. Look at the site before you run it again."}
	case run.Outcome == playbook.Rejected && len(sent) == 0:
		return []string{"Outcome: rejected; nothing was changed. Correct the values and run it again."}
	case len(sent) > 0:
		return []string{
			fmt.Sprintf("Outcome: %s. Before that, %s.", run.Outcome, account),
			"Put the page right, then " + resume + ". A run from the start would send that again.",
		}
	case run.LoggedOut:
		return []string{"Outcome: failed; nothing was changed. Log in, then run it again."}
	case run.ResumeAt != nil:
		return []string{"Put the page right, then " + resume + "."}
	case run.FailedAt != nil:
		return []string{"Outcome: failed; nothing was sent. The page has gone, so run it again from the start."}
	}
	return nil
}

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// resultBlocks shares room among the results, so that a long one does not push
// out the others. Past as many as can be shown, the latest are.
func resultBlocks(results []playbook.Result, room int) []tool.Block {
	var blocks []tool.Block
	if left := len(results) - max(1, room/(2*resultFrame)); left > 0 {
		blocks = append(blocks, tool.Block{Text: fmt.Sprintf("[%d earlier results; call playbook_run_get]", left)})
		results = results[left:]
	}
	share := fairShare(results, room-(len(results)+1)*resultFrame)
	for _, result := range results {
		if result.Type == playbook.ScreenshotResult {
			blocks = append(blocks, tool.Block{Image: result.Image.Data, MIMEType: result.Image.MIMEType})
			continue
		}
		label := fmt.Sprintf("step %s %s", result.At, result.Type)
		if result.Description != "" {
			label = phrase.ClipBytes(result.Description, resultFrame/2)
		}
		text, left := phrase.FirstBytes(result.Text, share)
		if left > 0 {
			text += fmt.Sprintf("\n[%d more bytes; playbook_run_get entry=%d offset=%d]", left, result.Entry, len(text))
		}
		blocks = append(blocks, tool.Block{Text: fmt.Sprintf("[%s] %s", label, text)})
	}
	return blocks
}

// fairShare is the largest length to which the texts can be cut and fit room.
func fairShare(results []playbook.Result, room int) int {
	lengths := make([]int, len(results))
	for i, result := range results {
		lengths[i] = len(result.Text)
	}
	slices.Sort(lengths)
	for i, length := range lengths {
		if share := max(0, room) / (len(lengths) - i); length > share {
			return share
		}
		room -= length
	}
	return slices.Max(append(lengths, 0))
}
