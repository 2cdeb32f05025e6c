package generator

import (
	"fmt"
	"runtime"
	"testing"
	"time"
)

// planOfSize grows an action to so many steps, each with items and elements of its own.
func planOfSize(b *testing.B, count int) []byte {
	var elements, steps []object
	for i := range count / 5 {
		button, item := fmt.Sprint("Button ", i), fmt.Sprint("Item ", i)
		elements = append(elements, object{"name": button, "type": "WebButton", "xpath": fmt.Sprintf("//button[@name='b%d']", i)})
		steps = append(steps,
			object{"do": "write", "element": "Field", "with": object{"Label": item}, "value": i},
			object{"do": "click", "element": button},
			object{"do": "read", "element": button, "into": item},
			object{"do": "decide", "if": ref(item) + ` = ""`, "then": []object{{"do": "raise", "type": "Business Exception", "detail": item}}})
	}
	return encode(b, object{
		"objects": []object{{
			"name": "Screen", "windowTitle": "*", "elements": append(elements, randomElements[1]),
			"actions": []object{{"name": "Work", "steps": steps}},
		}},
		"harness": object{
			"name": "Harness", "steps": []object{{"do": "call", "object": "Screen", "action": "Work"}},
			"assertions": []object{{"name": "Done", "expression": "True", "equals": true}},
		},
	})
}

// BenchmarkScaling reports what ten times the steps cost to prepare and validate. The target is at most 12.
func BenchmarkScaling(b *testing.B) {
	for _, steps := range []int{50, 500} {
		b.Run(fmt.Sprintf("%d_to_%d_steps", steps, steps*10), func(b *testing.B) {
			type cost struct {
				fastest   time.Duration
				allocated uint64
			}
			measure := func(source []byte, times int, c *cost) {
				var before, after runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&before)
				start := time.Now()
				for range times {
					a, err := Automation(source, options)
					if err != nil {
						b.Fatal(err)
					}
					if _, err := Validate(a, options.Catalog); err != nil {
						b.Fatal(err)
					}
				}
				if took := time.Since(start) / time.Duration(times); c.fastest == 0 || took < c.fastest {
					c.fastest = took
				}
				runtime.ReadMemStats(&after)
				c.allocated = (after.TotalAlloc - before.TotalAlloc) / uint64(times)
			}
			small, large := planOfSize(b, steps), planOfSize(b, steps*10)
			var few, many cost
			for b.Loop() {
				// Equal work on both sides exposes them equally to a busy machine.
				measure(small, 10, &few)
				measure(large, 1, &many)
			}
			b.ReportMetric(float64(many.fastest)/float64(few.fastest), "time-ratio")
			b.ReportMetric(float64(many.allocated)/float64(few.allocated), "memory-ratio")
			b.ReportMetric(float64(many.fastest.Milliseconds()), "large-ms")
		})
	}
}
