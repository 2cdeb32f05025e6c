// Package modeltest gives tests a sample release and ways to alter it.
package modeltest

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/testenv"
)

// Parcels is a faultless release: a queue process, and a web object that it calls.
//
//go:embed parcels.bprelease
var Parcels string

// Edit returns [Parcels] with each old text, which must occur once, replaced by the text after it.
func Edit(t testing.TB, oldAndNew ...string) string {
	t.Helper()
	source := Parcels
	for i := 0; i < len(oldAndNew); i += 2 {
		if count := strings.Count(source, oldAndNew[i]); count != 1 {
			t.Fatalf("the sample holds %q %d times", oldAndNew[i], count)
		}
		source = strings.Replace(source, oldAndNew[i], oldAndNew[i+1], 1)
	}
	return source
}

// Exports parses sources, each as a file of its own.
func Exports(t testing.TB, sources ...string) *model.Exports {
	t.Helper()
	var documents []*model.Document
	for i, source := range sources {
		doc, err := model.Parse([]byte(source))
		if err != nil {
			t.Fatal(err)
		}
		doc.Path = fmt.Sprintf("file%d", i+1)
		documents = append(documents, doc)
	}
	return model.NewExports(documents...)
}

// Write saves a source under a relative name in a folder, and returns its path.
func Write(t testing.TB, folder, name, source string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Corpus reads the real exports, or skips the test.
func Corpus(t testing.TB) *model.Exports {
	t.Helper()
	exports, err := loader.Load(t.Context(), testenv.Corpus(t, "blueprism", "corpus"))
	if err != nil {
		t.Fatal(err)
	}
	if len(exports.Unreadable) > 0 {
		t.Fatal(exports.Unreadable[0].Err)
	}
	return exports.Exports
}

var identifier = regexp.MustCompile(`=?(\bid-[a-z-]+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})`)

// NewIDs replaces every id by a GUID that depends on it and on the seed.
func NewIDs(source string, seed int) string {
	return identifier.ReplaceAllStringFunc(source, func(id string) string {
		if id[0] == '=' {
			return id // It is part of a URL.
		}
		sum := sha256.Sum256(fmt.Append(nil, seed, id))
		return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	})
}

// ManyDefinitions returns a release with so many copies of the sample's process and object.
func ManyDefinitions(copies int) string {
	from, to := strings.Index(Parcels, `<process id="id-track"`), strings.Index(Parcels, "<work-queue")
	entries := NewIDs(Parcels[from:to], 0)
	var out strings.Builder
	out.WriteString(Parcels[:from])
	// Only the definitions' own ids and names need differ.
	track, depot := NewIDs("id-track", 0), NewIDs("id-depot", 0)
	for i := range copies {
		suffix := fmt.Sprint(" ", i)
		out.WriteString(strings.NewReplacer("Track Parcels", "Track Parcels"+suffix, "Depot Site", "Depot Site"+suffix,
			track, NewIDs(track, i), depot, NewIDs(depot, i)).Replace(entries))
	}
	return out.String() + Parcels[to:]
}

// LongPage returns a process whose only page has so many steps, each with its own data, block and retry.
func LongPage(steps int) string {
	var out strings.Builder
	out.WriteString(`<process name="Long" bpversion="7.5.1"><stage stageid="start" name="Start" type="Start"><display x="0" y="-90"/><onsuccess>work0</onsuccess></stage>`)
	for i := range steps {
		fmt.Fprintf(&out, `
<stage stageid="block%[1]d" name="Try" type="Block"><display x="-45" y="%[3]d" w="210" h="90"/></stage>
<stage stageid="work%[1]d" name="Work" type="Action"><display x="0" y="%[3]d"/><inputs><input type="number" name="N" expr="[Tries %[1]d]"/></inputs><onsuccess>work%[2]d</onsuccess><resource object="Elsewhere" action="Work"/></stage>
<stage stageid="catch%[1]d" name="Recover" type="Recover"><display x="120" y="%[3]d"/><onsuccess>count%[1]d</onsuccess></stage>
<stage stageid="count%[1]d" name="Count" type="Calculation"><display x="240" y="%[3]d"/><onsuccess>retry%[1]d</onsuccess><calculation expression="[Tries %[1]d] + 1" stage="Tries %[1]d"/></stage>
<stage stageid="retry%[1]d" name="Retry?" type="Decision"><display x="360" y="%[3]d"/><decision expression="[Tries %[1]d] &lt; 3"/><ontrue>resume%[1]d</ontrue><onfalse>throw</onfalse></stage>
<stage stageid="resume%[1]d" name="Resume" type="Resume"><display x="480" y="%[3]d"/><onsuccess>work%[1]d</onsuccess></stage>
<stage stageid="tries%[1]d" name="Tries %[1]d" type="Data"><display x="-150" y="%[3]d"/><datatype>number</datatype><initialvalue>0</initialvalue><private/></stage>`, i, i+1, i*120)
	}
	fmt.Fprintf(&out, `<stage stageid="work%d" name="End" type="End"><display x="120" y="-90"/></stage>
<stage stageid="throw" name="Give Up" type="Exception"><display x="240" y="-90"/><exception usecurrent="yes"/></stage></process>`, steps)
	return out.String()
}
