package vbo

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/workbook"
)

const newline = "\r\n"

func stringActions() map[string]func(*call) (Values, error) {
	return map[string]func(*call) (Values, error){
		"Calculate Distance":               editDistance,
		"Delete Characters":                replaceCharacters("Characters to Delete"),
		"Escape Sendkeys String":           escapeSendKeys,
		"Extract Regex All Matches":        extractAllMatches,
		"Extract Regex Values":             extractValues,
		"Format Number":                    formatNumber,
		"Generate New GUID":                func(*call) (Values, error) { return textOutput("GUID", uuid.NewString()), nil },
		"Get Collection as CSV":            toDelimited("Collection CSV"),
		"Get Collection as Delimited Text": toDelimited("Output Delimited Text"),
		"Get CSV As Collection":            fromDelimited("CSV"),
		"Get Delimited Text As Collection": fromDelimited("Delimited Text"),
		"Get Newline Character":            func(*call) (Values, error) { return textOutput("Newline Character", newline), nil },
		"Get XML Attribute":                xmlAttribute,
		"Get XML Elements":                 xmlElements,
		"InStr":                            inStr,
		"InStrRev":                         inStrRev,
		"Join Lines":                       func(c *call) (Values, error) { return c.join(newline, c.flag("Trim Lines")) },
		"Join Text":                        func(c *call) (Values, error) { return c.join(c.text("Join Character"), c.flag("Trim Values")) },
		"PadLeft":                          padLeft,
		"Regex Replace":                    replaceRegex,
		"Remove Non-word Characters":       trimNonWord,
		"Replace Characters":               replaceCharacters("Characters to Replace"),
		"Split Lines":                      splitLines,
		"Split Lines by Length":            splitByLength,
		"Split Text":                       splitText,
		"Test Regex Match":                 testRegex,
	}
}

func textCells(texts []string) []expr.Value {
	cells := make([]expr.Value, len(texts))
	for i, text := range texts {
		cells[i] = expr.TextOf(text)
	}
	return cells
}

func splitText(c *call) (Values, error) {
	parts := []string{c.text("Text to Split")}
	if separator := c.text("Split Char"); separator != "" {
		parts = strings.Split(parts[0], separator)
	}
	return tableOutput("Split Values", listOf(cmp.Or(c.text("Collection Field Name"), "Column1"), parts)), nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func linesOf(text string) []string { return strings.Split(lineEnds.Replace(text), "\n") }

func splitLines(c *call) (Values, error) {
	return tableOutput("Split Values", listOf("Value", linesOf(c.text("Text to Split")))), nil
}

// splitByLength breaks at the last space that fits, unless it is told to be strict.
func splitByLength(c *call) (Values, error) {
	width := c.wholeOr("Maximum Line Length", 6)
	if width < 1 {
		return nil, errors.New("the maximum line length must be at least 1")
	}
	var lines []string
	for rest := strings.TrimSpace(c.text("Text to Split")); rest != ""; {
		line := fmt.Sprintf("%.*s", width, rest)
		space := strings.LastIndexByte(fmt.Sprintf("%.*s", width+1, rest), ' ')
		if line != rest && space > 0 && !c.flag("Split Strictly by Length") {
			line = rest[:space]
		}
		lines = append(lines, strings.TrimSpace(line))
		rest = strings.TrimSpace(rest[len(line):])
	}
	return Values{"Split Lines": expr.TableOf(listOf("Line Text", lines)), "Line Count": expr.IntOf(len(lines))}, nil
}

// join ends each value with the separator, the last one too.
func (c *call) join(separator string, trim bool) (Values, error) {
	values := c.table("Values")
	if values.Len() > 0 && (len(values.Fields) != 1 || values.Column("Item Value") < 0) {
		return nil, throw("Internal", "The collection Values must have the one field Item Value.")
	}
	var joined strings.Builder
	for _, row := range values.All() {
		text := c.toString(row[0])
		if trim {
			text = strings.TrimSpace(text)
		}
		joined.WriteString(text + separator)
		if joined.Len() > expr.MaxText {
			return nil, expr.ErrTextTooLong
		}
	}
	return textOutput("Joined Text", joined.String()), nil
}

func replaceCharacters(input string) func(*call) (Values, error) {
	return func(c *call) (Values, error) {
		text, replacement := c.text("Text Sample"), c.text("Replacement Characters")
		for _, character := range c.text(input) {
			if len(text)+strings.Count(text, string(character))*len(replacement) > expr.MaxText {
				return nil, expr.ErrTextTooLong
			}
			text = strings.ReplaceAll(text, string(character), replacement)
		}
		return textOutput("Amended Sample", text), nil
	}
}

var sendKeysSpecials = regexp.MustCompile(`[\[\]{}+^%~()]`)

func escapeSendKeys(c *call) (Values, error) {
	return textOutput("Escaped Sendkeys Text", sendKeysSpecials.ReplaceAllString(c.text("Sendkeys Text"), "{$0}")), nil
}

// trimNonWord touches only the two ends, despite the action's name.
func trimNonWord(c *call) (Values, error) {
	nonWord := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.Mn, unicode.Nd, unicode.Pc) }
	return textOutput("Trimmed Text", strings.TrimFunc(c.text("Text"), nonWord)), nil
}

func formatNumber(c *call) (Values, error) {
	return textOutput("Formatted Currency Numbers", c.Locale.Formats().FormatGrouped(c.value("Input Number").Decimal())), nil
}

func padLeft(c *call) (Values, error) {
	text, padding := c.text("Input String"), cmp.Or(c.text("Padding Character"), " ")
	missing := max(c.wholeOr("Target Width", 5)-utf8.RuneCountInString(text), 0)
	if missing > expr.MaxText {
		return nil, expr.ErrTextTooLong
	}
	step := utf8.RuneCountInString(padding)
	return textOutput("Padded String", strings.Repeat(padding, (missing+step-1)/step)+text), nil
}

// inStr disregards letter case whatever Compare Method says, and so does inStrRev.
func inStr(c *call) (Values, error) {
	text, start := []rune(strings.ToLower(c.text("Text"))), c.whole("Start Byte")
	if start < 1 {
		return nil, errors.New("argument 'Start' must be greater than zero")
	}
	position := 0
	if start <= len(text) {
		if before, _, found := strings.Cut(string(text[start-1:]), strings.ToLower(c.text("Search String"))); found {
			position = start + utf8.RuneCountInString(before)
		}
	}
	return Values{"Position": expr.IntOf(position)}, nil
}

func inStrRev(c *call) (Values, error) {
	text, wanted := []rune(strings.ToLower(c.text("Text"))), strings.ToLower(c.text("Search String"))
	start := c.wholeOr("Start Byte", -1)
	switch {
	case start == -1:
		start = len(text)
	case start < 1:
		return nil, errors.New("argument 'Start' must be greater than zero or equal to -1")
	case start > len(text):
		return nil, nil
	}
	head := string(text[:start])
	i := strings.LastIndex(head, wanted)
	if i < 0 {
		return nil, nil
	}
	return Values{"Position": expr.IntOf(min(utf8.RuneCountInString(head[:i])+1, start))}, nil
}

func editDistance(c *call) (Values, error) {
	const maxWork = 100_000_000
	from, to := c.text("Source"), c.text("Target")
	if strings.TrimSpace(from) == "" || strings.TrimSpace(to) == "" {
		return nil, throw(invalidInput, "Both Source and Target need a value.")
	}
	if !c.flagOr("Case Sensitive", true) {
		from, to = strings.ToLower(from), strings.ToLower(to)
	}
	source, target := []rune(from), []rune(to)
	if len(source)*len(target) > maxWork {
		return nil, fmt.Errorf("texts of this length: %w", errors.ErrUnsupported)
	}
	// edits[j] is the distance from the part of source that has been read to target[:j].
	edits := make([]int, len(target)+1)
	for j := range edits {
		edits[j] = j
	}
	for i, s := range source {
		diagonal := edits[0]
		edits[0] = i + 1
		for j, t := range target {
			if s != t {
				diagonal++
			}
			diagonal, edits[j+1] = edits[j+1], min(diagonal, edits[j]+1, edits[j+1]+1)
		}
	}
	distance := edits[len(target)]
	similarity := decimal.NewFromFloat(1 - float64(distance)/float64(max(len(source), len(target)))).RoundBank(4)
	return Values{"Distance": expr.IntOf(distance), "Similarity": expr.NumberOf(dotnet.Trim(similarity))}, nil
}

// delimited ends every line, and writes each cell through quote.
func (c *call) delimited(table *expr.Table, separator string, header bool, quote func(string) string) string {
	var text strings.Builder
	writeLine := func(cells []expr.Value) {
		for i, cell := range cells {
			text.WriteString(quote(c.toString(cell)))
			if i < len(cells)-1 {
				text.WriteString(separator)
			} else {
				text.WriteString(newline)
			}
		}
	}
	if header {
		writeLine(textCells(table.Names()))
	}
	for _, row := range table.All() {
		writeLine(row)
	}
	return text.String()
}

// toDelimited quotes a cell for a comma whatever the delimiter is, and takes a tab for a comma.
func toDelimited(output string) func(*call) (Values, error) {
	return func(c *call) (Values, error) {
		separator := c.text("Delimiter Character")
		if strings.TrimSpace(separator) == "" {
			separator = ","
		}
		return textOutput(output, c.delimited(c.table("Input Collection"), separator, true, func(cell string) string {
			if !strings.ContainsAny(cell, "\",\r\n") {
				return cell
			}
			return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		})), nil
	}
}

func fromDelimited(input string) func(*call) (Values, error) {
	return func(c *call) (Values, error) {
		separator := []rune(c.textOr("Delimiter Character", ","))
		if len(separator) != 1 {
			return nil, fmt.Errorf("a delimiter that is not one character: %w", errors.ErrUnsupported)
		}
		records, err := workbook.ReadCSV(c.text(input), separator[0], c.Locale)
		if err != nil || len(records) == 0 {
			return nil, cmp.Or(err, errors.New("index was out of range: the text has no line"))
		}
		for _, record := range records {
			for i, field := range record {
				record[i] = strings.TrimSpace(strings.ReplaceAll(field, "\n", newline))
			}
		}
		names := numberedNames("Column ", 0, len(records[0]))
		if c.flag("First Row Is Header") {
			names, records = namedColumns(records[0], "Column"), records[1:]
		}
		if schema := c.table("Schema"); schema.Len() > 0 && len(schema.Fields) > 0 {
			names = nil
			for _, row := range schema.All() {
				names = append(names, row[0].Encode())
			}
		}
		table, err := textGrid(names, records)
		return tableOutput("Output Collection", table), err
	}
}

func numberedNames(prefix string, first, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, first+i)
	}
	return names
}

// namedColumns numbers the blank names, as a DataTable does.
func namedColumns(header []string, prefix string) []string {
	blanks := 0
	for i, name := range header {
		if name == "" {
			blanks++
			header[i] = fmt.Sprint(prefix, blanks)
		}
	}
	return header
}

// textGrid fills a collection of text fields. A short record is padded.
func textGrid(names []string, records [][]string) (*expr.Table, error) {
	table := expr.TextTable(names...)
	for i, record := range records {
		if len(record) > len(names) {
			return nil, fmt.Errorf("cannot find column %d: record %d has more fields than the first line", len(names), i+1)
		}
		table.AppendText(record)
	}
	return table, checkNames(names)
}

// xmlAttribute searches the text for the name, and does not parse it.
func xmlAttribute(c *call) (Values, error) {
	before, after, found := strings.Cut(c.text("XML"), c.text("Attribute Name"))
	if !found || before == "" {
		return nil, nil
	}
	value, _, closed := strings.Cut(after[min(len(`="`), len(after)):], `"`)
	if !closed {
		return nil, errors.New("the attribute has no quoted value")
	}
	return textOutput("Value", value), nil
}

func xmlElements(c *call) (Values, error) {
	source, wanted := c.text("XML"), c.text("Element Name")
	decoder := xml.NewDecoder(strings.NewReader(source))
	// The text is already decoded, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	// An open element has its offset, and its place in elements or -1.
	type open struct{ offset, index int }
	var stack []open
	var elements []string
	for {
		offset := int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return tableOutput("Elements", listOf("XML", elements)), nil
		}
		if err != nil {
			return nil, err
		}
		switch token.(type) {
		case xml.StartElement:
			tag := source[offset+1:]
			element := open{offset: offset, index: -1}
			if wanted == "*" || tag[:strings.IndexAny(tag, " \t\r\n/>")] == wanted {
				element.index = len(elements)
				elements = append(elements, "")
			}
			stack = append(stack, element)
		case xml.EndElement:
			element := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if element.index >= 0 {
				elements[element.index] = source[element.offset:decoder.InputOffset()]
			}
		}
	}
}
