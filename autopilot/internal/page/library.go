package page

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

//go:embed script/*.js
var scripts embed.FS

// librarySource is a function that installs the files of script/ in a world, once,
// and returns them as one object. They share a scope. The first two define what
// the others use while loading, and the last returns the object.
var librarySource = sync.OnceValue(func() string {
	first, last := []string{"script/dom.js", "script/aria.js"}, "script/api.js"
	others, _ := fs.Glob(scripts, "script/*.js") // the pattern is valid
	others = slices.DeleteFunc(others, func(name string) bool {
		return slices.Contains(first, name) || name == last || name == "script/value.js"
	})
	var source strings.Builder
	source.WriteString(`() => Object.hasOwn(globalThis, "autopilot") ? autopilot : globalThis.autopilot = (() => {"use strict";`)
	for _, name := range slices.Concat(first, others, []string{last}) {
		text, _ := scripts.ReadFile(name) // it is embedded
		source.Write(text)
	}
	source.WriteString("})()")
	return source.String()
})
