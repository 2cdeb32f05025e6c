package playbook

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"testing"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

func TestAMessageIsGeneralised(t *testing.T) {
	g := generaliser{vars: Vars{"n": "INV-137", "sum": "12.50"}, data: []string{"Acme Holdings"}}
	other := Vars{"n": "INV-1*", "sum": "7"}
	for _, c := range []struct{ recorded, accepted, refused string }{
		{"The invoice “INV-137” was added.", "The invoice “INV-1*” was added.", "The invoice “INV-13” was added."},
		{"The invoice “INV-137” was added.", "the invoice  “inv-1*” was added.", "The invoice “INV-1*” was changed."},
		{"1 invoice was changed.", "12 invoices were changed.", "0 invoices were changed."},
		{"Deleted 3 categories.", "Deleted 1 category.", "Deleted no categories."},
		{"Paid 12.50 to Acme Holdings", "Paid 7.00 to Birch", "Not paid 7.00 to Birch"},
		{"Order A7-X9 placed on Dec 26, 2026 at 11:15 PM", "Order B2 placed on Jan 2, 2027 at 9:00 AM", "Order B2 failed"},
		{"Acme Holdings gespeichert", "Birch gespeichert", "Birch nicht gespeichert"},
		{"3件を削除しました", "12件を削除しました", "0件を削除しました"},
		{"注文A7を登録しました", "注文B2を登録しました", "注文B2は重複しています"},
		{`Saved "Some title"`, `Saved "Another"`, `Saved nothing`},
	} {
		pattern, err := other.fill(g.message(c.recorded), messageText)
		must(t, err)
		if !matchesMessage(pattern, c.accepted) || matchesMessage(pattern, c.refused) {
			t.Errorf("%q became %q, which should take %q and not %q", c.recorded, pattern, c.accepted, c.refused)
		}
	}
}

func TestAPathIsGeneralised(t *testing.T) {
	g := generaliser{vars: Vars{"title": "My First Page"}}
	const want = "/wiki/*/rev/*/"
	if got := g.path("https://site.example/wiki/my-first-page/rev/12/;jsessionid=A?x=1"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if matchesPath(want, "/wiki/a/b/rev/1/") {
		t.Error("a wildcard took a slash")
	}
}

// checkValueMeansItself holds for any value: in a cell's pattern it matches itself, and nothing longer.
func checkValueMeansItself(t *testing.T, value string) {
	pattern, err := Vars{"v": value}.fill("{{v}}", patternText)
	must(t, err)
	cell, err := regexp.Compile(cellTest("", pattern).Pattern)
	if err != nil || value == nullValue {
		return // no page shows a text that is not UTF-8
	}
	if text := squeeze(value); !cell.MatchString(text) || cell.MatchString(text+"9") || cell.MatchString("9"+text) {
		t.Errorf("%q became %s", value, cell)
	}
}

func TestAValueMeansItselfInAPattern(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{`\`, "*", "{n}", "{{v}}", "{", ".", "(", "[", "$", "^", "|", " ", "a", "7", "é"}
	for range 2000 {
		var value string
		for range random.IntN(6) {
			value += parts[random.IntN(len(parts))]
		}
		checkValueMeansItself(t, value)
	}
}

func FuzzPattern(f *testing.F) {
	f.Add(`A*B \ {n}`)
	f.Fuzz(checkValueMeansItself)
}

func TestVerdicts(t *testing.T) {
	checks := Checks{Request: "POST /add/", Status: 302, LeadsTo: "/list/", Message: "Added *"}
	answered := func(status int, path string, messages ...page.Message) page.Effect {
		send := page.Send{Method: "POST", URL: "https://site.example/add/", Document: true, Status: status}
		return page.Effect{Sends: []page.Send{send}, URL: "https://site.example" + path, NewDocument: true, Messages: messages}
	}
	added := page.Message{Text: "Added 7", Kind: page.SuccessMessage, Banner: true}
	plain := page.Message{Text: "Added 7", Kind: page.NoticeMessage, Banner: true}
	bounced := answered(302, "/login/")
	bounced.AsksForLogin = true
	failing := func(failure string) page.Effect {
		effect := answered(0, "/add/")
		effect.Sends[0].Failure = failure
		return effect
	}
	for name, c := range map[string]struct {
		effect page.Effect
		want   Outcome
	}{
		"as recorded":                    {answered(303, "/list/", added), Completed},
		"with red text on the list":      {answered(302, "/list/", added, page.Message{Text: "3 are overdue", Kind: page.ErrorMessage}), Completed},
		"a success and a standing alert": {answered(302, "/list/", plain, page.Message{Text: "3 are overdue", Kind: page.ErrorMessage, Banner: true}), Completed},
		"a success and a cleared form":   {answered(302, "/list/", plain, page.Message{Text: "It is required", Kind: page.ErrorMessage, Banner: true, Field: "Due"}), Completed},
		"a success and an error":         {answered(302, "/list/", plain, page.Message{Text: "The mail failed", Kind: page.ErrorMessage, Banner: true}), Unknown},
		"an error and green text":        {answered(200, "/add/", page.Message{Text: "Active", Kind: page.SuccessMessage}, page.Message{Text: "No", Kind: page.ErrorMessage, Field: "Due"}), Rejected},
		"a field's error":                {answered(200, "/add/", page.Message{Text: "No", Kind: page.ErrorMessage, Field: "Due"}), Rejected},
		"the form again":                 {answered(200, "/add/", page.Message{Text: "Numéro déjà pris"}), Rejected},
		"an error after a redirect":      {answered(302, "/list/", page.Message{Text: "No", Kind: page.ErrorMessage, Banner: true}), Rejected},
		"a client error":                 {answered(422, "/add/"), Rejected},
		"a login form":                   {bounced, Failed},
		"no connection":                  {failing("net::ERR_CONNECTION_REFUSED"), Failed},
		"nothing sent":                   {page.Effect{}, Failed},
		"a connection that broke":        {failing("net::ERR_CONNECTION_RESET"), Unknown},
		"a server error":                 {answered(502, "/add/"), Unknown},
		"another success":                {answered(302, "/list/", page.Message{Text: "Saved as a draft", Kind: page.SuccessMessage}), Unknown},
		"a success with no redirect":     {answered(200, "/add/", added), Unknown},
		"a redirect with nothing to it":  {answered(302, "/elsewhere/"), Unknown},
	} {
		got := Completed
		if refusal := checks.refusal(c.effect); refusal != nil {
			got = refusal.outcome
		} else if unmet := checks.unmet(c.effect); unmet != "" {
			got = checks.mismatch(c.effect, unmet).outcome
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAnAlertThatWasRecordedIsNoRefusal(t *testing.T) {
	showing := func(text string) page.Effect {
		send := page.Send{Method: "POST", URL: "https://site.example/add/", Document: true, Status: 302}
		alert := page.Message{Text: text, Kind: page.ErrorMessage, Banner: true}
		return page.Effect{Sends: []page.Send{send}, URL: "https://site.example/list/", NewDocument: true, Messages: []page.Message{alert}}
	}
	checks := generaliser{}.checksOf(Step{Action: "click"}, showing("3 invoices are overdue"), true)
	if refusal := checks.refusal(showing("4 invoices are overdue")); refusal != nil {
		t.Errorf("got %v", refusal)
	}
	if checks.refusal(showing("That number is taken")) == nil {
		t.Error("another alert was no refusal")
	}
}

func TestAFileHasTheLowestVersionThatHoldsIt(t *testing.T) {
	for step, want := range map[string]int{
		`{"action":"click","role":"button","within_words":"{{a}}","note":1}`:                          1,
		`{"action":"fill_login","skip_at":"https://site.example/"}`:                                   1,
		`{"action":"click","target":"a","record":[{"text":"{{a}}"}]}`:                                 2,
		`{"action":"click","target":"a","checked":true}`:                                              2,
		`{"action":"drag","target":"a","to":{"target":"b","record":[{"text":"x"}]}}`:                  2,
		`{"action":"when_variant","name":"a","steps":[{"action":"press_key","checks":{"status":1}}]}`: 2,
	} {
		if got := (Playbook{Steps: []json.RawMessage{json.RawMessage(step)}}).lowestVersion(); got != want {
			t.Errorf("%s: version %d, want %d", step, got, want)
		}
	}
}

// The first version ignored these names, so its files may hold notes under them.
func TestNotesUnderNewNamesAreIgnored(t *testing.T) {
	book, err := decode([]byte(`{"login_steps":"by hand","steps":[{"action":"click","target":"a","checks":"the total","record":7,"checked":"by Ann"}]}`))
	must(t, err)
	steps, _, err := book.parse()
	must(t, err)
	if steps[0].Checks != nil || steps[0].Target != "a" {
		t.Errorf("got %+v", steps[0])
	}
}
