package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/simulator"
)

func TestARefusedWriteStartsNoProcess(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{})
	off, unset := l.serve("BP_ALLOW_WRITES="), l.serve("BP_PASSWORD=")
	id := off.prepare("BPDEV A")
	for name, arguments := range map[string]args{
		"bp_deploy": {"artifactId": id}, "bp_unpublish": {"artifactId": id}, "bp_start": {"artifactId": id, "requestKey": "k"},
		"bp_request_stop": {"runId": "run-1"}, "bp_create_queue": {"name": "BPDEV Cases"},
	} {
		off.Fails(name, arguments, "BP_ALLOW_WRITES")
		unset.Fails(name, arguments, "set BP_PASSWORD")
	}
	on := l.serve()
	for _, name := range []string{"/deletequeue", " -x", "a\nb", " "} {
		on.Fails("bp_create_queue", args{"name": name}, "name ")
	}
	on.Fails("bp_start", args{"artifactId": id, "requestKey": "k"}, "bp_deploy first")
	on.Fails("bp_unpublish", args{"artifactId": id}, "only its own")
	l.wantCalls("/locale", 0)
}

func TestDeployNeverOverwritesOrRepeats(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{})
	s := l.serve()
	id := s.deploy(s.deploy(s.prepare("BPDEV A")))
	s.Fails("bp_deploy", args{"artifactId": s.prepare("bpdev a")}, "already exists", `"bpdev a Object", "bpdev a Process"`)

	changed := s.prepare("BPDEV B")
	files, _ := filepath.Glob(filepath.Join(l.dir, "artifacts", changed, "*.bpobject"))
	if err := os.WriteFile(files[0], []byte("<process/>"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Fails("bp_deploy", args{"artifactId": changed}, "was changed")
	l.wantCalls("/import", 2)
	l.wantCalls("/publish", 1)
	if first := l.Calls("/import")[0].Value("/import"); !strings.Contains(first, id) || !strings.HasSuffix(first, ".bpobject") {
		t.Errorf("the first import was %s, want the object", first)
	}
}

func TestPartialDeploymentIsExactAndNeverReplayed(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{ErrorsExitZero: true})
	s := l.serve()
	deploy := args{"artifactId": s.prepare("BPDEV A")}
	l.Intercept(func(call simulator.Call, perform func() simulator.Reply) simulator.Reply {
		if strings.HasSuffix(call.Value("/import"), ".bpprocess") {
			return simulator.Reply{Text: "Error: la base de données est pleine €"}
		}
		return perform()
	})
	for range 2 {
		s.Fails("bp_deploy", deploy, `"state":"partial"`, `{"name":"BPDEV A Object","state":"imported"},{"name":"BPDEV A Process","state":"failed"}`,
			`"publication":"not_attempted"`, "données est pleine €", "new names")
		l.Intercept(nil)
	}
	s.Fails("bp_start", args{"artifactId": deploy["artifactId"], "requestKey": "k"}, "is partial")
	l.wantCalls("/import", 2)
	l.wantCalls("/publish", 0)
}

func TestUnconfirmedWritesAreLookedUpOrGivenUp(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{})
	s := l.serve()
	arrived, lost := s.prepareSeed("BPDEV Arrived"), s.prepareSeed("BPDEV Lost")
	for _, id := range []string{arrived, lost} {
		l.answer("/import", id == arrived, simulator.Reply{Exit: 1})
		s.Fails("bp_deploy", args{"artifactId": id}, `"state":"unknown"`, "bp_deploy again")
	}
	l.answer("/createqueue", true, simulator.Reply{})
	s.deploy(arrived)
	s.Fails("bp_deploy", args{"artifactId": lost}, "has not arrived")
	l.wantCalls("/import", 2)
	s.Fails("bp_create_queue", args{"name": "BPDEV Cases"}, "choose another")
	s.Fails("bp_start", args{"artifactId": arrived, "requestKey": "k"}, "choose another")
}

func TestAWrongLoginWastesNoNames(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{ErrorsExitZero: true})
	wrong := l.serve("BP_PASSWORD=wrong")
	id := wrong.prepare("BPDEV A")
	wrong.Fails("bp_deploy", args{"artifactId": id}, "valid login details", "BP_PASSWORD")
	wrong.Fails("bp_create_queue", args{"name": "BPDEV Cases"}, "valid login details")
	l.wantCalls("/import", 0)
	right := l.serve()
	right.deploy(id)
	right.call("bp_create_queue", args{"name": "BPDEV Cases"})
}

func TestLicenceLimit(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{PublishLimit: 1, ErrorsExitZero: true})
	s := l.serve()
	first, second := s.deploy(s.prepare("BPDEV A")), s.prepare("BPDEV B")
	s.Fails("bp_deploy", args{"artifactId": second}, `"state":"partial"`, `"publication":"failed"`, "license", "bp_unpublish")
	s.Fails("bp_unpublish", args{"artifactId": second}, "only its own")
	for range 2 {
		holds(t, s.Text("bp_unpublish", args{"artifactId": first}), `"state":"unpublished"`)
	}
	s.Fails("bp_start", args{"artifactId": first, "requestKey": "k"}, "is unpublished")
	s.await(s.start(s.deploy(second), "k", "ok")).wantAxes(t, "success completed passed fresh")
	l.wantCalls("/import", 4)
	l.wantCalls("/unpublish", 1)
}

func TestWritesNeedAnIdleRuntime(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{})
	someoneElse, s := l.serve("BPDEV_DATA_DIR="+t.TempDir()), l.serve()
	release := l.Hold()
	theirs := someoneElse.start(someoneElse.deploy(someoneElse.prepare("BPDEV Theirs")), "k", "ok")
	id := s.prepare("BPDEV A")
	s.Fails("bp_deploy", args{"artifactId": id}, "not idle", theirs.SessionID)
	s.Fails("bp_create_queue", args{"name": "BPDEV Cases"}, "not idle")
	release()
	someoneElse.await(theirs)
	s.deploy(id) // although the listener still counts that session as running
}

func TestAQueueKeepsItsFirstSettings(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{})
	s := l.serve()
	for _, arguments := range []args{{"name": "BPDEV Cases", "keyField": "Ref", "maxAttempts": 3}, {"name": "BPDEV Cases"}} {
		if text := s.Text("bp_create_queue", arguments); strings.Contains(text, `"note"`) {
			t.Errorf("%v gives %s", arguments, text)
		}
	}
	holds(t, s.Text("bp_create_queue", args{"name": "BPDEV Cases", "maxAttempts": 5}), `"state":"created"`, "were not applied")
	l.wantCalls("/createqueue", 1)
	holds(t, strings.Join(l.Calls("/createqueue")[0], " "), "/createqueue Ref True 3")
}

func TestOneSeedForEachQueueOfOurs(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{})
	s := l.serve()
	seed, other := s.deploy(s.prepareSeed("BPDEV Seed")), s.deploy(s.prepareSeed("BPDEV Other Seed"))
	s.Fails("bp_start", args{"artifactId": seed, "requestKey": "1"}, "bp_create_queue first")
	for _, name := range []string{"bpdev cases", "BPDEV Cases"} {
		holds(t, s.Text("bp_create_queue", args{"name": name}), `"state":"created"`)
	}
	l.answer("/run", false, simulator.Reply{Text: "Error: Resource does not exist", Exit: 1})
	holds(t, s.Text("bp_start", args{"artifactId": seed, "requestKey": "refused"}), `"state":"rejected"`)
	l.Intercept(nil)
	run := s.call("bp_start", args{"artifactId": seed, "requestKey": "1"})
	s.await(run).wantAxes(t, "success completed passed fresh")
	for _, id := range []string{seed, other} {
		s.Fails("bp_start", args{"artifactId": id, "requestKey": "2"}, "already seeded by run "+run.RunID)
	}
	l.wantCalls("/createqueue", 1)
	l.wantCalls("/run", 2)

	l.cli(0, []string{"export-queue", "BPDEV Cases", "cases.csv"}, "2 items: 0 completed, 0 exception, 0 locked, 2 pending")
	l.cli(1, []string{"export-queue", "BPDEV Cases", "cases.csv"}, "already exists")
	l.cli(1, []string{"export-queue", "BPDEV Other"}, "does not exist")
	saved, _ := os.ReadFile(filepath.Join(l.dir, "cases.csv"))
	holds(t, string(saved), "a,Pending,1")
}
