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

	r.run(t, "over a list that is out of use", func(_ *testing.T, d driver) {
		d.open(pageHelpers + `<div role=combobox aria-expanded=false style="position:relative;min-height:30px" onclick="drop.hidden = !drop.hidden; ariaExpanded = !drop.hidden">
			<select id=list multiple style="position:absolute;opacity:0;pointer-events:none"><option>Acme<option>Birch</select><div id=tags role=listbox></div>
			<div id=drop hidden role=listbox aria-multiselectable=true style="position:absolute;top:40px"><div role=option class=highlighted aria-selected=true>Acme</div><div role=option>Birch</div></div></div><script>
			const model = [];
			drop.onclick = e => { model.push(e.target.textContent); draw(tags, model, "option aria-selected=true") }</script>`)
		d.do("select_option", choose("Acme"), `= "Acme"`)
		d.js("model", `["Acme"]`)
	})

	r.run(t, "tags that only Backspace removes, beside a narrow field", func(t *testing.T, d driver) {
		d.open(`<div><span id=said aria-live=polite style="position:absolute;width:1px;height:1px;overflow:hidden"></span>
			<div style="border:1px solid" onmousedown="show(); list.focus(); return false"><div style="display:flex"><div id=tags style="display:flex"></div><input id=list role=combobox aria-label=Tags style="width:2px;padding:0;border:0" onblur="items.innerHTML = ''"></div></div>
			<div id=items style="position:absolute"></div></div><script>
			const model = ["Cedar", "Dale"], paint = () => tags.innerHTML = model.map(text => "<div class=tag>" + text + "</div>").join("");
			const show = () => { items.innerHTML = ["Acme", "Cedar", "Dale"].filter(text => !model.includes(text)).map(text => "<div role=option>" + text + "</div>").join(""); said.innerHTML = "<span>Use the arrow keys</span>" };
			items.onmousedown = () => false;
			items.onclick = e => { model.push(e.target.textContent); paint(); show() };
			list.onkeydown = e => { if (e.key == "Backspace" && !list.value) { model.pop(); paint(); show() } };
			paint()</script>`)
		d.outline(`combobox "Tags" [ref] = "Cedar, Dale"`)
		lacks(t, d.do("select_option", choose("Acme", "Cedar")), "arrow keys")
		d.js("model.sort()", `["Acme","Cedar"]`)
	})

	r.run(t, "choices that are folded into a count", func(t *testing.T, d driver) {
		d.open(`<div id=list role=combobox onclick="items.hidden = !items.hidden"><span class=tag>Cedar</span> <span class=tag>+ 1</span></div>
			<ul id=items role=listbox hidden><li role=option>Acme<li role=option>Birch<li role=option aria-selected=true class=selected>Cedar<li role=option aria-selected=true class=selected>Dale</ul><script>
			const model = () => [...items.querySelectorAll(".selected")].map(item => item.innerText);
			items.onclick = e => { e.target.ariaSelected = e.target.classList.toggle("selected"); list.firstChild.textContent = model()[0]; list.lastChild.textContent = "+ " + (model().length - 1) }</script>`)
		lacks(t, d.do("select_option", choose("Acme", "Birch")), "still holds")
		d.js("model()", `["Acme","Birch"]`)
	})

	r.run(t, "a button that joins its choices", func(_ *testing.T, d driver) {
		d.open(`<button id=list aria-label=Firms aria-haspopup=listbox onclick="items.hidden = !items.hidden">Birch, Dale</button>
			<ul id=items role=listbox aria-multiselectable=true hidden><li role=option>Acme<li role=option aria-selected=true>Birch<li role=option aria-selected=true>Dale</ul><script>
			items.onclick = e => { e.target.ariaSelected = e.target.ariaSelected != "true"; list.textContent = [...items.querySelectorAll("[aria-selected=true]")].map(item => item.innerText).join(", ") }</script>`)
		d.outline(`button "Firms" [ref] = "Birch, Dale"`)
		d.do("select_option", choose("Acme", "Birch"))
		d.js("list.textContent", "Acme, Birch")
	})

	r.run(t, "one that opens with a cell's editor", func(_ *testing.T, d driver) {
		d.open(`<div role=grid><div role=row><div id=list role=gridcell tabindex=0 ondblclick="innerHTML = '<input readonly aria-haspopup=listbox>'; firstChild.focus(); items.hidden = false">Open</div></div></div>
			<div id=items hidden style="position:absolute" onclick="list.textContent = event.target.textContent; hidden = true"><div>Open</div><div>Shut</div></div>`)
		d.do("fill", args{"target": "#list", "text": "Shut"})
		d.js("list.textContent", "Shut")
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

	r.run(t, "a date in segments", func(_ *testing.T, d driver) {
		d.open(`<div id=born role=group aria-label=Born></div><script>
			for (const [name, max] of [["Day", 31], ["Month", 12], ["Year", 9999]]) {
				const part = born.appendChild(Object.assign(document.createElement("span"), {role: "spinbutton", ariaLabel: name, ariaValueMax: max, tabIndex: 0, textContent: "--"}));
				part.onfocus = () => part.typed = "";
				part.onkeydown = e => part.textContent = Math.min(part.typed += e.key, max);
			}</script>`)
		d.do("fill", args{"target": d.ref(`group "Born"`), "text": "2031-02-03"})
		d.js("[...born.children].map(part => part.textContent)", `["3","2","2031"]`)
		d.fails("fill", args{"target": d.ref(`"Day"`), "text": "45"}, `holds "31"`)
		d.fails("fill", args{"target": "#born", "text": "soon"}, "2031-12-24")
	})

	r.run(t, "a calendar that stays open", func(_ *testing.T, d driver) {
		d.open(`<input id=day placeholder=DD.MM.YYYY oninput="panel.hidden = false" onkeydown="panel.hidden = event.key == 'Escape'">
			<div id=panel hidden style="position:absolute">May 2031 <p id=days></div><script>for (let n = 1; n <= 31; n++) days.innerHTML += "<b>" + n + "</b> "</script>`)
		d.do("fill", args{"target": "#day", "text": "2031-05-03"})
		d.js("day.value + panel.hidden", "03.05.2031true")

		d.js(`document.body.className = "range"; day.after(document.createElement("input")); 1`, "1")
		d.do("fill", args{"target": "#day", "text": "2031-05-04"})
		d.js("day.value + panel.hidden", "04.05.2031false")
	})

	r.run(t, "a distant date", func(_ *testing.T, d driver) {
		const page = `<label for=kept>Born</label><input id=kept type=hidden><input id=day class=datepicker onfocus="panel.hidden = false">
			<div id=panel hidden><b>January</b> <input id=year value=2030><div id=days></div></div><script>
			for (let n = 1; n <= 31; n++) days.append(Object.assign(document.createElement("button"), {textContent: n, disabled: n == 9, onclick() { day.value = n + ".1." + year.value; panel.hidden = true }}));
			day.onkeyup = () => year.value = /^01\.01\.(\d{4})$/.exec(day.value)?.[1] ?? year.value</script>`
		d.open(page)
		d.do("fill", args{"target": "text=Born", "text": "1975-01-03"})
		d.js("day.value", "3.1.1975")
		d.js("year.readOnly = true", "true")
		d.do("fill", args{"target": "#day", "text": "1999-01-02"})
		d.fails("fill", args{"target": "#day", "text": "1950-01-09"}, "does not offer that day")
		d.js("day.value", "2.1.1999")
		d.js(`days.addEventListener("click", e => e.stopPropagation(), true); 1`, "1")
		d.fails("fill", args{"target": "#day", "text": "1960-01-05"}, "did not take the date")
		d.js("day.value", "2.1.1999")
	})

	r.run(t, "fields that take a value in one way only", func(_ *testing.T, d driver) {
		d.open(`<input id=amount role=spinbutton oninput="value = this.kept ?? ''" onkeypress="value = this.kept = (this.kept ?? '') + event.key; return false">
			<span style="display:block;position:relative;width:20px;height:20px;background:blue"><input id=level type=range style="position:absolute;width:100%;margin:0;clip:rect(0 0 0 0)"></span>
			<div id=size><input type=radio name=s aria-label=Small><input id=large type=radio name=s aria-label=Large></div>
			<script>size.attachShadow({mode: "open"}).innerHTML = "<div role=radiogroup><slot></slot></div>"</script>`)
		d.do("fill", args{"target": "#amount", "text": "12.5"})
		d.do("fill", args{"target": "#level", "text": "35"})
		d.do("fill", args{"target": "role=radiogroup", "text": "Large"})
		d.js("[amount.kept, level.value, large.checked]", `["12.5","35",true]`)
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
