package page

import "context"

// Holds reports whether a condition holds now. Its Timeout is not used.
func (p *Page) Holds(ctx context.Context, c Condition) (bool, error) {
	unmet, err := ask(ctx, p, func(ctx context.Context, t *tab) (string, error) { return p.unmet(ctx, t, c) })
	return err == nil && unmet == "", err
}

// TextOf waits for a target to mean one element, and returns its masked text or,
// for a field, its value.
func (p *Page) TextOf(ctx context.Context, target string) (string, error) {
	var value struct{ Text string }
	err := p.do(ctx, func(ctx context.Context, t *tab) error {
		_, err := p.withTarget(ctx, t, target, "point", func(e *Element) error {
			return e.Frame.call(ctx, "elementValue", &value, e.Ref)
		})
		return err
	})
	return p.options.Mask(value.Text), err
}

// DocumentStatus is the HTTP status with which the open page came, or 0 if it had none.
func (p *Page) DocumentStatus(ctx context.Context) (int, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (status int, err error) {
		err = p.onTop(ctx, t, func(top *Frame) error {
			return top.run(ctx, `performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0`, &status, nil)
		})
		return status, err
	})
}
