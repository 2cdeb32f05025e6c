package tools_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/autopilot/internal/testsite"
)

var nextOffset = regexp.MustCompile(`\n\[(?:about )?\d+ more characters; .*offset=(\d+)\]$`)

// readAll follows a tool's offsets to the end, and joins what follows each reply's head.
func (d driver) readAll(name, head string) string {
	d.t.Helper()
	var whole strings.Builder
	for offset := 0; ; {
		reply := d.do(name, args{"offset": offset})
		if encoded, _ := json.Marshal(reply); len(encoded) > 15500 {
			d.t.Fatalf("%s replied with %d bytes", name, len(encoded))
		}
		_, text, _ := strings.Cut(reply, head)
		whole.WriteString(nextOffset.ReplaceAllString(text, ""))
		match := nextOffset.FindStringSubmatch(text)
		if match == nil {
			return whole.String()
		}
		offset, _ = strconv.Atoi(match[1])
	}
}

func (d driver) picture(given args) (image.Image, string) {
	d.t.Helper()
	reply := d.Reply("screenshot", d.with(given))
	picture, _, err := image.Decode(bytes.NewReader(reply.Blocks[0].Image))
	if err != nil || len(reply.Blocks[0].Image) > 3_750_000 {
		d.t.Fatalf("screenshot of %d bytes: %v %s", len(reply.Blocks[0].Image), err, reply.Text())
	}
	return picture, reply.Text()
}

func isRed(picture image.Image, x, y int) bool {
	r, g, b, _ := picture.At(x, y).RGBA()
	return r > 0xf000 && g < 0x1000 && b < 0x1000
}

func TestReading(t *testing.T) {
	t.Parallel()
	r := newRig(t)

	r.run(t, "replies keep their forms", func(t *testing.T, d driver) {
		address := d.site.Page("/plain", "<p>Hello<p hidden>Unseen")
		want := "Current URL: " + address + "\nProfile: 127.0.0.1\n\nPage text:\nHello"
		if got := d.Text("navigate", args{"url": address}); got != want {
			t.Errorf("navigate = %q, want %q", got, want)
		}
		if got := d.do("get_text", nil); got != "Current URL: "+address+"\n\nPage text:\nHello" {
			t.Errorf("get_text = %q", got)
		}
		if got := d.do("get_url", nil); got != address {
			t.Errorf("get_url = %q", got)
		}
	})

	r.run(t, "snapshot", func(t *testing.T, d driver) {
		d.open(`<nav aria-label="Top"><ul><li><a href="/a"><img alt="Home" src="data:,"></a><li>Plain <b>item</b></ul></nav>
			<h2>Title</h2><p>Some <i>text</i></p><div hidden>Unseen<input type=file name=upload></div>
			<form><input name="children"><label for=m>Mail</label><input id=m type=email value="a@b.c" required>
			<input type=password aria-label=Password value=hunter2><label><input type=checkbox checked>Keep</label>
			<select title=Size><option>S<option selected>M</select><button disabled>Send</button></form>
			<div style="cursor:pointer"><span>Card</span></div><details><summary>More</summary>Folded</details>
			<table><tr><th>A<th>B<tr><td>1<td><button>Edit</button></table>`)
		_, got, _ := strings.Cut(regexp.MustCompile(`e\d+`).ReplaceAllString(d.do("snapshot", nil), "e"), "\n\n")
		want := `navigation "Top"
  list
    listitem: link "Home" [ref=e] -> /a
    listitem: Plain item
heading "Title" [level=2]
text: Some text
button [ref=e] ["upload" file]
form
  textbox [ref=e] ["children"]
  textbox "Mail" [ref=e] [email required] = "a@b.c"
  textbox "Password" [ref=e] [password] = "••••••"
  checkbox "Keep" [ref=e] [checked]
  combobox "Size" [ref=e] = "M" options: "S", "M"
  button "Send" [ref=e] [disabled]
clickable "Card" [ref=e]
button "More" [ref=e] [collapsed]
table
  row: A | B
  row: 1 | button "Edit" [ref=e]`
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})

	r.run(t, "refs are stable and never reused", func(t *testing.T, d driver) {
		d.open(`<button>One</button><button id=two>Two</button>`)
		one, two := d.ref(`"One"`), d.ref(`"Two"`)
		d.js(`document.body.prepend(document.createElement("input")); two.remove()`, "OK (no return value)")
		if again := d.ref(`"One"`); again != one {
			t.Errorf("%s became %s", one, again)
		}
		d.fails("click", args{"target": two}, "stale", "snapshot")
		d.open(`<button>One</button>`)
		d.ref(`"One"`)
		d.fails("click", args{"target": one}, "stale")
	})

	r.run(t, "a huge page is paged, and can be searched", func(t *testing.T, d driver) {
		d.open(testsite.Table(2000), "call get_text with offset=5000")
		for _, whole := range []string{d.readAll("get_text", "Page text:\n"), d.readAll("snapshot", "\n\n")} {
			if rows := strings.Count(whole, "Edit"); rows != 2000 || !strings.Contains(whole, "Order 1999") {
				t.Errorf("paging gave %d rows", rows)
			}
		}
		found := d.do("snapshot", args{"query": "order 1234"}, `link "Order 1234"`)
		lacks(t, found, "Order 1233")
		d.click(regexp.MustCompile(`"Edit" \[ref=(e\d+)`).FindStringSubmatch(found)[1])
		d.js("document.title", "Edit 1234")
		lacks(t, d.do("snapshot", args{"query": "tr:nth-child(3) a"}, "Order 1"), "Edit")
		d.do("snapshot", args{"query": "no such words"}, "Nothing visible matches")
		d.do("get_text", args{"offset": 9_000_000}, "past the end")
	})

	r.run(t, "paging loses no character and splits no secret", func(t *testing.T, d driver) {
		d.secrets.Add("correct-horse")
		text := strings.Repeat("a", 9995) + "correct-horse" + strings.Repeat("語😀\"&", 6000)
		d.open("<p style='word-break:break-all'>" + strings.ReplaceAll(text, "&", "&amp;"))
		if d.readAll("get_text", "Page text:\n") != strings.Replace(text, "correct-horse", "[masked]", 1) {
			t.Error("the pages do not add up to the masked text")
		}
	})

	r.run(t, "scripts", func(t *testing.T, d driver) {
		d.open(`<p id=p>Hi</p><script>const taken = 1; let runs = 0</script>`)
		for script, want := range map[string]string{
			"1 + 1": "2", "true": "true", `"a\nb"`: "a\nb", "null": "OK (no return value)", "NaN": "NaN",
			"() => [1, {a: null}]":                   `[1,{"a":null}]`,
			"async function () { return taken }":     "1",
			"function f() { return 3 }; f() + 1":     "4",
			"{a: 1, b: 2}":                           `{"a":1,"b":2}`,
			"const taken = 5; return taken":          "5",
			"const x = await Promise.resolve(6); x":  "6",
			"await 0; return p.textContent // done":  "Hi",
			"Promise.resolve({n: 10n})":              `{"n":"10"}`,
			"const o = {}; o.o = o; o":               `{"o":"[circular]"}`,
			"[new Set([1]), new Map([['k', 2]]), p]": `[[1],{"k":2},"<p id=\"p\"></p>"]`,
			"typeof autopilot + navigator.webdriver": "undefinedfalse",
		} {
			d.js(script, want)
		}
		d.fails("run_js", args{"script": "runs++; JSON.parse('{')"}, "SyntaxError")
		d.js("runs", "1")
		d.fails("run_js", args{"script": "1 +"}, "SyntaxError")
		d.fails("run_js", args{"script": "Promise.reject(new Error('no luck'))"}, "no luck")
		d.fails("run_js", args{"script": "throw 'plain'"}, "plain")
		d.do("run_js", args{"script": "'x'.repeat(1e6)"}, "more characters")
		d.do("run_js", args{"script": "location.href = '/echo'; 1"}, "Current URL: "+d.site.URL+"/echo")
	})

	r.run(t, "a page's policy and patches do not stop us", func(t *testing.T, d driver) {
		d.do("navigate", args{"url": d.site.Handle("/strict", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Security-Policy", "sandbox allow-forms; default-src 'none'")
			fmt.Fprint(w, `<!doctype html><form action=/echo><input name=q><button>Go</button></form>`)
		})})
		d.do("fill", args{"target": "input", "text": "x"})
		d.click("button", "/echo?q=x")
		d.open(`<button onclick="this.append('!')">Go</button><div id=autopilot></div>
			<script>JSON.stringify = Array.prototype.map = document.querySelectorAll = Element.prototype.getBoundingClientRect = null</script>`)
		d.click("button", "Go!")
	})

	r.run(t, "screenshots", func(t *testing.T, d driver) {
		d.site.Page("/inner", `<body style="margin:30px"><div id=dot style="width:20px;height:10px;background:red"></div>`)
		d.open(`<body style="margin:0"><div style="height:20000px"></div><div id=box style="width:50px;height:40px;background:red"></div><iframe src="{other}/inner"></iframe>`)
		if view, _ := d.picture(nil); view.Bounds().Dx() != 1280 {
			t.Errorf("the viewport is %v", view.Bounds())
		}
		if top, notice := d.picture(args{"full_page": true}); top.Bounds().Dy() != 7800 || !strings.Contains(notice, "offset=7800") {
			t.Errorf("the full page is %v with %q", top.Bounds(), notice)
		}
		if rest, notice := d.picture(args{"full_page": true, "offset": 19990}); !isRed(rest, 5, 15) || notice != "" {
			t.Errorf("the end of the page is wrong: %q", notice)
		}
		for target, size := range map[string]image.Point{"#box": {50, 40}, "#dot": {20, 10}} {
			if got, _ := d.picture(args{"target": target}); got.Bounds().Size() != size || !isRed(got, 1, 1) || !isRed(got, size.X-2, size.Y-2) {
				t.Errorf("%s is %v, with %v", target, got.Bounds(), got.At(1, 1))
			}
		}
		d.open(`<canvas id=c width=1200 height=1300></canvas><script>
			const g = c.getContext("2d"), noise = g.createImageData(1200, 1300);
			noise.data.forEach((_, i, all) => all[i] = i % 4 == 3 ? 255 : Math.random() * 256); g.putImageData(noise, 0, 0)</script>`)
		d.picture(args{"full_page": true})
	})

	r.run(t, "screenshots of elements that the layout hides or scales", func(t *testing.T, d driver) {
		check := func(given args, size image.Point, wantNotice string) {
			t.Helper()
			got, notice := d.picture(given)
			if got.Bounds().Size() != size || !isRed(got, 1, 1) || !isRed(got, size.X-2, size.Y-2) || notice != wantNotice {
				t.Errorf("%v is %v, with %v and %q", given, got.Bounds(), got.At(1, 1), notice)
			}
		}
		d.site.Page("/inner", `<body style="margin:60px"><div id=dot style="width:40px;height:20px;background:red"></div>`)
		d.open(`<header style="position:fixed;top:0;width:100%;height:80px;background:blue"></header>
			<div id=card style="margin:900px 0;width:50px;height:40px;background:red"></div>
			<div style="height:300px;overflow:auto"><div id=tall style="width:50px;height:500px;background:red"></div></div>
			<iframe style="scale:.5;margin-bottom:2000px" src=/inner></iframe>`)
		check(args{"target": "#dot"}, image.Pt(20, 10), "")
		check(args{"target": "#tall"}, image.Pt(50, 300), "[200 more pixels below; pass offset=300]")
		check(args{"target": "#tall", "offset": 300}, image.Pt(50, 200), "")
		check(args{"target": "#card"}, image.Pt(50, 40), "")
	})

	r.run(t, "errors on demand, without tokens", func(t *testing.T, d driver) {
		d.open(`<script>console.log("chatter"); console.error("broken", 7); document.cookie = "sid=cookie-value";
			fetch("/missing?token=query-value", {method: "POST", body: "form-value", headers: {Authorization: "header-value"}}); boom()</script>Hi`)
		got := d.do("get_errors", nil, "console error: broken 7", "boom is not defined", "POST "+d.site.URL+"/missing?token=…: HTTP 404")
		lacks(t, got, "chatter", "-value")
	})
}
