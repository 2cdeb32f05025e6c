package tools_test

import (
	"testing"
)

// pageHelpers lets a fixture write a list's items in one call.
const pageHelpers = `<script>const draw = (list, labels, role) => list.innerHTML = labels.map(text => "<div" + (role ? " role=" + role : "") + ">" + text + "</div>").join("")</script>`

func TestAnyList(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	choose := func(value string, also ...string) args { return args{"target": "#list", "value": value, "also": also} }

	r.run(t, "items with no role", func(_ *testing.T, d driver) {
		d.open(`<p>Hotel</p><input id=list role=combobox readonly onclick="items.hidden = !items.hidden">
			<div id=items hidden onclick="list.value = event.target.textContent; hidden = true"><div>Hotel bar</div><div>Hotel</div></div>`)
		d.fails("select_option", choose("Hot"), `no option "Hot"`, `"Hotel bar", "Hotel"`)
		d.js("items.hidden + list.value", "true")
		d.do("select_option", choose("Hotel"))
		d.js("list.value", "Hotel")
	})

	r.run(t, "under its own face", func(_ *testing.T, d driver) {
		d.open(`<div style="position:relative;width:120px;height:24px;cursor:pointer" onclick="items.hidden = false"><div id=list role=combobox style="position:absolute;inset:0"></div>
			<span id=face style="position:absolute;inset:0;background:#fff">Berlin</span></div>
			<ul id=items role=listbox hidden onclick="if (event.target.id != 'shut') face.textContent = event.target.textContent; hidden = true"><li role=option>Berlin<li role=option>Lyon<li role=option id=shut>Osaka</ul>`)
		d.do("select_option", choose("Lyon"), `= "Lyon"`)
		d.fails("select_option", choose("Osaka"), "did not take it", `shows "Lyon"`)
	})

	r.run(t, "searched, with marked matches", func(_ *testing.T, d driver) {
		d.open(pageHelpers + `<input id=list role=combobox aria-expanded=false><div id=items style="position:absolute"></div><script>
			list.onkeyup = () => setTimeout(() => draw(items, ["Acme Holdings", "Acme", "Birch Ltd"].filter(name => list.value && name.includes(list.value)).map(name => name.replace(list.value, "<b>$&</b>"))), 100);
			items.onclick = e => { window.chosen = list.value = e.target.closest("div").textContent; draw(items, []) }</script>`)
		d.do("select_option", choose("Acme"))
		d.js("chosen", "Acme")
		d.fails("select_option", choose("Birch"), `no option "Birch"`, `"Birch Ltd"`)
		d.js("chosen + list.value", "AcmeAcme")
	})

	r.run(t, "scrolled", func(_ *testing.T, d driver) {
		d.open(virtualList)
		d.do("select_option", choose("Country 150"), "chose Country 150")
		d.do("select_option", choose("Country 1"))
		d.js("out.textContent", "chose Country 1")
	})

	r.run(t, "opened by an arrow", func(_ *testing.T, d driver) {
		d.open(`<span><input id=list role=combobox readonly><button class=clear onclick="window.cleared = true">×</button><button onclick="items.hidden = false">▾</button></span>
			<ul id=items hidden onclick="list.value = event.target.textContent; hidden = true"><li>Fig<li>Plum</ul>`)
		d.do("select_option", choose("plum"))
		d.js("list.value + window.cleared", "Plumundefined")
	})

	r.run(t, "multiple", func(_ *testing.T, d driver) {
		d.open(`<ul id=list role=listbox aria-multiselectable=true onclick="event.target.ariaSelected = event.target.ariaSelected != 'true'">
			<li role=option aria-selected=true>North<li role=option aria-selected=true>South<li role=option>East</ul>`)
		d.do("select_option", choose("South", "East"))
		d.js(`[...list.querySelectorAll("[aria-selected=true]")].map(item => item.innerText)`, `["South","East"]`)
	})

	r.run(t, "a widget that does not hear its hidden list", func(_ *testing.T, d driver) {
		d.open(`<select id=list hidden><option value=1>Fig<option value=2>Plum</select><span id=face role=combobox onclick="items.hidden = false">Fig</span>
			<ul id=items hidden onclick="face.textContent = event.target.textContent; hidden = true"><li>Fig<li>Plum</ul>`)
		d.do("select_option", choose("2"))
		d.js("list.value + face.textContent", "2Plum")
	})

	r.run(t, "refusals", func(t *testing.T, d driver) {
		d.open(`<ul id=list role=listbox onclick="window.hit = true"><li role=option>Paris<li role=option>Paris<li role=option aria-disabled=true>Rome</ul>
			<select id=twins><option value=fr>Paris<option value=us>Paris</select><select id=stubborn onchange="value = 'A'"><option>A<option>B</select>
			<form action=/sent><button id=send>Send</button></form>`)
		d.fails("select_option", choose("Paris"), "2 of its options")
		d.fails("select_option", choose("Rome"), "disabled")
		d.fails("select_option", args{"target": "#twins", "value": "Paris"}, `"fr", "us"`)
		d.fails("select_option", args{"target": "#stubborn", "value": "B"}, `holds "A"`)
		d.fails("select_option", args{"target": "#send", "value": "B"}, "not a list")
		d.js("window.hit + location.pathname", "undefined/page")
	})
}

const virtualList = `<div id=list role=listbox style="width:200px;height:120px;overflow:auto"><div id=rows style="height:4000px;position:relative"></div></div>
	<p id=out></p><div style="height:3000px">A long page</div><script>
	(list.onscroll = () => rows.innerHTML = [0, 1, 2, 3, 4, 5, 6].map(k => k + Math.floor(list.scrollTop / 20)).filter(n => n < 200)
		.map(n => "<div role=option style='position:absolute;top:" + n * 20 + "px'>Country " + n + "</div>").join(""))();
	list.onclick = e => out.textContent = "chose " + e.target.textContent</script>`

// calendar takes a date only by a click. It starts at November 2030.
const calendar = `<input id=day class=datepicker readonly onclick="panel.hidden = false"><div id=panel hidden style="position:absolute">
	<button class=prev onclick="show(-1)">‹</button><b id=heading></b><button class=next onclick="show(1)">›</button><div id=days></div></div><script>
	const month = new Date(2030, 10, 1);
	function show(step) {
		month.setMonth(month.getMonth() + step);
		heading.textContent = month.toLocaleDateString("de", {month: "long", year: "numeric"});
		days.replaceChildren(...Array.from({length: 42}, (_, i) => {
			const date = new Date(month.getFullYear(), month.getMonth(), i - 3);
			return Object.assign(document.createElement("button"), {textContent: date.getDate(), onclick() { day.value = date.toLocaleDateString("de"); panel.hidden = true }});
		}));
	}
	show(0)</script>`

func TestAnyField(t *testing.T) {
	t.Parallel()
	r := newRig(t)

	r.run(t, "an editor that hears of a line from the Enter key", func(_ *testing.T, d driver) {
		d.open(`<div id=body contenteditable><p><br></p></div><script>
			const model = [body.firstChild]; body.onkeydown = e => e.key == "Enter" && setTimeout(() => model.push(body.lastChild))</script>`)
		d.do("fill", args{"target": "#body", "text": "one\r\n\r\n<b>three</b>"})
		d.js("model.map(line => line.textContent)", `["one","","<b>three</b>"]`)
	})

	r.run(t, "a code editor that indents what is typed", func(_ *testing.T, d driver) {
		d.open(`<div style="position:relative;height:80px"><textarea id=keys aria-label=Code style="position:absolute;width:1px;height:1px;z-index:-1"></textarea><pre id=view style="background:#eee;height:80px">old: 1</pre></div><script>
			let model = view.textContent, all = false, limit = 99;
			const put = text => { view.textContent = model = ((all ? "" : model) + text).slice(0, limit); all = false };
			keys.onkeydown = e => all = e.key == "a" || e.key == "Control" && all;
			keys.oninput = () => { put(keys.value.replaceAll("\n", "\n    ")); keys.value = "" };
			keys.onpaste = e => { put(e.clipboardData.getData("text/plain")); return false };
			keys.oncopy = e => { e.clipboardData.setData("text/plain", all ? model : ""); return false }</script>`)
		d.outline(`textbox "Code" [ref] = "old: 1"`)
		d.do("fill", args{"target": d.ref(`"Code"`), "text": "a:\n  b: 2\nc: 3\n"})
		d.js("model", "a:\n  b: 2\nc: 3\n")
		d.js("limit = 4", "4")
		d.fails("fill", args{"target": "#view", "text": "too long"}, `now holds "too "`)
	})

	r.run(t, "dates", func(t *testing.T, d driver) {
		d.open(calendar + `<input id=typed placeholder=MM/DD/YYYY><form action=/sent><input id=entered class=date-picker
			onkeydown="if (event.key == 'Enter') this.kept = value" onblur="value = this.kept ?? ''"><button>Send</button></form>`)
		d.do("fill", args{"target": "#day", "text": "2031-01-28"})
		d.do("fill", args{"target": "#typed", "text": "2031-02-03"})
		d.do("fill", args{"target": "#entered", "text": "2031-02-03"})
		d.js("[day.value, typed.value, entered.value, location.pathname]", `["28.1.2031","02/03/2031","2031-02-03","/page"]`)
		d.fails("fill", args{"target": "#typed", "text": "2031-02-30"}, "no date 2031-02-30")
		d.fails("fill", args{"target": "#day", "text": "soon"}, "2031-12-24")
	})

	r.run(t, "a form of every kind in one call", func(t *testing.T, d driver) {
		d.site.Page("/saved", "Saved")
		d.open(`<form method=post action=/saved><input name=title aria-label=Title><select name=tags multiple><option>a<option>b<option>c</select>
			<input type=checkbox name=urgent checked><input type=checkbox name=late checked><input type=checkbox name=paid><input type=date name=due><input type=file name=scan>
			<fieldset id=pay><label><input type=radio name=pay value=1>Card</label><label><input type=radio name=pay value=2>Cash</label></fieldset>
			<div id=level role=slider tabindex=0 aria-valuenow=1 onkeydown="ariaValueNow = +ariaValueNow + (event.key == 'ArrowRight' ? 1 : -1)">Level</div>
			<input type=checkbox id=locked onclick="return false"><button>Save</button></form>`)
		d.do("fill_form", args{"fields": []args{
			{"target": "[name=title]", "value": 12.5}, {"target": "[name=tags]", "value": "a", "also": []string{"c"}},
			{"target": "[name=urgent]", "value": true}, {"target": "[name=late]", "value": "no"}, {"target": "[name=paid]", "value": "true"},
			{"target": "[name=due]", "value": "2031-02-03"}, {"target": "#pay", "value": "Cash"}, {"target": "#level", "value": "4"},
			{"target": "[name=scan]", "value": tempFiles(t, "scan.txt")[0]},
		}}, "Set 9 of 9 fields.\n1 set: Title", `radio "Cash" [ref=`, `= "4"`)
		d.fails("fill_form", args{"fields": []args{
			{"target": "#pay", "value": "Cheque"}, {"target": "#locked", "value": "true"}, {"target": "[name=title]", "value": "Taxi"},
		}}, "Set 1 of 3 fields.", `1 failed`, `"Card", "Cash"`, "2 failed", "did not keep", "3 set: Title")
		d.click("text=Save", "Saved")
		if got := d.site.Requests("/saved")[0].PostForm.Encode(); got != "due=2031-02-03&paid=on&pay=2&scan=scan.txt&tags=a&tags=c&title=Taxi&urgent=on" {
			t.Errorf("the server got %s", got)
		}
	})

	r.run(t, "a form that leaves the page", func(_ *testing.T, d driver) {
		d.site.Page("/other", `<input id=name>`)
		d.open(`<select id=go onchange="location = '/other'"><option>A<option>B</select><input id=name>`)
		d.fails("fill_form", args{"fields": []args{{"target": "#go", "value": "B"}, {"target": "#name", "value": "x"}}}, "2 to 2: not tried")
		d.js("document.querySelector('input').value.length", "0")
	})
}
