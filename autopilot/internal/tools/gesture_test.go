package tools_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

// tempFiles writes files that each hold their own name, and returns their paths.
func tempFiles(t *testing.T, names ...string) (paths []string) {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
		if err := os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

func TestGestures(t *testing.T) {
	t.Parallel()
	r := newRig(t)

	r.run(t, "triple and modified clicks", func(_ *testing.T, d driver) {
		d.open(`<p id=line onclick="window.keys = [event.shiftKey, event.altKey, event.ctrlKey]">A whole line</p>`)
		d.do("click", args{"target": "#line", "mode": "triple"})
		d.js("String(getSelection()).trim()", "A whole line")
		d.do("click", args{"target": "#line", "modifiers": []string{"Shift", "alt"}})
		d.js("keys", "[true,true,false]")
		d.fails("click", args{"target": "#line", "modifiers": []string{"Enter"}}, "unknown modifier")
	})

	r.run(t, "sortable lists", func(_ *testing.T, d driver) {
		const reorder = `const box = e.target.getBoundingClientRect();
			if (held && e.target != held && e.target != list) e.clientY > box.top + box.height / 2 ? e.target.after(held) : e.target.before(held);`
		for _, html := range []string{
			`<ul id=list style="user-select:none;line-height:30px"><li>Ann<li>Bob<li>Cy</ul><script>let held;
				list.onmousedown = e => held = e.target; onmouseup = () => held = null; list.onmousemove = e => {` + reorder + `}</script>`,
			`<ul id=list style="line-height:30px"><li draggable=true>Ann<li draggable=true>Bob<li draggable=true>Cy</ul><script>let held;
				list.ondragstart = e => held = e.target; list.ondragover = () => false; list.ondrop = e => {` + reorder + `}</script>`,
		} {
			d.open(html)
			d.do("drag", args{"target": "text=Ann", "to": "text=Bob"}, "Changes:\n^ ", "Bob\nAnn\nCy")
			d.do("drag", args{"target": "text=Cy", "to": "text=Bob", "edge": "top"}, "Cy\nBob\nAnn")
		}
	})

	r.run(t, "between points", func(_ *testing.T, d driver) {
		d.open(`<canvas id=pad style="position:fixed;left:100px;top:100px" onmousedown="window.from = event.offsetX" onmouseup="this.after(from + ' to ' + event.offsetX + '.')"></canvas>`)
		d.do("drag", args{"target": "#pad", "to": "#pad", "x": 10, "y": 10, "to_x": 200, "to_y": 50}, "10 to 200.")
		d.do("drag", args{"x": 120, "y": 110, "to_x": 150, "to_y": 110}, "20 to 50.")
		d.fails("drag", args{"target": "#pad"}, "to_x")
		d.fails("drag", args{"x": 1, "to": "#pad"}, "both")
		d.fails("drag", args{"x": 1, "y": 1, "to_x": 9000, "to_y": 1}, "outside")
	})

	r.run(t, "scrolling a pane, and until something shows", func(_ *testing.T, d driver) {
		d.open(virtualList)
		d.do("scroll", args{"target": "#list"}, "500 of 3880 px", `+ option "Country 25"`)
		d.do("scroll", args{"target": d.ref(`"Country 26"`), "until": "Country 120"}, `option "Country 120" [ref=`)
		d.do("scroll", args{"target": "#list", "direction": "up", "until": "Country 11"})
		d.js("list.scrollTop < 240 && scrollY", "0")
		d.fails("scroll", args{"target": "#list", "direction": "up", "until": "Atlantis"}, "did not show")
		d.open(`<script>let n = 0; (onscroll = () => n < 3 && scrollY + innerHeight > document.documentElement.scrollHeight - 99 &&
			document.documentElement.insertAdjacentHTML("beforeend", "<p style='height:1200px'>Post " + ++n))()</script>`)
		d.do("scroll", args{"until": "text=Post 3"}, "Post 3")
	})

	r.run(t, "menus that open late", func(_ *testing.T, d driver) {
		d.open(`<style>#slow p { visibility: hidden } #slow:hover p { visibility: visible; transition: visibility 0s .3s }</style>
			<div id=timed onmouseenter="setTimeout(() => this.append(' Export'), 450)">File</div><div id=slow>Edit<p>Paste</div>`)
		d.do("hover", args{"target": "#timed"}, "File Export")
		d.do("hover", args{"target": "#slow"}, "Paste")
	})

	r.run(t, "several files, and a drop zone", func(t *testing.T, d driver) {
		paths := tempFiles(t, "a.txt", "b.png")
		d.open(`<input id=many type=file multiple><input id=photo type=file accept="image/*"><div id=zone style="height:80px" ondragover="return false"
			ondrop="Promise.all([...event.dataTransfer.files].map(file => file.text())).then(texts => this.append(texts.join('+'))); return false"></div>`)
		d.do("attach_file", args{"selector": "#many", "paths": paths}, `= "a.txt, b.png"`)
		d.fails("attach_file", args{"selector": "#photo", "paths": paths}, "takes one file")
		d.fails("attach_file", args{"selector": "#photo", "path": paths[0]}, "accepts only image/*")
		d.js("photo.files.length", "0")
		d.do("attach_file", args{"selector": "#photo", "path": paths[1]})
		d.do("attach_file", args{"selector": "#zone", "paths": paths})
		d.do("wait_for", args{"text": "a.txt+b.png"})

		d.open(`<input id=late type=file onchange="setTimeout(() => out.textContent = 'Queued ' + files[0].name, 150)"><p id=out></p>`)
		d.do("attach_file", args{"selector": "#late", "path": paths[0]}, "Queued a.txt")
	})
}

func TestDocuments(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// The first read compiles the PDF engine, which takes minutes under the race detector.
	for i, declared := range r.server.Tools {
		r.server.Tools[i] = declared.WithTimeout(10 * time.Minute)
	}
	d := r.drive(t, "127.0.0.1")
	saved := func(reply string) (path string, content []byte) {
		t.Helper()
		match := regexp.MustCompile(`[Ss]aved:? (.*\.pdf) \(\d+ bytes\)`).FindStringSubmatch(reply)
		if match == nil {
			t.Fatalf("no PDF in:\n%s", reply)
		}
		content, err := os.ReadFile(match[1])
		if err != nil {
			t.Fatal(err)
		}
		return match[1], content
	}

	d.open(`<title>Invoice 7/31</title><p>Größe: 120.50 €<p style="break-before:page">Second sheet <input type=password value=hunter2>`)
	printed, invoice := saved(d.do("save_pdf", nil, "Invoice 7_31.pdf"))
	d.site.Handle("/invoice.pdf", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		_, _ = w.Write(invoice) // fails only if the browser has left
	})
	d.site.Handle("/statement", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		_, _ = w.Write(invoice)
	})

	d.open(`<a href=/invoice.pdf>Link</a><form method=post action=/statement><button>Post</button></form><button onclick="print()">Print</button>
		<button onclick="fetch('/invoice.pdf').then(r => r.blob()).then(blob => window.open(window.URL.createObjectURL(blob)))">Blob</button>`)
	d.click("text=Print", "save_pdf")
	d.do("save_pdf", args{"name": "../after print"}, "after print.pdf")
	replies := []string{d.click("text=Link", "get_text with file="), d.click("text=Post"), d.click("text=Blob")}
	if posts := len(d.site.Requests("/statement")); posts != 1 {
		t.Errorf("the form was sent %d times", posts)
	}
	replies = append(replies, d.open(`<iframe src=/statement></iframe>`), d.open(`<h1>Yours</h1><embed src=/invoice.pdf>`))
	for _, reply := range replies {
		if path, content := saved(reply); !bytes.Equal(content, invoice) {
			t.Errorf("%s is not what the site sent", path)
		}
	}
	lacks(t, d.do("get_text", nil, "Yours", "[page 1 of 2]\nGröße: 120.50 €\n[page 2 of 2]\nSecond sheet"), "hunter2", "Download saved")
	d.do("get_text", args{"file": printed}, "Größe")
	d.fails("get_text", args{"file": "absent.pdf"}, "no download")
	d.fails("get_text", args{"file": tempFiles(t, "local.pdf")[0]}, "not among this profile's downloads")
}
