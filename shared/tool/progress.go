package tool

import (
	"context"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	progressInterval = 100 * time.Millisecond
	// progressLead keeps the last notification ahead of the result; the
	// TypeScript client logs an error for one that arrives with or after it.
	progressLead = 20 * time.Millisecond
)

type progressKey struct{}

type progress struct {
	token mcp.ProgressToken
	mask  func(string) string

	mu       sync.Mutex
	sentAt   time.Time
	done     int
	finished bool
}

// Progress tells the client how far the call is, if it asked. Call it freely:
// reports that come too fast or do not advance are dropped. A total of 0 is unknown.
func Progress(ctx context.Context, done, total int, message string) {
	p, ok := ctx.Value(progressKey{}).(*progress)
	if !ok {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.finished || ctx.Err() != nil || done <= p.done || time.Since(p.sentAt) < progressInterval {
		return
	}
	p.sentAt, p.done = time.Now(), done
	params := map[string]any{"progressToken": p.token, "progress": done, "message": p.mask(message)}
	if total > 0 {
		params["total"] = total
	}
	// Progress is advisory; a client that cannot take it still gets the result.
	_ = server.ServerFromContext(ctx).SendNotificationToClient(ctx, "notifications/progress", params)
}

func withProgress(ctx context.Context, req mcp.CallToolRequest, mask func(string) string) (_ context.Context, flush func()) {
	if req.Params.Meta == nil || req.Params.Meta.ProgressToken == nil {
		return ctx, func() {}
	}
	p := &progress{token: req.Params.Meta.ProgressToken, mask: mask, done: -1}
	return context.WithValue(ctx, progressKey{}, p), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.finished = true
		time.Sleep(time.Until(p.sentAt.Add(progressLead)))
	}
}
