package vbo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/workbook"
)

func (c *call) encoding() (encoding.Encoding, error) {
	name := c.textOr("File Encoding", "utf-8")
	found, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("the encoding %q: %w", name, errors.ErrUnsupported)
	}
	return found, nil
}

// readText lets a byte order mark overrule the encoding.
func (c *call) readText(path string) (string, error) {
	named, err := c.encoding()
	if err != nil {
		return "", err
	}
	content, err := c.Files.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), content)
	return string(text), err
}

// encode starts a new file with a byte order mark, if one is asked for and the encoding has one.
func (c *call) encode(text string, newFile bool) ([]byte, error) {
	named, err := c.encoding()
	if err != nil {
		return nil, err
	}
	name, _ := htmlindex.Name(named) // It came from that index.
	if newFile && c.flag("Use BOM") && strings.HasPrefix(name, "utf-") {
		text = "\ufeff" + text
	}
	return encoding.ReplaceUnsupported(named.NewEncoder()).Bytes([]byte(text))
}

func readAllText(c *call) (Values, error) {
	text, err := c.readText(c.text("File Name"))
	return textOutput("Text", text), err
}

func readLines(c *call) (Values, error) {
	first, last := c.whole("Start Line"), c.whole("End Line")
	if first > last {
		return nil, fmt.Errorf("the start line (%d) cannot be later than the end line (%d)", first, last)
	}
	text, err := c.readText(c.text("File Path"))
	lines := linesOf(text)
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	atEnd := last < 1 || last > len(lines)
	if !atEnd {
		lines = lines[:last]
	}
	lines = lines[min(max(first, 1)-1, len(lines)):]
	return Values{"Lines": expr.TableOf(listOf("Line", lines)), "Line Count": expr.IntOf(len(lines)), "End of File": expr.FlagOf(atEnd)}, err
}

func writeText(pathInput, ending string) func(*call) (Values, error) {
	return func(c *call) (Values, error) {
		content, err := c.encode(c.text("Text")+ending, true)
		if err != nil {
			return nil, err
		}
		return nil, c.Files.WriteFile(c.text(pathInput), content)
	}
}

// appendText ends the text with a line break.
func appendText(c *call) (Values, error) {
	existing, _ := c.Files.File(c.text("File Name"))
	content, err := c.encode(c.text("Text")+newline, existing == nil)
	if err != nil {
		return nil, err
	}
	return nil, c.Files.AppendFile(c.text("File Name"), content)
}

// csvFile reads as the OLE DB text driver does, which gives each column a type.
func csvFile(c *call) (Values, error) {
	text, err := c.readText(c.text("CSV File Path"))
	if err != nil {
		return nil, err
	}
	records, err := workbook.ReadCSV(text, ',', c.Locale)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	width := len(slices.MaxFunc(records, func(a, b []string) int { return len(a) - len(b) }))
	names := numberedNames("F", 1, width)
	if c.flagOr("First Line Is Header", true) {
		for i, name := range records[0] {
			names[i] = cmp.Or(strings.ReplaceAll(strings.TrimSpace(name), ".", "#"), names[i])
		}
		records = records[1:]
	}
	table, err := textGrid(names, records)
	if err != nil {
		return nil, err
	}
	for column := range table.Fields {
		c.guessType(table, column)
	}
	return tableOutput("CSV Values", table), nil
}

// guessType converts a text column whose values are all numbers, or all dates.
func (c *call) guessType(table *expr.Table, column int) {
	for _, t := range []expr.Type{expr.Number, expr.DateTime} {
		var values []expr.Value
		filled := false
		for _, row := range table.All() {
			value, err := c.Locale.Cast(row[column], t)
			if err != nil {
				break
			}
			filled = filled || c.isFilled(row[column])
			values = append(values, value)
		}
		if filled && len(values) == table.Len() {
			table.Fields[column].Type = t
			for i, value := range values {
				table.Set(i, column, value)
			}
			return
		}
	}
}
