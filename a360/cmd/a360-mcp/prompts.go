package main

import "example.com/rpa-mcp.git/shared/tool"

// prompts are the server's main jobs, for a client's menu.
func prompts() []tool.Prompt {
	return []tool.Prompt{
		{
			Name: "morning_check", Title: "Morning check", Description: "Find everything that needs attention, and what to do about the worst of it",
			Needs:     []string{"check_health", "diagnose_execution"},
			Arguments: []tool.PromptArgument{{Name: "since", Description: "How far back to look, such as 24h or 3d"}},
			Text: "Call check_health, with since if it is given below. Make the next call of the three worst problems. " +
				"Then give me the verdict, and one line for each problem: the bot or device, the evidence, and what to do. " +
				"Say what the account could not see, and do not call the estate healthy if anything is unseen. Do not stop or deploy any bot.",
		},
		{
			Name: "explain_failure", Title: "Explain a failed run", Description: "Find the action that failed, its fix, and what changed before it",
			Needs:     []string{"list_executions", "diagnose_execution"},
			Arguments: []tool.PromptArgument{{Name: "run", Description: "A bot's name or an execution id; the latest failure by default"}},
			Text: "Explain a failed run. Unless an execution id is given below, find the latest with list_executions (status=failed, and bot if one is named). " +
				"Call diagnose_execution, and then correlate_failure if it is listed. Tell me the bot, the line, the action, the reason and the fix. " +
				"If the confidence is low, say why. Call a change before the run a suspect, never the cause.",
		},
		{
			Name: "review_before_release", Title: "Review a bot", Description: "Check a bot and its sub-bots for faults before it goes to production",
			Needs:     []string{"review_bot", "find_bots", "get_bot_actions"},
			Arguments: []tool.PromptArgument{{Name: "bot", Description: "A bot's name or file id, or the path of an export or a Git folder", Required: true}},
			Text: "Review the bot given below with review_bot: pass a path as path, and an id as file_id; find a name's id with find_bots. " +
				"Read the lines around each error with get_bot_actions. List the errors first, each with its bot, line and fix, " +
				"then the warnings that matter for an unattended run. Never repeat a secret.",
		},
	}
}
