package index

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
)

const estateSize = 5000

// largeEstate repeats the corpus under other names.
func largeEstate(b *testing.B) map[string][]byte {
	corpus := bottest.CorpusBots(b)
	paths := slices.Sorted(maps.Keys(corpus))
	bots := map[string][]byte{}
	for i := range estateSize {
		path := paths[i%len(paths)]
		if i < len(paths) {
			bots[path] = corpus[path]
		} else {
			bots[fmt.Sprint(path, " ", i)] = corpus[path]
		}
	}
	return bots
}

func timed(do func()) float64 {
	runtime.GC()
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}

// BenchmarkIndex compares the first query of a Git folder with reading and decoding
// its bots, and with a second query.
func BenchmarkIndex(b *testing.B) {
	root := b.TempDir()
	for path, content := range largeEstate(b) {
		bottest.WriteBot(b, root, path, content)
	}
	var decoding, first, second float64
	for b.Loop() {
		decoding += timed(func() {
			err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				content, _ := os.ReadFile(path)
				_, err = bot.Parse(content)
				return err
			})
			equal(b, "error", err, nil)
		})
		var c Cache
		first += timed(func() { indexOf(b, &c, root).Search(Package, "Excel") })
		second += timed(func() { equal(b, "bots found", indexOf(b, &c, root).Search(Text, "select count").Bots > 100, true) })
		c = Cache{}
		debug.FreeOSMemory()
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(first/decoding, "index/decode")
	b.ReportMetric(first/second, "first/second")
	b.ReportMetric(float64(memory.Sys)/(1<<20), "peak-MiB")
}

// BenchmarkRoomIndex compares a first query of a simulated Control Room with one after an edit.
func BenchmarkRoomIndex(b *testing.B) {
	bots := largeEstate(b)
	for b.Loop() {
		room := roomtest.Start(b)
		for i, path := range slices.Sorted(maps.Keys(bots)) {
			room.AddBots(simulator.Bot{ID: fmt.Sprint(i + 1), Path: path, Content: bots[path], Modified: roomtest.Ago(time.Hour)})
		}
		e, c := room.Estate(), new(Cache)
		first := timed(func() { roomIndexOf(b, c, e).Search(Package, "Excel") })
		room.AddBots(numbered(1, "Delay/delay", time.Minute))
		second := timed(func() { roomIndexOf(b, c, e).Search(Text, "select count") })
		b.ReportMetric(first/second, "first/second")
		b.ReportMetric(float64(room.Requests("/content")-estateSize), "fetched-again")
	}
}
