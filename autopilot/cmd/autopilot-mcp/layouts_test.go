package main

import (
	"strings"
	"testing"
)

func TestARecordIsFoundInAnyLayout(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, c := range []struct{ layout, recorded, present, absent string }{
		{"table", "inv-137", "inv-13", "inv-20"},
		{"cards", "INV-137", "INV-13", "INV-20"},
		{"pairs", "INV-137", "INV-13", "INV-20"},
		{"sections", "INV-137", "INV-13", "INV-20"},
		{"terms", "INV-137", "INV-13", "INV-20"},
		{"first", "INV-137", "INV-200", "INV-13"},
		{"ticks", "INV-137", "INV-200", "INV-13"},
	} {
		d.sub(c.layout, func(d desk) {
			d.record("pay", "/layouts?"+c.layout, values{"n": c.recorded}, func() {
				d.fill("#q", c.recorded)
				d.click("#find")
				if c.layout == "ticks" {
					d.click("#every")
				}
				d.click(".pay")
			})
			d.play("pay", values{"n": c.present})
			d.saved(strings.ToUpper(c.present))
			d.edit("pay", `"seconds": 2`, `"seconds": 0.3`)
			d.refuses("pay", values{"n": c.absent}, "as the whole of")
		})
	}
}
