package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"example.com/rpa-mcp.git/autopilot/internal/batch"
	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/shared/phrase"
)

// progressView shows a batch on standard error: each row that is not done and,
// on a terminal, a bar with the time left. A log gets a line a minute instead.
type progressView struct {
	out      io.Writer
	terminal bool
	bar      *progressbar.ProgressBar
	loggedAt time.Time
}

func newProgressView(out io.Writer) *progressView {
	file, ok := out.(*os.File)
	return &progressView{out: out, terminal: ok && term.IsTerminal(int(file.Fd())), loggedAt: time.Now()}
}

// show ignores a failure to draw, which must not stop a batch.
func (v *progressView) show(p batch.Progress) {
	if v.terminal && v.bar == nil && p.Due > 0 {
		v.bar = progressbar.NewOptions(p.Due,
			progressbar.OptionSetWriter(v.out),
			progressbar.OptionSetDescription("rows"),
			progressbar.OptionShowCount(),
			progressbar.OptionSetPredictTime(true),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish())
	}
	if p.Last.Row > 0 && p.Last.Status != ledger.RowDone {
		v.clear()
		fmt.Fprintln(v.out, problemLine(p.Last))
	}
	if v.bar != nil {
		if p.Due != v.bar.GetMax() {
			v.bar.ChangeMax(p.Due)
		}
		_ = v.bar.Set(p.Finished)
	} else if time.Since(v.loggedAt) > time.Minute {
		v.loggedAt = time.Now()
		fmt.Fprintf(v.out, "%d of %d rows\n", p.Finished, p.Due)
	}
}

func (v *progressView) clear() {
	if v.bar != nil {
		_ = v.bar.Clear()
	}
}

func problemLine(p batch.Problem) string {
	return fmt.Sprintf("row %d (%s) %s: %s", p.Row, phrase.Line(p.Key, 80), p.Status, phrase.Line(p.Message, 400))
}
