package review

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/phrase"
)

// checkDesign runs the advisory rules. It follows the others, whose sets it reads.
func (c *checker) checkDesign() {
	for _, page := range c.def.Pages {
		for _, stage := range page.Stages {
			if stage.Breakpoint {
				c.report(breakpoint, stage, "the stage has a breakpoint")
			}
			if studioName.MatchString(stage.Name) && (doesWork(stage) || stage.Item != nil) {
				c.group(defaultName, c.at(stage), "Studio's default name is left on", "stage", stage.Name)
			}
			c.secrets = secret.Destinations(stage, c.app, c.carriers)
			c.checkHardCoded(stage)
			c.checkSQL(stage)
			c.checkLogging(stage)
		}
		for _, stage := range c.flows[page] {
			c.checkSuccess(stage)
		}
	}
	c.checkSwallowed()
	c.checkExceptionTypes()
	c.checkCurrentRows()
	c.checkNames()
}

// studioName matches the names that Studio gives to new stages which do work or hold data.
var studioName = regexp.MustCompile(`^(Action|Alert|Calc|Choice|Code|Coll|Data|Decision|Exception|Multi|Navigate|Process|Read|Reader|Wait|Write|Writer) ?\d+$`)

var (
	// location matches a drive's or a share's path, a URL, a mail address, an IPv4
	// address, the server of a connection string, and a text that is only a host's name.
	location = regexp.MustCompile(`(?i)\b[a-z]:[\\/][^\s"/][^"]*|\b[a-z]:\\|\\\\[\w.$-]{2,}\\[^"]*` +
		`|\b(?:https?|s?ftp|ldaps?|wss?)://[\w.:@*-]*\w[^\s"']*` +
		`|[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}\b` +
		`|^(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)(?::\d+)?$` +
		`|\b(?:server|data source|host) ?= ?[\w.\\-]{2,}` +
		`|^(?:[a-z\d-]+\.)+(?:com|net|org|gov|edu|io|local|lan|corp|internal|uk|de|fr|nl|eu|in|au|ca)(?::\d+)?$`)
	// namespace matches the URLs that name a vocabulary, and are the same everywhere.
	namespace = regexp.MustCompile(`(?i)^https?://(www\.w3\.org|schemas\.|tempuri\.org)`)
)

// checkHardCoded reports each location that a definition spells out once, with the stages that do.
func (c *checker) checkHardCoded(stage *model.Stage) {
	check := func(text string) {
		if !strings.ContainsAny(text, `.\:=`) {
			return
		}
		if found := location.FindString(secret.Scrub(strings.TrimSpace(text))); found != "" && !namespace.MatchString(found) {
			// The rest of a URL may be a key, as a web hook's is.
			if address, err := url.Parse(found); err == nil && address.Host != "" {
				found = address.Scheme + "://" + address.Host
			}
			c.group(hardCoded, c.at(stage), phrase.Line(found, 120)+" is spelled out in", "stage", stage.Name)
		}
	}
	if item := stage.Item; item != nil && !stage.IsEnvironment() && item.DataType == "text" && !c.carriers[stage] && !secret.Named("", stage.Name) {
		check(item.Initial)
	}
	for _, source := range stage.Expressions() {
		if c.secrets[source] || !strings.Contains(source, `"`) || secret.Mentions(stage.Page, source) {
			continue
		}
		for span := range xref.Spans(source) {
			if span.Literal {
				check(span.Text)
			}
		}
	}
}

var (
	sqlStatement = regexp.MustCompile(`(?is)^[\s(]*(?:select\b.+\bfrom\b|insert\s+into\b|update\b.+\bset\b|delete\s+from\b|merge\s+into\b|exec(?:ute)?\s+[\w.\[\]]*[_.])|\bwhere\b.+(?:=|\blike)\s*'`)
	// sqlClause tells a statement from a sentence such as "Select a row from the list".
	sqlClause = regexp.MustCompile(`(?i)\b(?:where|values|set|exec|execute)\b|\*`)
)

// checkSQL reports a statement that has a changing text joined into it as it is.
func (c *checker) checkSQL(stage *model.Stage) {
	if stage.Type == model.Exception || stage.Type == model.Alert {
		return
	}
	for _, source := range stage.Expressions() {
		if !strings.Contains(source, "&") || !strings.Contains(source, "[") {
			continue
		}
		var statement strings.Builder
		joined := ""
		for span := range xref.Spans(source) {
			if span.Literal {
				statement.WriteString(span.Text)
				continue
			}
			item, path := stage.Page.Resolve(span.Text)
			switch {
			case item == nil:
			case path == "" && len(c.index.ItemWriters(item)) == 0:
				statement.WriteString(item.Item.Initial)
			case isText(item, path) && !isEscaped(source[:span.Start-1]):
				joined = span.Text
			}
			statement.WriteString(" x ")
		}
		if joined != "" && sqlStatement.MatchString(statement.String()) && sqlClause.MatchString(statement.String()) {
			c.report(sqlInjection, stage, "[%s] is joined into an SQL statement as it is", joined)
		}
	}
}

// isText reports whether an item, or a field of it, is text or may be.
func isText(item *model.Stage, path string) bool {
	field, found := item.Item.Field(path)
	return !found || field.Type == "text"
}

// isEscaped reports whether the name that follows is the first argument of a function that makes it safe.
func isEscaped(before string) bool {
	before = strings.TrimRight(before, " \r\n")
	return slices.ContainsFunc([]string{"Replace(", "Replace(Trim(", "ToNumber(", "FormatDate(", "FormatDateTime(", "Len("}, func(call string) bool {
		return strings.HasSuffix(before, call)
	})
}

// checkLogging reports a stage that reads, passes or stores a password with full logging.
func (c *checker) checkLogging(stage *model.Stage) {
	if stage.Logging != model.LogAlways || !stage.Runs() {
		return
	}
	handles := slices.ContainsFunc(slices.Concat(stage.Inputs, stage.Outputs), func(p model.Parameter) bool {
		return p.Expression+p.Item != "" && isPassword(p.Type, p.Name)
	})
	for _, step := range stage.Steps {
		handles = handles || secret.Element(c.element(step)) && c.secrets[step.Expression+step.Argument("newtext")]
	}
	names := stage.Targets()
	for _, source := range stage.Expressions() {
		for span := range xref.Spans(source) {
			if !span.Literal {
				names = append(names, span.Text)
			}
		}
	}
	for _, name := range names {
		if item, path := stage.Page.Resolve(name); item != nil {
			field, _ := item.Item.Field(path)
			handles = handles || isPassword(field.Type, name)
		}
	}
	if handles {
		c.group(loggedSecret, c.at(stage), "logging is enabled where a password is handled, on", "stage", stage.Name)
	}
}

// isPassword is narrower than [secret.Named], which also takes in the tokens of environment locks.
func isPassword(dataType, name string) bool {
	return dataType == "password" || secret.Named(dataType, name) && mask.MentionsPassword(name)
}

// checkSuccess reports a call whose Success output no later stage reads.
func (c *checker) checkSuccess(call *model.Stage) {
	i := slices.IndexFunc(call.Outputs, func(p model.Parameter) bool {
		return p.Type == "flag" && strings.EqualFold(strings.TrimRight(p.Name, "? "), "Success")
	})
	if i < 0 || call.Type == model.End {
		return
	}
	name := call.Outputs[i].Item
	item := call.Page.Item(name)
	switch {
	case name == "":
		c.report(ignoredSuccess, call, "its Success output is stored nowhere")
	case item != nil && !c.isReadAfter(call, item):
		c.report(ignoredSuccess, call, "its Success output is stored in [%s], which no later stage reads", name)
	}
}

// isReadAfter reports whether some path from a stage may read an item before it is stored in again.
func (c *checker) isReadAfter(from, item *model.Stage) bool {
	if c.readers[item] == nil {
		c.readers[item] = map[*model.Page]bool{}
		for _, user := range c.index.ItemUses(item) {
			if reads(user, item) {
				c.readers[item][user.Page] = true
			}
		}
	}
	for page := range c.readers[item] {
		if page != from.Page {
			return true
		}
	}
	read, budget := false, retryHorizon
	c.walk(successors(from), func(stage *model.Stage) []*model.Stage {
		budget--
		read = read || budget < 0 || reads(stage, item)
		if read || slices.Contains(stage.Targets(), item.Name) {
			return nil
		}
		return successors(stage)
	})
	return read
}

func reads(stage, item *model.Stage) bool {
	if stage.Type == model.End {
		return slices.ContainsFunc(stage.Outputs, func(p model.Parameter) bool { return p.Item == item.Name })
	}
	return slices.ContainsFunc(stage.Expressions(), func(source string) bool { return strings.Contains(source, "["+item.Name+"]") })
}

// checkShipping compares the credentials and variables that releases use with those that they hold.
func (r *run) checkShipping() {
	if r.off[notShipped] && r.off[unusedResource] {
		return
	}
	shipping := r.index.Shipping()
	for _, missing := range shipping.Missing {
		stage := missing.Stage
		doc := r.exports.Document(stage.Page.Definition)
		// A release may tell whoever imports it what to provide.
		if missing.Kind != xref.Queue && doc.Release != nil && !strings.Contains(doc.Release.Notes, missing.Name) {
			r.add(notShipped, Finding{
				File: doc.Path, Line: stage.Node.Line, Definition: stage.Page.Definition.Name, Page: stage.Page.Name, Stage: stage.Name, StageID: stage.ID,
				Message: fmt.Sprintf("the %s %q is used but not shipped", missing.Kind, missing.Name),
			})
		}
	}
	for _, unused := range shipping.Unused {
		if unused.Kind != xref.Queue && len(unused.Document.Definitions) > 0 {
			r.add(unusedResource, Finding{File: unused.Document.Path, Line: unused.Line, Message: fmt.Sprintf("the %s %q is shipped but not used", unused.Kind, unused.Name)})
		}
	}
}
