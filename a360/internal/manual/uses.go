package manual

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/a360/internal/outline"
	"example.com/rpa-mcp.git/shared/phrase"
)

// The titles of the sections.
const (
	sites        = "Web sites and services"
	applications = "Applications and windows"
	databases    = "Databases"
	servers      = "Mail and other servers"
	credentials  = "Credentials"
	packages     = "Packages"
	queues       = "Queues"
	files        = "Files and folders"
	globals      = "Global values"
)

func systemTitles() []string {
	return []string{sites, applications, databases, servers, credentials, packages}
}

func dataTitles() []string { return []string{queues, files, globals} }

// section is the things of one kind, by name.
type section struct {
	Title string
	Uses  []*use
}

// use is one thing, with the lines or the bots that use it.
type use struct {
	Name   string
	Places []link
	// dynamic marks a name that starts with a variable, and so means nothing outside its bot.
	dynamic bool
}

// sections holds uses by title, and then by name in lower case.
type sections map[string]map[string]*use

func (s sections) add(title, name string, place link) {
	if name == "" {
		return
	}
	if s[title] == nil {
		s[title] = map[string]*use{}
	}
	key := strings.ToLower(name)
	if title == files {
		key = bot.PathKey(name)
	}
	u := s[title][key]
	if u == nil {
		u = &use{Name: phrase.Compact(name, 300), dynamic: strings.HasPrefix(name, "$")}
		s[title][key] = u
	}
	if len(u.Places) == 0 || u.Places[len(u.Places)-1] != place {
		u.Places = append(u.Places, place)
	}
}

// list returns the sections with these titles that are not empty.
func (s sections) list(titles []string) []section {
	var list []section
	for _, title := range titles {
		found := section{Title: title}
		for _, key := range slices.Sorted(maps.Keys(s[title])) {
			found.Uses = append(found.Uses, s[title][key])
		}
		if len(found.Uses) > 0 {
			list = append(list, found)
		}
	}
	return list
}

// usesOf gathers what a bot's enabled lines and its variables depend on.
func usesOf(b *index.Bot, reader *outline.Reader, file string) sections {
	s := sections{}
	at := func(line int, where string) link {
		if line == 0 {
			return link{Text: where}
		}
		return link{Text: fmt.Sprint("line ", line), File: file, Line: line}
	}
	for kind, title := range map[index.Kind]string{
		index.URL: sites, index.Credential: credentials, index.Package: packages, index.Queue: queues, index.File: files, index.Global: globals,
	} {
		for _, fact := range b.Facts.Of(kind) {
			name := fact.Text
			if kind == index.URL {
				name = siteOf(name)
			}
			if !fact.Disabled || kind == index.Package {
				s.add(title, name, at(fact.Line, fact.Where))
			}
		}
	}
	for _, a := range b.File.Bot.Lines {
		if a.Off {
			continue
		}
		a.EachValue(func(name string, v *bot.Value) {
			switch lower := strings.ToLower(name); {
			case v.Type == "WINDOW":
				s.add(applications, application(a.RecordedWindow(v), reader), at(a.Line, ""))
			case lower == "connectionurl" || a.Is("Database") && (lower == "server" || lower == "database" || lower == "databasename"):
				s.add(databases, reader.Text(a, name, v), at(a.Line, ""))
			case strings.HasSuffix(lower, "host") || lower == "hostname" || lower == "server":
				s.add(servers, reader.Text(a, name, v), at(a.Line, ""))
			case a.Is("Application") && lower == "filepath":
				s.add(applications, bot.BaseName(reader.Text(a, name, v)), at(a.Line, ""))
			}
		})
	}
	return s
}

// siteOf is the host of an address.
func siteOf(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	if end := strings.IndexAny(address, "/?#"); end > 0 {
		address = address[:end]
	}
	return address[strings.LastIndex(address, "@")+1:]
}

// application names a window by its title and its program.
func application(window *bot.Window, reader *outline.Reader) string {
	if window == nil || !strings.HasPrefix(cmp.Or(window.Label(), `"`), `"`) {
		return "" // whichever window is active
	}
	title := reader.Prose(strings.Trim(window.Label(), `"`))
	program := bot.BaseName(window.Program)
	if title == "" || program == "" {
		return title + program
	}
	return title + " (" + program + ")"
}
