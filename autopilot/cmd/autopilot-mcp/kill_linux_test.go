package main

import (
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/rpa-mcp.git/shared/testenv"
)

func TestAKillAroundASubmitNeverSendsTwice(t *testing.T) {
	t.Parallel()
	killAroundSubmits(t, 6)
}

func TestFiftyKillsAroundASubmitNeverSendTwice(t *testing.T) {
	testenv.E2E(t)
	killAroundSubmits(t, 50)
}

var resumeAdvice = regexp.MustCompile(`from_step=(\d+)`)

// killAroundSubmits kills the server or its browser a seeded time after one of the three
// requests of a run: for the form, its submit, and the page after it. It then does what the
// replies say, with the site's own count for "look at the site".
func killAroundSubmits(t *testing.T, points int) {
	d := newDesk(t)
	moments := []string{"/form", "/slow", "/thanks"}
	reached := make(chan string, 100)
	for path, answer := range map[string]string{
		"/form":   `<!doctype html><form method=post action=/slow><input name=what aria-label=What><button>Send</button></form>`,
		"/thanks": `<!doctype html><p role=status>Thank you</p>`,
	} {
		d.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
			reached <- path
			_, _ = w.Write([]byte(answer)) // the browser may have been killed
		})
	}
	d.Handle("/slow", func(w http.ResponseWriter, r *http.Request) {
		d.saves.add(r.FormValue("what"))
		reached <- "/slow"
		time.Sleep(30 * time.Millisecond)
		http.Redirect(w, r, "/thanks", http.StatusSeeOther)
	})
	d.record("recorded", "/form", values{"what": "first"}, func() {
		d.do("fill", "target", "[name=what]", "text", "first")
		d.do("click", "target", "button")
	})
	d.write("written", "/form", `[{"action": "navigate"}, {"action": "fill", "target": "input", "text": "{{what}}"},
		{"action": "click", "target": "button"}, {"action": "wait_for", "text": "Thank you"}]`)

	random := rand.New(rand.NewPCG(13, 13))
	var saved []string
	unknowns := 0
	for point := range points {
		what := "order " + strconv.Itoa(point)
		run := values{"name": []string{"recorded", "written"}[random.IntN(2)], "vars": values{"what": what}}
		moment, killsServer := moments[point%3], point%2 == 0
		delay := time.Duration(random.Float64() * random.Float64() * float64(250*time.Millisecond))
		if point < 6 {
			delay = 0
		}
		for len(reached) > 0 {
			<-reached
		}
		replies := make(chan string, 1)
		client := d.Client
		go func() {
			reply, _ := client.Call(t.Context(), "run_playbook", run) // a killed server gives none
			replies <- reply.Text()
		}()
		for path := ""; path != moment; {
			select {
			case path = <-reached:
			case reply := <-replies:
				t.Fatalf("point %d: the run ended before %s: %s", point, moment, reply)
			}
		}
		time.Sleep(delay)
		d.kill(killsServer)
		reply := <-replies
		if killsServer {
			_ = d.cmd.Wait() // it was killed
			d.start()
		}
		isSaved := func() bool {
			saved = append(saved, d.saves.drain()...)
			return slices.Contains(saved, what)
		}
		for try := 0; !strings.Contains(reply, " completed: "); try++ {
			isUnknown := strings.Contains(reply, "Outcome: unknown")
			if isUnknown {
				unknowns++
				d.open("/thanks") // by now the killed browser's request has arrived, if it left
			}
			if isUnknown && isSaved() {
				break
			}
			if try == 4 {
				t.Fatalf("point %d: the advice leads nowhere: %s", point, reply)
			}
			run["resend"] = isUnknown
			delete(run, "from_step")
			if advice := resumeAdvice.FindStringSubmatch(reply); advice != nil && !isUnknown && try == 0 {
				run["from_step"] = advice[1]
			}
			reply = d.Reply("run_playbook", run).Text()
		}
		isSaved()
		t.Logf("point %d: %s after %s", point, delay, moment)
		if count := len(slices.DeleteFunc(slices.Clone(saved), func(other string) bool { return other != what })); count != 1 {
			t.Errorf("point %d, %s after %s: saved %d times; the last reply was %s", point, delay, moment, count, reply)
		}
	}
	t.Logf("%d kills, %d replies with an unknown outcome", points, unknowns)
	if unknowns < points/4 {
		t.Errorf("only %d of %d kills left an outcome unknown, so they missed the submit", unknowns, points)
	}
}

// kill ends the test's own server, or its browser.
func (d desk) kill(server bool) {
	if server {
		_ = d.cmd.Process.Signal(os.Kill) // it is our child, and has not been waited for
		return
	}
	for _, pid := range (household{dataDir: d.dataDir}).browsers("--remote-debugging-pipe") {
		_ = syscall.Kill(pid, syscall.SIGKILL) // a helper may have gone with its browser
	}
}
