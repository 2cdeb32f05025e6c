package review_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/review"
)

// cost returns the seconds and the allocated bytes that some work takes.
func cost(work func()) (seconds, allocated float64) {
	var before, after runtime.MemStats
	debug.FreeOSMemory() // or small work would reuse pages that large work has to fault in
	runtime.ReadMemStats(&before)
	start := time.Now()
	work()
	seconds = time.Since(start).Seconds()
	runtime.ReadMemStats(&after)
	return seconds, float64(after.TotalAlloc - before.TotalAlloc)
}

func parseAndReview(b *testing.B, files ...[]byte) {
	for _, data := range files {
		doc, err := model.Parse(data)
		if err != nil {
			b.Fatal(err)
		}
		if report := advise(b, model.NewExports(doc), review.Options{}); report.Errors > 0 {
			b.Fatal(report.Findings[0])
		}
	}
}

func tokenPass(b *testing.B, files ...[]byte) {
	for _, data := range files {
		for decoder := xml.NewDecoder(bytes.NewReader(data)); ; {
			if _, err := decoder.Token(); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				b.Fatal(err)
			}
		}
	}
}

// BenchmarkAgainstTokenPass reports a full review in bare encoding/xml passes. The target is 3.
func BenchmarkAgainstTokenPass(b *testing.B) {
	measure := func(b *testing.B, files ...[]byte) {
		var bare, full float64
		for b.Loop() {
			seconds, _ := cost(func() { tokenPass(b, files...) })
			bare += seconds
			seconds, _ = cost(func() { parseAndReview(b, files...) })
			full += seconds
		}
		b.ReportMetric(full/bare, "x-token-pass")
	}
	b.Run("corpus", func(b *testing.B) {
		var files [][]byte
		for _, doc := range modeltest.Corpus(b).Documents {
			// encoding/xml refuses this reference.
			files = append(files, bytes.ReplaceAll(doc.Bytes(), []byte("&#x1F;"), nil))
		}
		measure(b, files...)
	})
	b.Run("release", func(b *testing.B) { measure(b, []byte(modeltest.ManyDefinitions(500))) })
	b.Run("page", func(b *testing.B) { measure(b, []byte(modeltest.LongPage(5000))) })
}

// BenchmarkTenTimesTheStages reports how time and memory grow. The target for each is 12.
func BenchmarkTenTimesTheStages(b *testing.B) {
	for _, c := range []struct {
		name  string
		build func(int) string
		size  int
	}{
		{"release-to-10MB", modeltest.ManyDefinitions, 62},
		{"release-to-100MB", modeltest.ManyDefinitions, 620},
		{"page-to-140000-stages", modeltest.LongPage, 2000},
	} {
		b.Run(c.name, func(b *testing.B) {
			var smallTime, smallBytes, largeTime, largeBytes, megabytes float64
			for b.Loop() {
				// Only one file is alive at a time: the large one would spare the small one its collections.
				small := []byte(c.build(c.size))
				// The small file runs ten times, so that both sides meet the same noise.
				for range 10 {
					seconds, allocated := cost(func() { parseAndReview(b, small) })
					smallTime, smallBytes = smallTime+seconds/10, smallBytes+allocated/10
				}
				large := []byte(c.build(10 * c.size))
				megabytes = float64(len(large)) / 1e6
				seconds, allocated := cost(func() { parseAndReview(b, large) })
				largeTime, largeBytes = largeTime+seconds, largeBytes+allocated
			}
			b.ReportMetric(largeTime/smallTime, "x-time")
			b.ReportMetric(largeBytes/smallBytes, "x-memory")
			b.ReportMetric(megabytes, "MB")
		})
	}
}
