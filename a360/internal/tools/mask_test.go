package tools

import (
	"encoding/json"
	"net/http"
	"testing"

	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/shared/mask/masktest"
)

func TestARefusalThatRepeatsASecretIsMasked(t *testing.T) {
	room := roomtest.Start(t)
	room.Config.APIKey, room.Config.Password = "", masktest.Password
	c := connect(t, room)
	masktest.Check(t, append(masktest.Spellings(), masktest.Recognisable()...), redact.Mask, func(text string) string {
		body, _ := json.Marshal(map[string]string{"message": "refused " + text})
		room.Answer(http.StatusBadRequest, string(body), "/authentication")
		return c.Fails("list_executions", args{}, "refused")
	})
}
