package main

import "example.com/rpa-mcp.git/shared/tool"

func prompts() []tool.Prompt {
	return []tool.Prompt{
		{
			Name: "record_task", Title: "Do a task and save it", Description: "Do a task in a web application once, and save it as a playbook",
			Needs: []string{"navigate", "save_playbook"},
			Text: "Do the task below in the browser. First see with list_playbooks whether a playbook does it already. " +
				"Log in with fill_login, and never ask me for a password. Read each reply to see that the site accepted the step. " +
				"Then call save_playbook, with each value that will differ next time as a variable, and tell me its checks and warnings.",
			Arguments: []tool.PromptArgument{
				{Name: "task", Description: "What to do, with real values", Required: true},
				{Name: "url", Description: "Where to start"},
			},
		},
		{
			Name: "work_sheet", Title: "Work through a spreadsheet", Description: "Run a playbook once for each row of a CSV or XLSX file",
			Needs: []string{"run_playbook"},
			Text: "Run the playbook below on each row of the file, by calling run_playbook with rows_file, key and out. " +
				"Call it again until no row is pending. Then tell me the counts, and the site's words for each rejected row. " +
				"Never send an unknown row again: list those for me to check.",
			Arguments: []tool.PromptArgument{
				{Name: "playbook", Description: "The playbook's name", Required: true},
				{Name: "file", Description: "Path of the spreadsheet", Required: true},
				{Name: "key", Description: "The column that tells one row from another"},
			},
		},
		{
			Name: "export_table", Title: "Export a table", Description: "Save a table from a web application as CSV or XLSX",
			Needs: []string{"extract_table"},
			Text: "Open the page below, and save its table with extract_table, following its next-page control if it has one. " +
				"Tell me how many rows were saved, and whether the reply says that it saw only a part.",
			Arguments: []tool.PromptArgument{
				{Name: "url", Description: "The page with the table", Required: true},
				{Name: "file", Description: "Path of the file to write", Required: true},
			},
		},
	}
}
