package page

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/proto"
)

//go:embed script/*.js
var scripts embed.FS

// worldName is that of the isolated world in which the library runs.
const worldName = "autopilot"

// usePreloaded is a function that gives the library, or null in a document that was
// there before [preloadLibrary].
const usePreloaded = `() => Object.hasOwn(globalThis, "loadAutopilot") ? loadAutopilot() : null`

// preloadLibrary has the browser keep the library's source for a tab's later documents.
// That is much faster than sending and compiling it for each.
func preloadLibrary() proto.Request {
	return proto.PageAddScriptToEvaluateOnNewDocument{Source: "globalThis.loadAutopilot = " + librarySource(), WorldName: worldName}
}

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
