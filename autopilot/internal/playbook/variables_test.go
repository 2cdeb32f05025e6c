package playbook

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestVarsFromJSON(t *testing.T) {
	var vars Vars
	err := json.Unmarshal([]byte(`{"s":"a\"b","n":1.50,"b":true,"z":null,"o":{"k": [1, 2]}}`), &vars)
	want := Vars{"s": `a"b`, "n": "1.50", "b": "true", "z": nullValue, "o": `{"k":[1,2]}`}
	if diff := cmp.Diff(want, vars); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestFill(t *testing.T) {
	vars := Vars{"v": `a'b`, "q": `a"b & c`, "again": "{{v}}", "none": ""}
	const escaped = `a\u0027b`
	cases := []struct {
		name       string
		language   syntax
		text, want string
	}{
		{"spaces", plainText, "{{ v }}{{v}}", "a'ba'b"},
		{"not a name", plainText, "{{1v}} {{a-b}}", "{{1v}} {{a-b}}"},
		{"no second pass", plainText, "{{again}}", "{{v}}"},
		{"url", plainText, "/s?q={{q|url}}", "/s?q=a%22b%20%26%20c"},
		{"selector string", selectorText, `tr:has-text("{{q}}") {{v}}`, `tr:has-text("a\"b & c") a'b`},
		{"bare text", selectorText, `text=Don't {{q}}, it's`, `text=Don't a"b & c, it's`},
		{"code", scriptText, `f({{v}}, '')`, `f(a'b, '')`},
		{"single quotes", scriptText, `f('x\'{{v}}')`, `f('x\'` + escaped + `')`},
		{"double quotes", scriptText, `f("'", "{{v}}")`, `f("'", "` + escaped + `")`},
		{"template", scriptText, "`{{v}} ${ {{v}} + `{{v}}`} ${{v}}`", "`" + escaped + " ${ a'b + `" + escaped + "`} $" + escaped + "`"},
		{"quote in a comment", scriptText, "// it's\nf('{{v}}', {{v}})", "// it's\nf('" + escaped + "', a'b)"},
		{"quote in a pattern", scriptText, `s.replace(/['/]/, '{{v}}')`, `s.replace(/['/]/, '` + escaped + `')`},
		{"pattern after if", scriptText, `if (f(x)) /'/.test('{{v}}')`, `if (f(x)) /'/.test('` + escaped + `')`},
		{"pattern after return", scriptText, `return /'/.test('{{v}}')`, `return /'/.test('` + escaped + `')`},
		{"division", scriptText, `f(x) / 2 + '/{{v}}' + i++ / {{v}}`, `f(x) / 2 + '/` + escaped + `' + i++ / a'b`},
		{"division of a keyword property", scriptText, `a.in / 2 + '/{{v}}'`, `a.in / 2 + '/` + escaped + `'`},
		{"empty pattern", scriptText, `/{{none}}/.test('/{{none}}') && /a{{none}}/`, `/(?:)/.test('/') && /a/`},
		{"unterminated", scriptText, `f('{{v}}`, `f('` + escaped},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got, err := vars.fill(c.text, c.language); got != c.want || err != nil {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		})
	}
	if got, err := vars.fill(`'C:\{{v}}'`, scriptText); err == nil {
		t.Errorf("a dangling backslash gave %s", got)
	}
}

// checkStaysText fills every kind of literal, and wants the code around them unchanged.
func checkStaysText(t *testing.T, value string) {
	const script = "f('{{v}}', \"{{v}}\", `{{v}}${1}`, /x{{v}}/) /* {{v}} */ // {{v}}\ng()"
	filled, err := Vars{"v": value}.fill(script, scriptText)
	if err != nil {
		t.Fatal(err)
	}
	code := []byte(filled)
	for _, literal := range slices.Backward(scriptLiterals(filled)) {
		code = slices.Delete(code, literal.start, literal.end)
	}
	if want := "f(, , 1, )  \ng()"; string(code) != want {
		t.Errorf("%q changed the code to %q", value, code)
	}
}

func TestValuesStayText(t *testing.T) {
	pieces := []string{"'", `"`, "`", `\`, "${", "}", "*/", "/", "[", "\n", "\r", "\u2028", "\x00", "é", "😀", "h()", " "}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var value strings.Builder
		for range random.IntN(8) {
			value.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkStaysText(t, value.String())
	}
}

func FuzzValuesStayText(f *testing.F) {
	f.Add("'); h(); ('")
	f.Fuzz(checkStaysText)
}

func TestParameterise(t *testing.T) {
	cases := []struct {
		name, steps string
		chosen      Vars
		want        string
	}{
		{
			"a short value only where it was typed",
			`[{"action":"navigate","url":"http://a/2"},{"action":"fill","role":"textbox","name":"Line 2","text":"2"},{"action":"type","text":"Flat 2"}]`,
			Vars{"n": "2"},
			`[{"action":"navigate","url":"http://a/2"},{"action":"fill","role":"textbox","name":"Line 2","text":"{{n}}"},{"action":"type","text":"Flat 2"}]`,
		},
		{
			"the longer value first, and where the page repeats it",
			`[{"action":"type","text":"Ann"},{"action":"type","text":"Ann Lee"},{"action":"wait_for","text":"Annual: Ann Lee"}]`,
			Vars{"first": "Ann", "full": "Ann Lee"},
			`[{"action":"type","text":"{{first}}"},{"action":"type","text":"{{full}}"},{"action":"wait_for","text":"Annual: {{full}}"}]`,
		},
		{
			"in a URL but not its host",
			`[{"action":"navigate","url":"http://shop/shop/shops?q=shop&c=a+b"}]`,
			Vars{"s": "shop", "c": "a b"},
			`[{"action":"navigate","url":"http://shop/{{s|url}}/shops?q={{s|url}}&c={{c|url}}"}]`,
		},
		{
			"in a script's strings but not its code",
			`[{"action":"run_js","script":"title = 'title'"}]`,
			Vars{"t": "title"},
			`[{"action":"run_js","script":"title = '{{t}}'"}]`,
		},
		{
			"as the row or name of a target",
			`[{"action":"click","target":"#e7","role":"button","name":"Edit","within":"Bob 12.50"},{"action":"click","target":"text=Bob"}]`,
			Vars{"who": "Bob"},
			`[{"action":"click","role":"button","name":"Edit","within_words":"{{who}}"},{"action":"click","target":"text=\"{{who}}\""}]`,
		},
		{"unused", `[{"action":"type","text":"Annual"}]`, Vars{"v": "Ann"}, "no recorded step uses"},
		{"equal values", `[{"action":"type","text":"1"}]`, Vars{"a": "1", "b": "1"}, "the same value"},
		{"name and value swapped", `[{"action":"type","text":"a b"}]`, Vars{"a b": "v"}, "not a variable's name"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var steps []Step
			if err := json.Unmarshal([]byte(c.steps), &steps); err != nil {
				t.Fatal(err)
			}
			err := parameterise(steps, c.chosen)
			got, _ := marshal(steps)
			if err != nil {
				got = []byte(err.Error())
			}
			if !strings.Contains(string(got), c.want) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
