package tools

import (
	"fmt"

	"example.com/rpa-mcp.git/shared/tool"
)

// roomBeforeNotice is how much of a reply may be filled if a cut is to be noted.
const roomBeforeNotice = tool.MaxText - 200

// arrayFrom replies with a JSON array of the rows from offset on. When they do
// not all fit, a second block says which offset gets the rest.
func arrayFrom[T any](rows []T, offset int) (tool.Reply, error) {
	rest := append([]T{}, rows[min(offset, len(rows)):]...)
	shown := tool.Fit(len(rest), roomBeforeNotice, func(n int) []T { return rest[:n] })
	if left := len(rest) - len(shown); left > 0 {
		return withNotice(shown, fmt.Sprintf("[%d more; pass offset=%d]", left, offset+len(shown)))
	}
	return tool.Encode(shown)
}

// withNotice keeps a notice in a block of its own, so that the first stays JSON.
func withNotice(result any, notice string) (tool.Reply, error) {
	reply, err := tool.Encode(result)
	reply.Blocks = append(reply.Blocks, tool.Block{Text: notice})
	return reply, err
}
