package loader_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
)

func TestFolder(t *testing.T) {
	folder := t.TempDir()
	for name, source := range map[string]string{
		"a/release.BPOBJECT": modeltest.Parcels, "a/cut.xml": modeltest.Parcels[:400], "b.bpprocess": "",
		"pom.xml": "<project/>", "page.xml": "<!DOCTYPE html>", "notes.txt": "x", ".git/old.xml": modeltest.Parcels, "._b.bpprocess": "\x00",
	} {
		modeltest.Write(t, folder, name, source)
	}
	exports, err := loader.Load(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, def := range exports.Definitions {
		got = append(got, def.Kind()+" "+def.Name)
	}
	for _, file := range exports.Unreadable {
		got = append(got, filepath.Base(file.Path))
	}
	if diff := cmp.Diff([]string{"process Track Parcels", "object Depot Site", "cut.xml", "b.bpprocess"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if _, err := loader.Load(t.Context(), t.TempDir()); err == nil || !strings.Contains(err.Error(), "no Blue Prism export") {
		t.Errorf("an empty folder gave %v", err)
	}
}

func TestCacheParsesOnlyWhatChanged(t *testing.T) {
	folder := t.TempDir()
	modeltest.Write(t, folder, "a.bprelease", modeltest.Parcels)
	path := modeltest.Write(t, folder, "b.bprelease", modeltest.Parcels)
	var cache loader.Cache
	load := func() *loader.Set {
		set, err := cache.Load(t.Context(), folder)
		if err != nil {
			t.Fatal(err)
		}
		return set
	}
	first := load()
	if load() != first {
		t.Error("unchanged files were loaded again")
	}
	// The same size, written at once.
	modeltest.Write(t, folder, "b.bprelease", modeltest.Edit(t, "<timeout>20", "<timeout>30"))
	second := load()
	if second.Documents[0] != first.Documents[0] || !bytes.Contains(second.Documents[1].Bytes(), []byte("<timeout>30")) {
		t.Error("want the first file kept and the second read again")
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if got := len(load().Documents); got != 1 {
		t.Errorf("%d documents after one was removed", got)
	}
}

func TestRememberComputesOnceAndForgetsErrors(t *testing.T) {
	set, err := loader.Load(t.Context(), modeltest.Write(t, t.TempDir(), "a.xml", modeltest.Parcels))
	if err != nil {
		t.Fatal(err)
	}
	type key struct{}
	calls := 0
	for range 3 {
		_, _ = loader.Remember(set, key{}, func() (int, error) {
			calls++
			if calls == 1 {
				return 0, context.Canceled
			}
			return calls, nil
		})
	}
	if calls != 2 {
		t.Errorf("computed %d times", calls)
	}
}

// countdown is cancelled once it has been asked a number of times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellingStopsInsideAFileAndSpoilsNothing(t *testing.T) {
	path := modeltest.Write(t, t.TempDir(), "long.xml", modeltest.LongPage(400))
	var cache loader.Cache
	if _, err := cache.Load(&countdown{Context: t.Context(), left: 3}, path); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if set, err := cache.Load(t.Context(), path); err != nil || len(set.Definitions) != 1 {
		t.Errorf("the next load gave %v", err)
	}
}
