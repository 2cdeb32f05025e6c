package scanner

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/shared/testenv"
)

// serve answers each GET with page(path, n), where n counts the loads of /
// from 1. RANDOM1, RANDOM2 and so on become letters that differ on each load.
func serve(t *testing.T, page func(path string, load int) string) string {
	t.Helper()
	var loads atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("the scanner sent %s %s", r.Method, r.URL)
		}
		if r.URL.Path == "/" {
			loads.Add(1)
		}
		salt := regexp.MustCompile(`\d`).ReplaceAllString(rand.Text(), "")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Cache-Control", "max-age=600")
		fmt.Fprint(w, regexp.MustCompile(`RANDOM(\d+)`).ReplaceAllStringFunc(page(r.URL.Path, int(loads.Load())), func(word string) string {
			return "zz" + salt + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, word[len("RANDOM"):])
		}))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func open(t *testing.T, address string) (*Scanner, *Observation) {
	t.Helper()
	s := &Scanner{}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	seen, err := s.Open(t.Context(), testenv.Browser(t), address)
	if err != nil {
		t.Fatal(err)
	}
	return s, seen
}

func verify(t *testing.T, s *Scanner, xpath, frameID string) *Verdict {
	t.Helper()
	verdict, err := s.Verify(t.Context(), xpath, frameID)
	if err != nil {
		t.Fatalf("verify %s: %v", xpath, err)
	}
	return verdict
}

func xpaths(seen *Observation) (all []string) {
	for _, e := range seen.Elements {
		all = append(all, e.XPath)
	}
	return all
}

func TestForms(t *testing.T) {
	source, err := os.ReadFile("testdata/forms.html")
	if err != nil {
		t.Fatal(err)
	}
	html := strings.Replace(string(source), "LONG", strings.Repeat("long ", 50), 1)
	s, seen := open(t, serve(t, func(string, int) string { return html })+"/?key=SECRET-query#SECRET-fragment")

	label := func(text string) string { return "//label[normalize-space(.)=" + text + "]" }
	const sibling = "/following-sibling::input"
	want := []string{
		label(`'Adjacent'`) + sibling,
		label(`"Owner's name"`) + sibling,
		label(`'The "big" one'`) + sibling,
		label(`concat('It', "'", 's "both"')`) + sibling,
		label("'Spread over lines\u00a0'") + sibling,
		label(`'Größe 名前 *'`) + sibling,
		label(`'Wrapped'`) + "//input",
		"//label[.//text()[normalize-space(.)='Notes']]//textarea",
		"//label[.//text()[normalize-space(.)='Country']]//select",
		label(`'Agree'`) + "/preceding-sibling::input",
		label(`'Styled'`),
		"//text()[normalize-space(.)='Small']/preceding-sibling::input",
		"//text()[normalize-space(.)='Large']/preceding-sibling::input",
		"//div[div/label[normalize-space(.)='Nested']]//input",
		label(`'Boxed'`) + "/following-sibling::span//input[@type='password']",
		"//td[normalize-space(.)='In a cell']/following-sibling::td//input",
		"//td[normalize-space(.)='Next cell']/following-sibling::td//input",
		"//input[@name='between']",
		"//input[@id=" + label(`'Far away'`) + "/@for]",
		"//fieldset[legend[normalize-space(.)='Billing']]" + label(`'Street'`) + sibling,
		"//fieldset[legend[normalize-space(.)='Shipping']]" + label(`'Street'`) + sibling,
		"//input[@aria-label='Search']",
		"//input[@id='sum']",
		"//input[@name='long']",
		"//input[@aria-label='Session']",
		"//input[@name='parentElement']", "//input[@name='matches']", "//input[@name='contains']",
		"//div[@aria-label='Editor']",
		"//table[@id='orders']",
		"//div[@role='status']",
		"",
		"//output[@name='total']",
		"//tr[td[normalize-space(.)='A-1']]//button[normalize-space(.)='Edit']",
		"//tr[td[normalize-space(.)='A-2']]//button[normalize-space(.)='Edit']",
		"//button[normalize-space(.)='Start']",
		"//input[@value='Send']",
		"//button[.//img[@alt='Print']]",
		"", "",
		"//nav//a[normalize-space(.)='Help']",
		"",
	}
	if diff := cmp.Diff(want, xpaths(seen)); diff != "" {
		t.Errorf("XPaths (-want +got):\n%s", diff)
	}
	all := fmt.Sprintf("%+v", seen)
	for _, text := range []string{"shadow DOM", "dialog (alert)", `as "START"`, "disabled", "required", "once shown it is //div[@role='alert']", "long…", "a wait must test its text"} {
		if !strings.Contains(all, text) {
			t.Errorf("the observation does not say %q", text)
		}
	}
	for _, e := range seen.Elements {
		if flagged := e.Warning == labelForWarning; flagged != strings.Contains(e.XPath, "@for") {
			t.Errorf("%s has the warning %q", e.XPath, e.Warning)
		}
		for _, xpath := range []string{e.XPath, e.Alternative} {
			if xpath == "" {
				continue
			}
			verdict := verify(t, s, xpath, "")
			if all += fmt.Sprint(verdict); !verdict.Accepted || verdict.Label != e.Label || strings.Contains(xpath, "zz") {
				t.Errorf("%s, offered for %q: %+v", xpath, e.Label, verdict)
			}
		}
	}
	if secret := regexp.MustCompile(`SECRET-\w+`).FindString(all); secret != "" {
		t.Errorf("%s was reported", secret)
	}

	for _, test := range []struct {
		xpath    string
		accepted bool
		matches  int
		says     string
	}{
		{"//input[@name='none']", false, 0, "nothing matches"},
		{"//a[.='Help']", false, 2, "several"},
		{label("'Honeypot'") + sibling, false, 1, "hidden"},
		{label("'Collapsed'") + sibling, false, 1, "hidden"},
		{"(//input)[1]", true, 1, "position"},
		{"/html/body/output", true, 1, "absolute"},
		{"//input[@id = " + label("'Adjacent'") + "/ @for ]", true, 1, "natively"},
		{"//input[@id='f9b1c2d3e4a5']", true, 1, "generated"},
	} {
		got := verify(t, s, test.xpath, "")
		if got.Accepted != test.accepted || got.Matches != test.matches || !strings.Contains(fmt.Sprint(got), test.says) {
			t.Errorf("%s: got %+v, want %+v", test.xpath, got, test)
		}
	}
	if got := verify(t, s, "//input[@name='adjacent' or .='[1]/@for']", ""); !got.Accepted || len(got.Warnings) > 0 {
		t.Errorf("text in quotes was taken for syntax: %+v", got)
	}
	for xpath, want := range map[string]string{
		"//label[.=$Label]": "$Variable", "//input[": "not valid", "string(//input/@value)": "gives a value", "//input/@value": "not elements",
		" ": "1 to 2048", strings.Repeat("/a", MaxXPath): "1 to 2048",
	} {
		if _, err := s.Verify(t.Context(), xpath, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %q", xpath, err, want)
		}
	}
}

func TestIDsThatChangeOrMoveAreNotOffered(t *testing.T) {
	s, seen := open(t, serve(t, func(_ string, load int) string {
		// C keeps its place, and so its id, by luck.
		order := map[int]string{1: "ABC", 2: "BAC"}[load]
		html := fmt.Sprintf(`<div><input id="load-%c" placeholder="Counted"></div><div><label>Lucky</label><input id="dealt"></div><form>`, 'a'+load)
		for i, name := range order {
			html += fmt.Sprintf(`<label>%c</label><input id="field%d">`, name, i)
		}
		return html + "</form>"
	}))
	want := []string{"//input[@placeholder='Counted']", "//label[normalize-space(.)='Lucky']/following-sibling::input"}
	for _, name := range "ABC" {
		label := fmt.Sprintf("label[normalize-space(.)='%c']", name)
		want = append(want, "//"+label+"/following-sibling::input[count(preceding-sibling::input)=count(../"+label+"/preceding-sibling::input)]")
	}
	if diff := cmp.Diff(want, xpaths(seen)); diff != "" || strings.Contains(fmt.Sprint(seen), "@id") {
		t.Errorf("(-want +got):\n%s%+v", diff, seen)
	}
	for _, xpath := range []string{"//input[@id='load-b']", "//input[@id='field0']", "//form/input[2]"} {
		if got := verify(t, s, xpath, ""); got.Accepted || !strings.Contains(got.Reason, "reload") {
			t.Errorf("%s: %+v", xpath, got)
		}
	}
}

func TestFieldsThatShareAParentAreNamedByTheirLabels(t *testing.T) {
	layouts := []struct{ around, pair string }{
		{"<form>%s</form>", `<label for=ID>TEXT</label><input id=ID><br>`},
		{"<dl>%s</dl>", `<dt><label for=ID>TEXT</label></dt><dd><input id=ID></dd>`},
		{"<div>%s</div>", `<div><b><label for=ID>TEXT</label></b></div><div><span><select id=ID></select></span></div>`},
		{"<table><tr>%s</table>", `<td>TEXT<td><input id=ID>`},
		{"<p>%s</p>", `<input type=radio id=ID>TEXT`},
	}
	s, seen := open(t, serve(t, func(_ string, load int) string {
		html := `<div><label>Twin</label><input><label>Twin</label><input></div>`
		for i, layout := range layouts {
			var pairs string
			for _, n := range map[int]string{1: "123", 2: "312"}[load] {
				pairs += strings.NewReplacer("ID", fmt.Sprintf("RANDOM%d%c", i, n), "TEXT", fmt.Sprintf(`Ann's "%d%c"`, i, n)).Replace(layout.pair)
			}
			html += fmt.Sprintf(layout.around, pairs)
		}
		return html
	}))
	if len(seen.Elements) != 2+3*len(layouts) || seen.Elements[0].XPath+seen.Elements[1].XPath != "" {
		t.Fatalf("got %+v", seen)
	}
	for _, e := range seen.Elements[2:] {
		if e.XPath == "" {
			t.Errorf("no XPath for %+v", e)
		} else if got := verify(t, s, e.XPath, ""); !got.Accepted || got.Label != e.Label || len(got.Warnings) > 0 {
			t.Errorf("%s, offered for %q: %+v", e.XPath, e.Label, got)
		}
	}
}

func TestFrames(t *testing.T) {
	field := func(name string) string { return `<input name="` + name + `">` }
	inner := serve(t, func(path string, _ int) string {
		return field(path[1:]) + map[string]string{"/cross": `<iframe src="/nested"></iframe>`}[path]
	})
	s, seen := open(t, serve(t, func(path string, _ int) string {
		if path != "/" {
			return field(path[1:])
		}
		return field("both") + `<iframe src="/both"></iframe> <iframe hidden src="/hidden"></iframe>
			<iframe sandbox srcdoc="<input name=sandboxed>"></iframe>
			<iframe height=400 src="` + strings.Replace(inner, "127.0.0.1", "localhost", 1) + `/cross"></iframe>`
	}))
	var want []string
	for _, name := range []string{"both", "both", "sandboxed", "cross", "nested"} {
		want = append(want, "//input[@name='"+name+"']")
	}
	if diff := cmp.Diff(want, xpaths(seen)); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
	for i, e := range seen.Elements {
		shared := i < 2
		if !verify(t, s, e.XPath, e.FrameID).Accepted || verify(t, s, e.XPath, "").Accepted == shared || (e.Warning != "") != shared {
			t.Errorf("wrong verdict or warning for %+v", e)
		}
	}
	if got := verify(t, s, "//input[@name='hidden']", ""); got.Accepted || got.Matches != 1 || got.Visible {
		t.Errorf("in a hidden frame: %+v", got)
	}
	if _, err := s.Observe(t.Context(), 0); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Verify(t.Context(), "//input", seen.Elements[1].FrameID); err == nil {
		t.Error("a frame id outlasted its observation")
	}
}

func TestLargePageIsPagedWithItsFormFirst(t *testing.T) {
	s, seen := open(t, serve(t, func(string, int) string {
		var html strings.Builder
		for i := range 130 {
			fmt.Fprintf(&html, `<a href="/%d">Link %[1]d</a> `, i)
		}
		return html.String() + `<input name="last"><div hidden>` + strings.Repeat("<i></i>", 50_000) + `</div><input name="beyond">`
	}))
	if seen.Total != 131 || len(seen.Elements) > MaxElements || seen.Elements[0].XPath != "//input[@name='last']" || !seen.Truncated {
		t.Fatalf("got %d of %d, first %+v, notes %q", len(seen.Elements), seen.Total, seen.Elements[0], seen.Notes)
	}
	rest, err := s.Observe(t.Context(), 130)
	if err != nil || !slices.Equal(xpaths(rest), []string{"//a[normalize-space(.)='Link 129']"}) {
		t.Errorf("got %+v, %v", rest, err)
	}
	if past, err := s.Observe(t.Context(), 200); err != nil || len(past.Elements) != 0 || past.Total != 131 {
		t.Errorf("past the end: got %+v, %v", past, err)
	}
}

func TestContentThatIsFetchedIsWaitedFor(t *testing.T) {
	_, seen := open(t, serve(t, func(path string, _ int) string {
		return map[string]string{
			"/":     `<script>location.replace('/app')</script>`,
			"/app":  `<body><script>fetch('/form').then(r => r.text()).then(html => setTimeout(() => document.body.innerHTML = html, 900))</script>`,
			"/form": `<input name="late">`,
		}[path]
	}))
	if !slices.Equal(xpaths(seen), []string{"//input[@name='late']"}) || !strings.HasSuffix(seen.URL, "/app") {
		t.Errorf("got %+v", seen)
	}
}

func TestRefusals(t *testing.T) {
	var s Scanner
	// The browser does not exist, so only a refusal gives these errors.
	for _, address := range []string{"", "example.test", "file:///tmp/page.html", "javascript:1", "data:text/html,x", "http://", "http://user:SECRET@localhost/"} {
		if _, err := s.Open(t.Context(), "no-such-browser", address); err == nil || !strings.HasPrefix(err.Error(), "the url must") || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: %v", address, err)
		}
	}
	broken := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer broken.Close()
	if _, err := s.Open(t.Context(), testenv.Browser(t), broken.URL+"/?key=SECRET"); err == nil || !strings.Contains(err.Error(), "net::ERR") || strings.Contains(err.Error(), "SECRET") {
		t.Errorf("a server that hangs up: %v", err)
	}
	_, observeErr := s.Observe(t.Context(), 0)
	_, verifyErr := s.Verify(t.Context(), "//a", "")
	if !errors.Is(observeErr, ErrNotOpen) || !errors.Is(verifyErr, ErrNotOpen) {
		t.Errorf("with no page: %v; %v", observeErr, verifyErr)
	}
}
