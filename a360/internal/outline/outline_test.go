package outline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/bottest"
)

func listingOf(t *testing.T, outline string) string {
	t.Helper()
	return Read(bottest.Parse(t, outline)).Listing()
}

func TestRecognisableSecretsAreMasked(t *testing.T) {
	for _, outline := range bottest.WithSecrets() {
		if got := listingOf(t, outline); strings.Contains(got, bottest.Secret) || strings.Contains(got, bottest.PlainSecret) {
			t.Errorf("a secret shows in:\n%s", got)
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, text := range []string{
		"SELECT COUNT(*) FROM [Sheet1$] WHERE id = 'INV-2024'",
		"Get the password from the vault, if the token is expired",
		"Server=db01;Database=Sales2024;Pwd=$sPassword$",
		`D:\Reports\Q3Report2024a.xlsx`,
		"https://erp.example.com/api/v2/orders?page=2",
		"請求書を2件読む",
	} {
		if got := listingOf(t, "Database/sqlQuery query="+text); !strings.Contains(got, text) {
			t.Errorf("%s became:\n%s", text, got)
		}
	}
}

func TestListing(t *testing.T) {
	got := listingOf(t, `
		Comment/Comment comment=Posts invoices
		If/if when=String.stringVariable | variable=$mode$ | operator=EQ | value=live
			TaskBot/runTask calls=Post One | amount=12 -> result
		If/else
			#Delay/delay
		var result
		var mode input
		package If 2.1`)
	const want = `package If 2.1

variable mode STRING input
variable result STRING

# Posts invoices
If/if
| $mode$ EQ live
    TaskBot/runTask -> $result$
    | taskbot=Automation Anywhere/Bots/Post One
    | amount=12
If/else
    (disabled) Delay/delay
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// The editor may save a bot with other ids, and its keys and variables in another order.
func TestListingOfRealBotsIsStable(t *testing.T) {
	for name, content := range bottest.CorpusBots(t) {
		var decoded map[string]any
		if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &decoded); err != nil {
			t.Fatal(err)
		}
		if variables, ok := decoded["variables"].([]any); ok {
			slices.Reverse(variables)
		}
		resaved, _ := json.MarshalIndent(decoded, "", " ")
		var listings []string
		for _, version := range [][]byte{content, bytes.ReplaceAll(resaved, []byte(`"uid": "`), []byte(`"uid": "new`))} {
			b, err := bot.Parse(version)
			if err != nil {
				t.Fatal(err)
			}
			listings = append(listings, Read(b).Listing())
		}
		if diff := cmp.Diff(listings[0], listings[1]); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if strings.Contains(listings[0], "NotARealPassword") || strings.Contains(listings[0], "DUMMY_TEST_VALUE") {
			t.Errorf("%s shows a secret", name)
		}
	}
}

func TestDiffShowsWhatChanged(t *testing.T) {
	long := strings.Repeat("column, ", 100)
	before := bottest.Parse(t, `
		@a Database/sqlQuery session=db | query=SELECT `+long+`x FROM orders
		@b Email/emailConnect securedPassword=swordfish
		@c If/if
			@d Delay/delay
		@e Screen/captureDesktop
		var limit = 10`)
	after := bottest.Parse(t, `
		@new Comment/Comment comment=It was swordfish
		@a Database/sqlQuery session=db | query=SELECT `+long+`x FROM invoices
		@b Email/emailConnect securedPassword=marlin
		@c If/if
			@d Delay/delay
			@e Screen/captureDesktop
		var limit = 20`)
	d := Diff(before, after)
	var got []string
	for _, c := range slices.Concat(d.Actions, d.Variables) {
		end := func(text string) string { return text[max(0, len(text)-13):] }
		got = append(got, fmt.Sprintf("%s %d|%s|%s|%s", c.Change, c.Line, end(c.Before), end(c.After), c.Detail))
	}
	want := []string{
		"added 1||It was …|",
		"changed 2|x FROM orders|FROM invoices|differs in query",
		"changed 3|||differs in securedPassword",
		"moved 6|||",
		"changed 0|STRING = 10|STRING = 20|",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// A real bot equals itself, and differs once any of a sample of its expressions is edited.
func TestDiffOfRealBots(t *testing.T) {
	parse := func(content []byte) *bot.Bot {
		b, err := bot.Parse(content)
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	expression := regexp.MustCompile(`"expression": ?"[^"]`)
	for name, content := range bottest.CorpusBots(t) {
		original := parse(content)
		if d := Diff(original, parse(content)); d.Count() > 0 {
			t.Errorf("%s differs from itself: %+v", name, d)
		}
		if original.IsProcess() {
			continue // it repeats expressions in its layout
		}
		places := expression.FindAllIndex(content, -1)
		for i := 0; i < len(places); i += 13 {
			at := places[i][1] - 1
			edited := parse(slices.Concat(content[:at], []byte("$edited$"), content[at:]))
			if d := Diff(original, edited); d.Count() != 1 || Read(edited).Listing() == Read(original).Listing() {
				t.Errorf("%s, edited after %s: %+v", name, content[max(0, at-120):at], d)
			}
		}
	}
}

func TestMovingOneLineIsOneChange(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var lines []string
	for i := range 30 {
		lines = append(lines, fmt.Sprintf("@%d Delay/delay", i))
	}
	before := bottest.Parse(t, strings.Join(lines, "\n"))
	for range 100 {
		from, to := random.IntN(30), random.IntN(30)
		moved := slices.Insert(slices.Delete(slices.Clone(lines), from, from+1), to, lines[from])
		want := 1
		if from == to {
			want = 0
		}
		if got := Diff(before, bottest.Parse(t, strings.Join(moved, "\n"))).Actions; len(got) != want {
			t.Fatalf("moving line %d to %d gave %+v", from+1, to+1, got)
		}
	}
}

func FuzzListing(f *testing.F) {
	for _, outline := range bottest.WithSecrets() {
		f.Add(bottest.JSON(outline))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		b, err := bot.Parse(content)
		if err != nil {
			return
		}
		if d := Diff(b, b); strings.Contains(Read(b).Listing(), "\x1b") || d.Count() > 0 {
			t.Errorf("a control character shows, or the bot differs from itself: %+v", d)
		}
	})
}
