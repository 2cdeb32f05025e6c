package diagnose

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/bottest"
)

// largeBot has about 570 bytes a line, a third of them in recorder blobs.
func largeBot(lines int) []byte {
	var outline strings.Builder
	for i := range lines / 10 {
		fmt.Fprintf(&outline, `
			@%036[1]d ErrorHandler/try
				String/assign sourceString=$folder$\invoice-%[1]d.xlsx -> path%[1]d
				If/if when=File.fileExists | sourceFilePath=file://$path%[1]d$ | waitTimeout=0
					Excel_MS/OpenSpreadsheet filePath=file://$path%[1]d$ | containsHeader=true | fileAccessMode=EDIT | isSecure=false | session=Book
					Excel_MS/GetSingleCell activeCell=SPECIFIC | cellAddress=B%[1]d | readOption=READ_VISIBLE | session=Book -> amount
					Recorder/capture uiObject=BLOB | textboxAction=SETTEXT | value=$amount$ | runInBackground=false | wait=15
					Excel_MS/CloseSpreadsheet isSave=false | session=Book
			ErrorHandler/catch continueOnError=false -> problem
				LogToFile/logToFile filePath=file:///C:/logs/run.txt | logContent=Row %[1]d: $problem$ | logOption=APPEND_FILE | encodingValue=UTF8
				Comment/Comment comment=Carry on with the next invoice
			var path%[1]d`, i)
	}
	object := `"uiObject":{"controlType":"TEXTBOX","blob":"` + strings.Repeat("QUJD", 450) + `"},"type":"UIOBJECT"`
	return bytes.ReplaceAll(bottest.JSON(outline.String()), []byte(`"string":"BLOB","type":"STRING"`), []byte(object))
}

type cost struct {
	time  time.Duration
	bytes uint64
}

func (c *cost) add(work func()) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start := time.Now()
	work()
	c.time += time.Since(start)
	runtime.ReadMemStats(&after)
	c.bytes += after.TotalAlloc - before.TotalAlloc
}

func BenchmarkDiagnose(b *testing.B) {
	diagnose := func(content []byte) func() {
		return func() {
			parsed, err := bot.Parse(content)
			if err != nil {
				b.Fatal(err)
			}
			r := failed(run{Message: fmt.Sprintf("There was a problem at line %d\nThe file was not found.", len(parsed.Lines)-6)})
			if d := Diagnose(r, &bot.Set{Files: []*bot.File{{Name: "Main", Bot: parsed}}}); d.Action != "Excel_MS/OpenSpreadsheet" {
				b.Fatal(d.Verdict)
			}
		}
	}
	usual, tenfold := largeBot(7000), largeBot(70_000)
	var bare, one, ten cost
	for b.Loop() {
		bare.add(func() {
			if err := json.Unmarshal(usual, new(any)); err != nil {
				b.Fatal(err)
			}
		})
		one.add(diagnose(usual))
		ten.add(diagnose(tenfold))
	}
	b.ReportMetric(float64(len(usual))/1e6, "MB")
	b.ReportMetric(float64(one.time)/float64(bare.time), "x-unmarshal")
	b.ReportMetric(float64(ten.time)/float64(one.time), "x-time-at-10x")
	b.ReportMetric(float64(ten.bytes)/float64(one.bytes), "x-memory-at-10x")
}
