package tools

import (
	"fmt"

	"example.com/rpa-mcp.git/shared/tool"
)

// arrayFrom replies with a JSON array of the rows from offset on. When they do
// not all fit, a second block says which offset gets the rest.
func arrayFrom[T any](rows []T, offset int) (tool.Reply, error) {
	const roomForNotice = 200
	rest := append([]T{}, rows[min(offset, len(rows)):]...)
	shown := tool.Fit(len(rest), tool.MaxText-roomForNotice, func(n int) []T { return rest[:n] })
	reply, err := tool.Encode(shown)
	if left := len(rest) - len(shown); left > 0 {
		notice := fmt.Sprintf("[%d more; pass offset=%d]", left, offset+len(shown))
		reply.Blocks = append(reply.Blocks, tool.Block{Text: notice})
	}
	return reply, err
}
