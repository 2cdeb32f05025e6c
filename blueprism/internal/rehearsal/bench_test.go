package rehearsal_test

import (
	"maps"
	"os"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"testing"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/trial"
)

// work runs a workload as bp_rehearse does, with its log. It also returns the
// most memory that the program held from the system meanwhile, in MiB.
func work(t testing.TB, exports *model.Exports, count int) (outcome *trial.Outcome, peak float64) {
	t.Helper()
	held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	setting := trial.Setting{Dir: t.TempDir(), Progress: func(rows int, _ string) {
		if rows%1000 == 0 {
			metrics.Read(held)
			peak = max(peak, float64(held[0].Value.Uint64()-held[1].Value.Uint64())/(1<<20))
		}
	}}
	c := trial.Case{Inputs: trial.Members{"Count": []byte(strconv.Itoa(count))}}
	outcome, err := trial.Run(t.Context(), exports, c, setting)
	if err != nil || outcome.Status != rehearsal.Completed {
		t.Fatalf("%+v, %v", outcome, err)
	}
	return outcome, peak
}

func TestALongTextIsClippedInTheLog(t *testing.T) {
	const rows = 1000
	outcome, _ := work(t, rehearsal.Workloads(t)["text"], rows)
	info, err := os.Stat(outcome.Log.File)
	if err != nil || info.Size() > rows*3000 || len(outcome.Outputs["Text"].Encode()) != rows*100 {
		t.Errorf("the log has %d bytes, and the text %d: %v", info.Size(), len(outcome.Outputs["Text"].Encode()), err)
	}
}

func TestEveryWorkloadCompletes(t *testing.T) {
	for name, exports := range rehearsal.Workloads(t) {
		if outcome, _ := work(t, exports, 20); outcome.Stages < 60 {
			t.Errorf("%s ran %d stages", name, outcome.Stages)
		}
	}
}

func BenchmarkAMillionStages(b *testing.B) {
	exports := rehearsal.Workloads(b)["count"]
	for b.Loop() {
		_, tenth := work(b, exports, 33_334)
		began := time.Now()
		outcome, whole := work(b, exports, 333_334)
		b.ReportMetric(float64(outcome.Stages)/time.Since(began).Seconds(), "stages/s")
		b.ReportMetric(whole, "peak-MiB")
		b.ReportMetric(whole/tenth, "x-memory-of-a-tenth")
	}
}

func BenchmarkTenTimesTheRows(b *testing.B) {
	workloads := rehearsal.Workloads(b)
	for _, name := range slices.Sorted(maps.Keys(workloads)) {
		b.Run(name, func(b *testing.B) {
			// Ten small runs last as long as one large one, so other load falls on both alike.
			var small, large time.Duration
			timed := func(count int) time.Duration {
				runtime.GC()
				began := time.Now()
				work(b, workloads[name], count)
				return time.Since(began)
			}
			for b.Loop() {
				for range 10 {
					small += timed(2000)
				}
				large += timed(20_000)
			}
			b.ReportMetric(10*float64(large)/float64(small), "x-cost")
		})
	}
}
