package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/simulator"
)

var sideEffects = []string{"/createqueue", "/import", "/publish", "/run", "/requeststop", "/unpublish"}

// errand makes every kind of side effect, and goes on whatever a call answers.
func errand(ctx context.Context, s *server, harness, seed string, release func()) (runIDs []string) {
	call := func(name string, arguments args) (r reply) {
		if answer, err := s.Call(ctx, name, arguments); err == nil {
			_ = json.Unmarshal([]byte(answer.Text()), &r)
		}
		return r
	}
	call("bp_create_queue", args{"name": "BPDEV Cases"})
	call("bp_deploy", args{"artifactId": harness})
	call("bp_deploy", args{"artifactId": seed})
	run := call("bp_start", args{"artifactId": seed, "requestKey": "seed"})
	call("bp_request_stop", args{"runId": run.RunID})
	if ctx.Err() == nil {
		release()
	}
	call("bp_inspect", args{"runId": run.RunID, "wait_seconds": 120})
	call("bp_start", args{"artifactId": seed, "requestKey": "another key"})
	call("bp_unpublish", args{"artifactId": harness})
	return slices.DeleteFunc([]string{run.RunID}, func(id string) bool { return id == "" })
}

// crash runs the errand until arm's trigger kills the server, then again on a new one.
// It returns the calls that the first server made.
func crash(t *testing.T, arm func(l *lab, kill func())) (made map[string]int) {
	l := newLab(t, simulator.Options{})
	victim, release := l.serve(), l.Hold()
	harness, seed := victim.prepare("BPDEV A"), victim.prepareSeed("BPDEV Seed")
	ctx, cancel := context.WithCancel(t.Context())
	kill := sync.OnceFunc(func() {
		_, _ = victim.cmd.Process.Kill(), victim.cmd.Wait()
		cancel()
	})
	arm(l, kill)
	ids := errand(ctx, victim, harness, seed, release)
	kill()
	l.Intercept(nil)
	made = map[string]int{}
	for _, action := range sideEffects {
		made[action] = len(l.Calls(action))
	}

	survivor := l.serve()
	ids = append(ids, errand(t.Context(), survivor, harness, seed, release)...)
	if len(slices.Compact(ids)) > 1 {
		t.Errorf("one key had the runs %q", ids)
	}
	seen := map[string]bool{}
	for _, action := range []string{"/createqueue", "/import", "/run", "/requeststop"} {
		for _, call := range l.Calls(action) {
			effect := action + " " + call.Value(action)
			if seen[effect] {
				t.Errorf("a second %s", effect)
			}
			seen[effect] = true
		}
	}
	if listed := survivor.Text("bp_list_runs", args{}); strings.Contains(listed, "starting") {
		t.Errorf("a launch was left in the air: %s", listed)
	}
	return made
}

func TestKillAroundEachSideEffect(t *testing.T) {
	t.Parallel()
	whole := crash(t, func(*lab, func()) {})
	for _, action := range sideEffects {
		count := whole[action]
		if count == 0 {
			t.Fatalf("the errand makes no %s", action)
		}
		for nth := 1; nth <= count; nth++ {
			for _, moment := range []string{"before", "after", "answered"} {
				t.Run(fmt.Sprint(moment, " ", action[1:], " ", nth), func(t *testing.T) {
					t.Parallel()
					made := crash(t, func(l *lab, kill func()) {
						l.Intercept(func(call simulator.Call, perform func() simulator.Reply) (reply simulator.Reply) {
							if !call.Has(action) || len(l.Calls(action)) != nth {
								return perform()
							}
							if moment != "before" {
								reply = perform()
							}
							if moment == "answered" {
								// This races with the server recording the outcome.
								time.AfterFunc(2*time.Millisecond, kill)
							} else {
								kill()
							}
							return reply
						})
					})
					if made[action] < nth {
						t.Errorf("the server made only %d %s, so it was not killed there", made[action], action)
					}
				})
			}
		}
	}
}

// Each delay counts from the arrival of a side effect, so that a slow machine
// reaches it too. The last side effect is never answered, so that a fast machine
// cannot finish the errand first.
func TestKillAtAnyMoment(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	for _, action := range sideEffects {
		delay := time.Duration(random.IntN(60_000)) * time.Microsecond
		t.Run(fmt.Sprint(delay, " after ", action[1:]), func(t *testing.T) {
			t.Parallel()
			var triggered atomic.Bool
			killed := make(chan struct{})
			made := crash(t, func(l *lab, kill func()) {
				l.Intercept(func(call simulator.Call, perform func() simulator.Reply) simulator.Reply {
					if call.Has(action) && !triggered.Swap(true) {
						time.AfterFunc(delay, func() {
							kill()
							close(killed)
						})
					}
					reply := perform()
					if call.Has("/unpublish") && triggered.Load() {
						<-killed
					}
					return reply
				})
			})
			if !triggered.Load() || made[action] == 0 {
				t.Errorf("the server was killed before it made a %s", action)
			}
		})
	}
}

func TestTwentyStartsFromTwoServers(t *testing.T) {
	t.Parallel()
	for name, key := range map[string]func(int) string{
		"one key":     func(int) string { return "k" },
		"twenty keys": func(i int) string { return fmt.Sprint(i) },
	} {
		t.Run(name, func(t *testing.T) {
			l, first, id := deployed(t, simulator.Options{})
			defer l.Hold()()
			servers, replies := []*server{first, l.serve()}, make([]reply, 20)
			var group sync.WaitGroup
			for i := range replies {
				group.Go(func() {
					if err := servers[i%2].CallInto(t.Context(), "bp_start", args{"artifactId": id, "requestKey": key(i)}, &replies[i]); err != nil {
						replies[i].text = err.Error()
					}
				})
			}
			group.Wait()
			l.wantCalls("/run", 1)
			winner := replies[slices.IndexFunc(replies, func(r reply) bool { return r.RunID != "" })]
			for i, r := range replies {
				same := r.RunID == winner.RunID && r.State == "running"
				if blocked := key(0) != key(1) && strings.Contains(r.text, "blocked by run "+winner.RunID); !same && !blocked {
					t.Errorf("start %d: %+v", i, r)
				}
			}
		})
	}
}
