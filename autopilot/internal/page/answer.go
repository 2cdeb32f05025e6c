package page

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

// answerPatience bounds the wait for the body of an answer whose headers have come.
const answerPatience = time.Second

// expectAnswer needs p.mu. Many sites refuse with HTTP 200 and say so in JSON, so a
// send with such an answer is unread until [Page.readAnswer] has seen it.
func (p *Page) expectAnswer(r *request, mimeType string) {
	send := r.send
	if send == nil || send.Document || !strings.HasSuffix(mimeType, "json") {
		return
	}
	send.unread = true
	time.AfterFunc(answerPatience, func() { p.update(func() { send.unread = false }) })
}

// readAnswer keeps nothing of a body but its complaint.
func (p *Page) readAnswer(s *session, id string, send *Send) {
	ctx, cancel := context.WithTimeout(p.Life(), answerPatience)
	defer cancel()
	var answer struct{ Body string }
	// The browser drops a long body, and any of a page that has been left.
	_ = p.conn.Call(ctx, s.id, proto.NetworkGetResponseBody{RequestID: proto.NetworkRequestID(id)}, &answer)
	words, refused := complaintIn(answer.Body)
	p.update(func() {
		send.unread, send.Refused = false, refused
		if !p.withholding {
			send.Complaint = p.shorten(words, 300)
		}
		delete(p.awaited, awaitedRequest(id))
	})
}

// jsonObject has its keys in lower case, without underscores.
type jsonObject map[string]any

func objectOf(value any) jsonObject {
	members, _ := value.(map[string]any)
	object := jsonObject{}
	for key, member := range members {
		object[strings.ReplaceAll(strings.ToLower(key), "_", "")] = member
	}
	return object
}

// complaintIn reports whether a JSON answer says that its request failed, and gives its reason.
func complaintIn(body string) (words string, refused bool) {
	var value any
	if json.Unmarshal([]byte(body), &value) != nil {
		return "", false
	}
	answer := objectOf(value)
	// GraphQL puts the result of a mutation under its name.
	if data := objectOf(answer["data"]); len(answer) == 1 && len(data) == 1 {
		for _, result := range data {
			answer = objectOf(result)
		}
	}
	if !answer.saysNo() {
		return "", false
	}
	return strings.Join(answer.reasons(), " | "), true
}

var errorKeys = []string{"error", "errors", "usererrors", "validationerrors", "fielderrors"}

func (o jsonObject) saysNo() bool {
	for _, key := range []string{"ok", "success", "succeeded", "issuccess"} {
		if flag, isFlag := o[key].(bool); isFlag {
			return !flag
		}
	}
	// A record that was saved may have a status or an error of its own, and a result may be partial.
	if o["id"] != nil && o["jsonrpc"] == nil || isFilled(o["data"]) && o["status"] == nil {
		return false
	}
	for _, key := range []string{"status", "result"} {
		switch word, _ := o[key].(string); strings.ToLower(word) {
		case "error", "fail", "failed", "failure", "invalid":
			return true
		case "ok", "success":
			return false
		}
	}
	return slices.ContainsFunc(errorKeys, func(key string) bool { return isFilled(o[key]) })
}

// isFilled is false for the ways in which sites write "none".
func isFilled(value any) bool {
	switch v := value.(type) {
	case bool:
		return v
	case float64:
		return v != 0
	case string:
		return !slices.Contains([]string{"", "0", "ok", "no", "none", "null", "false", "success"}, strings.ToLower(v))
	case []any:
		return slices.ContainsFunc(v, isFilled)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), isFilled)
	}
	return false
}

// reasons lists the texts that are meant for a person.
func (o jsonObject) reasons() (texts []string) {
	for _, key := range slices.Concat([]string{"message", "msg", "errormessage", "detail", "reason"}, errorKeys) {
		texts = append(texts, reasonsIn(o[key])...)
	}
	return slices.Compact(texts)
}

func reasonsIn(value any) (texts []string) {
	switch v := value.(type) {
	case string:
		if v != "" {
			return []string{v}
		}
	case []any:
		for _, item := range v {
			texts = append(texts, reasonsIn(item)...)
		}
	case map[string]any:
		if texts = objectOf(v).reasons(); texts != nil {
			return texts
		}
		for _, field := range slices.Sorted(maps.Keys(v)) {
			if list, isList := v[field].([]any); isList {
				texts = append(texts, field+": "+strings.Join(reasonsIn(list), " "))
			}
		}
	}
	return texts
}
