package playbook

import (
	"context"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// tabOrder numbers tabs the same way on every run, whatever else is open: 1 is
// the tab that the task began in, and the rest count in order of opening.
type tabOrder struct {
	ids, others []int
}

func newTabOrder(open page.OpenTabs) tabOrder {
	order := tabOrder{others: open.IDs}
	if open.Current != 0 {
		order.ids = []int{open.Current}
	}
	return order
}

func (o *tabOrder) see(open page.OpenTabs) {
	for _, id := range open.IDs {
		if !slices.Contains(o.ids, id) && !slices.Contains(o.others, id) {
			o.ids = append(o.ids, id)
		}
	}
}

// numberOf is 0 for a tab that is not the task's.
func (o *tabOrder) numberOf(id int) int { return slices.Index(o.ids, id) + 1 }

// tabID waits for the tab with a number to open.
func (r *replay) tabID(ctx context.Context, number int) (int, error) {
	err := r.until(ctx, fmt.Sprintf("tab %d did not open", number), func() bool {
		r.tabs.see(r.page.OpenTabs())
		return max(number, 1) <= len(r.tabs.ids)
	})
	if err != nil {
		return 0, err
	}
	return r.tabs.ids[max(number, 1)-1], nil
}

func (r *replay) newTab(ctx context.Context, _ Step) error { return r.page.NewTab(ctx) }

func (r *replay) selectTab(ctx context.Context, s Step) error {
	id, err := r.tabID(ctx, int(s.Tab.or(float64(max(2, len(r.tabs.ids))))))
	if err != nil {
		return err
	}
	return r.page.SelectTab(ctx, id)
}

func (r *replay) closeTab(ctx context.Context, s Step) error {
	id := r.page.OpenTabs().Current
	if s.Tab != "" {
		var err error
		if id, err = r.tabID(ctx, int(s.Tab.or(0))); err != nil {
			return err
		}
	}
	return r.page.CloseTab(ctx, id)
}
