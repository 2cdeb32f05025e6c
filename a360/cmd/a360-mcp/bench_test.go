package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/shared/mcptest"
)

// realBinary builds the command, since the test binary is larger.
func realBinary(b *testing.B) string {
	if runtime.GOOS != "linux" {
		b.Skip("reads /proc")
	}
	binary := filepath.Join(b.TempDir(), "a360-mcp")
	if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// mebibytes reads a figure of a running process, such as VmRSS.
func mebibytes(b *testing.B, cmd *exec.Cmd, figure string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	if err != nil {
		b.Fatal(err)
	}
	kib, _ := strconv.Atoi(string(regexp.MustCompile(figure + `:\s*(\d+)`).FindSubmatch(status)[1]))
	return float64(kib) / 1024
}

func BenchmarkIdleMemory(b *testing.B) {
	binary := realBinary(b)
	for b.Loop() {
		cmd := exec.Command(binary, "--tool-package", "full")
		if _, err := mcptest.Start(b, cmd).List(b.Context()); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(mebibytes(b, cmd, "VmRSS"), "MiB-RSS")
		_ = cmd.Process.Signal(os.Interrupt)
	}
}

// BenchmarkTriage counts the server's processor time, which leaves out the simulator's.
func BenchmarkTriage(b *testing.B) {
	binary := realBinary(b)
	triage := func(runs int) (cost time.Duration, peak float64) {
		room := roomtest.Start(b)
		room.Generate(runs, time.Now())
		cmd := exec.Command(binary, "--tool-package", "ops")
		cmd.Env = room.Env()
		c := mcptest.Start(b, cmd)
		var got struct{ Runs int }
		if c.JSON("triage_failures", mcptest.Args{}, &got); got.Runs != runs {
			b.Fatalf("read %d of %d runs", got.Runs, runs)
		}
		peak = mebibytes(b, cmd, "VmHWM")
		_, _ = c.Close(), cmd.Wait()
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peak
	}
	for b.Loop() {
		one, _ := triage(10_000)
		ten, peak := triage(100_000)
		b.ReportMetric(float64(ten)/float64(one), "x-time-at-10x")
		b.ReportMetric(ten.Seconds(), "CPU-s")
		b.ReportMetric(peak, "MiB-peak")
	}
}
