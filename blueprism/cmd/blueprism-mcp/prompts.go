package main

import "example.com/rpa-mcp.git/shared/tool"

const reviewPrompt = `Review these Blue Prism exports as a design authority would. Change nothing.
1. Call bp_outline with the path, to learn what the work does and what it depends on.
2. Call bp_review, and read every page of its reply. If an earlier version is given, call bp_diff too, and say which changes matter and which processes they affect.
3. Before you report a finding, read its page with bp_outline.
Give the verdict first. Then list the errors, and the warnings that matter most, each with its definition, page, stage and fix. Name the dependencies that were not in the files, since they were not reviewed.`

const repairPrompt = `Repair this Blue Prism export, and hand back a new file.
1. Find the cause. With a session log, call bp_explain_log with the log and the path. Call bp_find to see every stage and process that uses what is broken, and bp_outline to read those pages.
2. Do not guess a selector. Check a new one with scan_open and scan_verify, or ask me for it.
3. Call bp_capabilities with topic=edit, and then bp_edit with the smallest edits that fix the cause. Put no retry around a step that submits something.
4. Call bp_rehearse on the new file. Stub whatever would change a real system.
Tell me the new file's path, what changed, the processes affected and the edit's warnings. Say what the rehearsal did not run, and that it is no proof of a run in Blue Prism.`

const triagePrompt = `Tell me what failed in the Blue Prism estate, and why. Change nothing.
1. Call bp_health, with since if it is given.
2. For each failure, worst first, make the next call that it suggests. bp_explain_log with a session_id finds the stage where a session failed; add the path of the exports if it is given. bp_queue_items shows the cases that were hit.
Group the failures that share a cause. For each cause give the evidence, the processes and cases affected, and what someone should do next. Say what could not be read.`

// prompts are the jobs that a client offers in its menu.
func prompts() []tool.Prompt {
	const exports = "An export file, or a folder of them"
	return []tool.Prompt{
		{
			Name:        "review_release",
			Title:       "Review a release",
			Description: "Judge exports as a design authority would, and say what to fix first",
			Text:        reviewPrompt,
			Arguments: []tool.PromptArgument{
				{Name: "path", Description: exports, Required: true},
				{Name: "before", Description: "An earlier version to compare with"},
			},
			Needs: []string{"bp_outline", "bp_review", "bp_diff"},
		},
		{
			Name:        "repair_release",
			Title:       "Repair a release",
			Description: "Find what is broken in an export, fix it in a new file, and test that file",
			Text:        repairPrompt,
			Arguments: []tool.PromptArgument{
				{Name: "path", Description: exports, Required: true},
				{Name: "problem", Description: "What goes wrong, or what should change", Required: true},
				{Name: "log", Description: "A saved log of a session that failed"},
			},
			Needs: []string{"bp_explain_log", "bp_find", "bp_outline", "scan_open", "scan_verify", "bp_capabilities", "bp_edit", "bp_rehearse"},
		},
		{
			Name:        "triage_failures",
			Title:       "What failed overnight?",
			Description: "Explain the estate's failed sessions and queue items, grouped by cause",
			Text:        triagePrompt,
			Arguments: []tool.PromptArgument{
				{Name: "since", Description: "How far back to look, such as 24h or 7d"},
				{Name: "path", Description: "The exports that ran"},
			},
			Needs: []string{"bp_health", "bp_explain_log", "bp_queue_items"},
		},
	}
}
