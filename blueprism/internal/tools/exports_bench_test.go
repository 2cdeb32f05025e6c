package tools

import (
	"fmt"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testenv"
	"example.com/rpa-mcp.git/shared/tool"
)

// connectCold returns a client, and a function that makes its server forget what it has read.
func connectCold(b *testing.B) (*mcptest.Client, func()) {
	server := &Server{}
	return mcptest.Connect(b, &tool.Server{Tools: server.exportTools()}), server.exports.Clear
}

// fastest keeps the least time that each named call has taken, which a busy machine disturbs least.
type fastest map[string]time.Duration

func (f fastest) time(client *mcptest.Client, label, name string, args mcptest.Args) {
	runtime.GC()
	start := time.Now()
	client.Text(name, args)
	if took := time.Since(start); f[label] == 0 || took < f[label] {
		f[label] = took
	}
}

// BenchmarkEditAndFind reports each call's cost as a multiple of a review of the same file. Each call reads the file afresh.
func BenchmarkEditAndFind(b *testing.B) {
	for _, c := range []struct{ name, file, definition, page, stage string }{
		{name: "release", file: "v7.1-template-set.bprelease", definition: "01 - Business Logic", page: "Main Page", stage: "Got Item?"},
		{name: "process", file: "v7.5-template-create-orders.bpprocess", page: "Main Page", stage: "Got Item?"},
	} {
		b.Run(c.name, func(b *testing.B) {
			path, times := testenv.Corpus(b, "blueprism", "corpus", c.file), fastest{}
			client, forget := connectCold(b)
			for b.Loop() {
				forget()
				times.time(client, "review", "bp_review", mcptest.Args{"path": path})
				for kind, query := range map[string]string{"action": "Work Queues::*", "data": "Item ID", "text": "exception"} {
					forget()
					times.time(client, "find-"+kind, "bp_find", mcptest.Args{"path": path, "kind": kind, "query": query})
				}
				for _, edit := range []mcptest.Args{
					{"op": "set_logging", "stage": c.stage, "value": "disabled"},
					{"op": "rename_data", "name": "Item ID", "to": "Case ID"},
					{"op": "add_retry", "stage": c.stage},
				} {
					edit["definition"], edit["page"] = c.definition, c.page
					forget()
					times.time(client, edit["op"].(string), "bp_edit", editCall(path, filepath.Join(b.TempDir(), c.file), edit))
				}
			}
			for label, took := range times {
				b.ReportMetric(float64(took)/float64(times["review"]), label+"/review")
			}
		})
	}
}

// BenchmarkLaterPage reports how many times the first page of a reply costs a later one.
func BenchmarkLaterPage(b *testing.B) {
	faulty := modeltest.Edit(b, `Trim([Code])`, `Trim([Cod])`)
	before, after := b.TempDir(), b.TempDir()
	for i := range 1500 {
		modeltest.Write(b, before, fmt.Sprintf("%d.bprelease", i), modeltest.NewIDs(modeltest.Parcels, i))
		modeltest.Write(b, after, fmt.Sprintf("%d.bprelease", i), modeltest.NewIDs(faulty, i))
	}
	calls := map[string]mcptest.Args{
		"bp_outline": {"path": after},
		"bp_review":  {"path": after},
		"bp_find":    {"path": after, "kind": "element", "query": "Go"},
		"bp_diff":    {"before": before, "after": after},
	}
	times := fastest{}
	client, forget := connectCold(b)
	for b.Loop() {
		for name, args := range calls {
			forget()
			args["offset"] = 0
			times.time(client, name, name, args)
			for _, offset := range []int{300, 600, 900} {
				args["offset"] = offset
				times.time(client, name+" later", name, args)
			}
		}
	}
	for name := range calls {
		b.ReportMetric(float64(times[name])/float64(times[name+" later"]), name+"-first/later")
	}
}
