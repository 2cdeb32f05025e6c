package artifact

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func sample() *Artifact {
	return &Artifact{
		Kind:       QueueConsumer,
		Objects:    []Definition{{Name: "O", ID: "1", File: File{Name: "o.bpobject", Content: []byte("object")}}},
		Process:    Definition{Name: "P", ID: "2", File: File{Name: "p.bpprocess", Content: []byte("process")}},
		Release:    File{Name: "r.bprelease", Content: []byte("release")},
		Inputs:     []Input{{Name: "In", Type: "text", Required: true}},
		Assertions: []Assertion{{Name: "Total", Type: "number", Expected: "1.5", StageID: "s"}},
		URLs:       []string{"http://127.0.0.1/"},
		Queue:      &Queue{Name: "Q", Fields: []Field{{KeyField, "text"}}},
	}
}

func saved(t *testing.T) (*Store, *Artifact) {
	t.Helper()
	store, a := NewStore(t.TempDir()), sample()
	if err := store.Save(a); err != nil {
		t.Fatal(err)
	}
	return store, a
}

func TestWhatIsSavedLoads(t *testing.T) {
	store, want := saved(t)
	got, err := store.Load(want.ID)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// The id is a hash of the manifest, so this also pins the stored format.
func TestTheIDFollowsFromTheContent(t *testing.T) {
	store, a := saved(t)
	if a.ID != "7612a2121eb703f5" {
		t.Errorf("the id is %s; a change of format needs a new version that still reads this one", a.ID)
	}
	other := sample()
	other.Objects[0].File.Content = []byte("another")
	if err := store.Save(other); err != nil || other.ID == a.ID {
		t.Errorf("got the id %s, %v", other.ID, err)
	}
}

func TestChangedFilesAreRefusedUntilSavedAgain(t *testing.T) {
	write := func(content string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(content), 0o600) }
	}
	for _, c := range []struct {
		file   string
		damage func(string) error
		want   string
	}{
		{"o.bpobject", write("edited"), `"o.bpobject" was changed`},
		{"r.bprelease", os.Remove, `"r.bprelease" was changed or removed`},
		{manifestName, write(`{"version":1}`), "was changed"},
		{manifestName, write("{"), "was changed"},
		{manifestName, write(`{"version":2,"process":[]}`), "upgrade"},
	} {
		store, a := saved(t)
		if err := c.damage(filepath.Join(filepath.Dir(a.Release.Path), c.file)); err != nil {
			t.Fatal(err)
		}
		if _, err := store.Load(a.ID); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %s, got %v", c.want, err)
		}
		if err := store.Save(sample()); err != nil {
			t.Fatal(err)
		}
		if _, err := store.Load(a.ID); err != nil {
			t.Errorf("after saving again: %v", err)
		}
	}
}

func TestUnknownIDs(t *testing.T) {
	store, a := saved(t)
	for _, id := range []string{"", "0123456789abcdef", "../artifacts/" + a.ID, a.ID + "\n"} {
		if _, err := store.Load(id); err == nil || !strings.Contains(err.Error(), "no artifact has the id") {
			t.Errorf("%q: %v", id, err)
		}
	}
}

func TestVerify(t *testing.T) {
	type values = map[string]string
	for name, c := range map[string]struct {
		dataType, expected string
		outputs, logged    values
		want               Status
	}{
		"number by value":       {"number", "1.5", values{"A": "1.50"}, nil, Passed},
		"other number":          {"number", "1.5", values{"A": "15"}, nil, Failed},
		"not a number":          {"number", "0", values{"A": "none"}, nil, Failed},
		"blank is not zero":     {"number", "0", values{"A": ""}, nil, Failed},
		"blank is not false":    {"flag", "False", nil, values{"s": ""}, Failed},
		"flag":                  {"flag", "True", nil, values{"s": "True"}, Passed},
		"text is exact":         {"text", "a", values{"A": "a "}, nil, Failed},
		"blank text":            {"text", "", values{"A": ""}, nil, Passed},
		"absent is not blank":   {"text", "", values{"B": ""}, values{"t": ""}, Missing},
		"outputs before a log":  {"text", "日", values{"A": "日"}, values{"s": "?"}, Passed},
		"a log cannot overrule": {"text", "a", values{"A": "b"}, values{"s": "a"}, Failed},
	} {
		a := Artifact{Assertions: []Assertion{{Name: "A", Type: c.dataType, Expected: c.expected, StageID: "s"}}}
		if results, passed := a.Verify(c.outputs, c.logged); results[0].Status != c.want || passed != (c.want == Passed) {
			t.Errorf("%s: got %+v, %t", name, results, passed)
		}
	}
	if _, passed := new(Artifact).Verify(nil, nil); passed {
		t.Error("a run with no assertions passed")
	}
}
