package browser

import (
	"context"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/blueprism/internal/sendkeys"
)

// Press sends keys to whatever has the focus in the frame's page.
func (f *Frame) Press(ctx context.Context, presses []sendkeys.Press) error {
	client := f.browser.in(ctx, f.session)
	for _, press := range presses {
		event := proto.InputDispatchKeyEvent{
			Type:                  proto.InputDispatchKeyEventTypeKeyDown,
			Key:                   press.Key,
			WindowsVirtualKeyCode: press.Code,
			Text:                  press.Text,
			Modifiers:             int(press.Modifiers),
		}
		// The robot is a Windows machine, whatever this one's shortcut is.
		if press.Modifiers == sendkeys.Control && strings.EqualFold(press.Key, "a") {
			event.Commands = []string{"selectAll"}
		}
		if err := event.Call(client); err != nil {
			return err
		}
		event.Type, event.Text, event.Commands = proto.InputDispatchKeyEventTypeKeyUp, "", nil
		if err := event.Call(client); err != nil {
			return err
		}
	}
	return nil
}
