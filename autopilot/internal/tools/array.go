package tools

import (
	"example.com/rpa-mcp.git/shared/tool"
)

// roomBeforeNotice is how much of a reply may be filled if a cut is to be noted.
const roomBeforeNotice = tool.MaxText - 200

// arrayFrom replies with a JSON array of the rows from offset on. When they do
// not all fit, a second block says which offset gets the rest.
func arrayFrom[T any](rows []T, offset int) (tool.Reply, error) {
	paging := tool.Paging{Offset: offset, Noun: "entries", MaxBytes: roomBeforeNotice, More: "%d more; pass offset=%d"}
	shown := tool.Page(rows, paging, func(shown []T, _ string) []T { return append([]T{}, shown...) })
	return withNotice(shown, paging.Notice(len(shown), len(rows)))
}

// withNotice keeps a notice, if there is one, in a block of its own, so that the first stays JSON.
func withNotice(result any, notice string) (tool.Reply, error) {
	reply, err := tool.Encode(result)
	if notice != "" {
		reply.Blocks = append(reply.Blocks, tool.Block{Text: "[" + notice + "]"})
	}
	return reply, err
}
