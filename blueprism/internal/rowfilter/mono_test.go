package rowfilter

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/shared/testenv"
)

var monoSeed = flag.Uint64("seed", 1, "seed of the cases that are compared with Mono")

// cases makes up questions for testdata/oracle.cs.
type cases struct{ *rand.Rand }

func (c cases) pick(choices ...string) string { return choices[c.IntN(len(choices))] }

func (c cases) oneOf(list string) string { return c.pick(strings.Split(list, "|")...) }

func (c cases) number() string {
	return c.pick("", "", "-") + c.pick("0", "1", "7", "12", "250", "1000", "98765", "123456789012345") +
		c.pick("", "", ".0", ".5", ".50", ".25", ".125", ".005", ".3333333333")
}

func (c cases) moment() time.Time {
	seconds := c.Int64N(60*365*86400) + 15*365*86400
	return time.Unix(seconds, int64(c.IntN(3))*int64(c.IntN(500))*1e6).UTC()
}

func (c cases) numberText() string {
	return c.pick("", "", "", " ", "-", "+", "$", "(") + c.oneOf("0|5|007|1234|1,234|1.234|12,34|1,234,567|1.234.567||1 234|1e3|x") +
		c.oneOf("||.5|,5|.50|,50|.|,|.125") + c.pick("", "", "", "", " ", "-", "%")
}

func (c cases) dateText() string {
	layout := c.oneOf("1/2/2006|01/02/2006|2/1/2006|02/01/06|1/2/06|02.01.2006|2.1.06|2006-01-02|2006/1/2|02-01-2006|02-Jan-2006|2-Jan-06|" +
		"2 January 2006|January 2, 2006|Jan 2 2006|Mon, 02 Jan 2006|Monday, January 2, 2006|20060102|2. Jan 2006|02Jan2006|2006.01.02")
	layout += c.oneOf("||| 15:04| 15:04:05| 3:04 PM| 3:04:05 pm| 3PM| 15:04:05.000| 15:04:05Z| 15:04:05 +02:00| 25:04")
	if c.IntN(10) == 0 {
		layout = "2006-01-02T15:04:05" + c.oneOf("|Z|.000Z|+05:30")
	}
	if c.IntN(6) == 0 {
		// A part of a date gets no time: we refuse that, and .NET reads its day as the hour.
		layout = c.oneOf("January 2006|2006-01|01/2006|1/2|2 Jan|Jan 2|15:04|3:04:05 PM")
	}
	text := c.moment().Format(layout)
	if c.IntN(8) == 0 {
		text = strings.NewReplacer("March", "März", "Oct", "Okt", "May", "Mai", "Mon", "Tue", "/1", "/3").Replace(text)
	}
	return text
}

func (c cases) datePattern() string {
	if c.IntN(3) == 0 {
		return c.oneOf("d|D|f|F|g|G|m|M|o|O|r|R|s|t|T|u|U|y|Y|K|h|x")
	}
	var pattern string
	for range 2 + c.IntN(5) {
		pattern += c.oneOf(`d|dd|ddd|dddd|M|MM|MMM|MMMM|y|yy|yyy|yyyy|H|HH|h|hh|m|mm|s|ss|f|fff|.FFF|FF|t|tt|K|z|zz|zzz|g|'of'|"at"|\d|%d|T`) + c.oneOf("| |/|:|-|.|, ")
	}
	return pattern
}

func (c cases) name() string {
	return c.oneOf("Ann|ann|ANN |Anna|Émile|emile|Zoë|zoe|O'Neil|Oneil|co-op|coop|coat|Müller|Muller|Mueller|a b|a_b|a.b|ab|A1|a10|a2|10|9||50%|#7|(x)|Straße|Strasse")
}

func (c cases) table() string {
	var rows []string
	for id := range 2 + c.IntN(9) {
		due := fmt.Sprintf("2026-%02d-%02dT00:00:00", 1+c.IntN(4), 1+c.IntN(4))
		rows = append(rows, strings.Join([]string{fmt.Sprint(id), c.name(), c.number(), due, c.pick("True", "False"), c.oneOf("1|2|9|10|11|20|100|250|07")}, "|"))
	}
	return strings.Join(rows, ";")
}

func (c cases) filter(depth int) string {
	if depth > 0 && c.IntN(2) == 0 {
		left, right := c.filter(depth-1), c.filter(depth-1)
		return c.pick(left+" AND "+right, left+" or "+right, "NOT ("+left+")", "("+left+" OR "+right+") AND Id < 8")
	}
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	op := " " + c.oneOf("=|=|<>|<|>|<=|>=") + " "
	return c.pick(
		c.oneOf("Name|[name]|TRIM(Name)|Name + Code|SUBSTRING(Name, 2, 2)|ISNULL(Name, 'x')")+op+quote(c.name()),
		c.oneOf("Name|Name NOT|Code|Id")+" LIKE "+quote(c.oneOf("a*|%n|*n*|*|an|a*n|*[%]|m%|%É%|co-%|1%|ann ")),
		c.oneOf("Name|Name NOT")+" IN ("+quote(c.name())+", "+quote(c.name())+")",
		c.oneOf("[Net Total]|[Net Total] * 2|[Net Total] / 3|-[Net Total]|Id % 3|LEN(Name) % 3|LEN(Name)|LEN(Name) / 2|IIF(Paid, Id, 0)|Id + 1 - 2")+op+c.number(),
		"[Net Total]"+op+c.oneOf("'12'|'1.5'|'1,5'|'x'|MAX([Net Total])|Min(Id)|AVG([Net Total])|SUM(Id)|COUNT(Id)|Id"),
		"Due"+op+c.oneOf("#2/3/2026#|#2026-03-01#|'02/03/2026'|'2026-02-02'|'3.1.2026'|MAX(Due)|5"),
		c.oneOf("Paid|NOT Paid|Paid = true|Paid <> False|Paid = 'True'|Name IS NULL|Name IS NOT NULL|Name = NULL|Id IN (1, 2, '3')|Code IN (9, 10)"),
		c.oneOf("Code|CONVERT(Code, 'System.Int32')|CONVERT(Code, 'System.Decimal')")+op+c.oneOf("9|10|20|'10'|9.5"),
		c.oneOf("Missing = 1|Name = 'open|Name == 'a'|Name != 'a'|Id >|UPPER(Name) = 'A'|Net Total > 1|Id < 3|Id >= 2|3 > Id"),
	)
}

func (c cases) question(kind string) []string {
	switch kind {
	case "number":
		return []string{c.numberText() + c.pick("0", "")}
	case "grouped":
		return []string{c.number()}
	case "arithmetic":
		if c.IntN(5) == 0 {
			return []string{c.number(), "Round", fmt.Sprint(c.IntN(4))}
		}
		return []string{c.number(), c.oneOf("+|-|*|/"), c.number()}
	case "date":
		return []string{c.dateText()}
	case "format":
		return []string{c.moment().Format(time.RFC3339Nano), c.datePattern()}
	case "filter":
		return []string{c.table(), c.filter(2)}
	}
	return []string{c.table(), c.oneOf("Name|Name|name|Code|[Net Total]|Net Total|Due|Paid|Paid, Name|Due DESC, Code|Missing") + c.pick(" ASC", " DESC")}
}

func testTable(rows string) *expr.Table {
	table := expr.NewTable(
		expr.Field{Name: "Id", Type: expr.Number}, expr.Field{Name: "Name", Type: expr.Text}, expr.Field{Name: "Net Total", Type: expr.Number},
		expr.Field{Name: "Due", Type: expr.DateTime}, expr.Field{Name: "Paid", Type: expr.Flag}, expr.Field{Name: "Code", Type: expr.Text},
	)
	for cells := range strings.SplitSeq(rows, ";") {
		row := table.BlankRow()
		for i, cell := range strings.Split(cells, "|") {
			row[i], _ = expr.Decode(table.Fields[i].Type, cell)
		}
		table.Append(row...)
	}
	return table
}

func ids(table *expr.Table, err error) (string, error) {
	if err != nil {
		return "", err
	}
	var list []string
	for _, row := range table.All() {
		list = append(list, row[0].Encode())
	}
	return strings.Join(list, " "), nil
}

// momentEnv holds one datetime.
type momentEnv struct{ expr.Env }

func (momentEnv) Item(name string) (expr.Value, error) { return expr.Decode(expr.DateTime, name) }

// answer goes through Blue Prism expressions wherever one can ask the question.
func answer(culture *dotnet.Culture, kind string, a []string) (string, error) {
	evaluator := &expr.Evaluator{Locale: expr.Locale{Culture: culture}}
	var source string
	switch kind {
	case "filter":
		return ids(Select(testTable(a[0]), a[1], &evaluator.Locale))
	case "sort":
		return ids(Sort(testTable(a[0]), a[1]))
	case "grouped":
		number, err := expr.Decode(expr.Number, a[0])
		return culture.FormatGrouped(number.Decimal()), err
	case "number":
		if strings.TrimSpace(a[0]) == "" {
			return "error", nil // Blue Prism takes a blank for an unset number.
		}
		source = "ToNumber(" + expr.Quote(a[0]) + ")"
	case "date":
		source = "ToDateTime(" + expr.Quote(a[0]) + ")"
	case "format":
		source = "FormatUTCDateTime([" + a[0] + "], " + expr.Quote(a[1]) + ")"
	case "arithmetic":
		source = "(" + strings.Join(a, " ") + ")"
		if a[1] == "Round" {
			source = "Round(" + a[0] + ", " + a[2] + ")"
		}
	}
	parsed, err := expr.Parse(`"" & ` + source)
	if err != nil {
		return "bad test: " + source, nil
	}
	value, err := evaluator.Eval(parsed, momentEnv{})
	return value.Encode(), err
}

func askMono(t *testing.T, questions []string) []string {
	const install = "install Mono (Debian: mono-mcs libmono-system-data4.0-cil)"
	if runtime.GOOS == "windows" {
		t.Skip("the oracle must run in UTC, which TZ does not set on Windows")
	}
	oracle := filepath.Join(t.TempDir(), "oracle.exe")
	compile := exec.CommandContext(t.Context(), testenv.Program(t, "mcs", install), "-r:System.Data", "-out:"+oracle, filepath.Join("testdata", "oracle.cs"))
	if output, err := compile.CombinedOutput(); err != nil {
		testenv.Missing(t, install+": "+string(output))
	}
	run := exec.CommandContext(t.Context(), testenv.Program(t, "mono", install), oracle)
	run.Env = append(run.Environ(), "TZ=UTC")
	run.Stdin = strings.NewReader(strings.Join(questions, "\n"))
	output, err := run.Output()
	answers := strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
	if err != nil || len(answers) != len(questions) {
		t.Fatalf("%d answers to %d questions: %v", len(answers), len(questions), err)
	}
	return answers
}

func TestAgreesWithMono(t *testing.T) {
	c := cases{rand.New(rand.NewPCG(*monoSeed, 0))}
	var questions []string
	for _, culture := range []string{"en-US", "en-GB", "de-DE"} {
		for _, kind := range strings.Fields("number grouped arithmetic date date format filter filter filter sort") {
			for range 200 {
				questions = append(questions, culture+"\t"+kind+"\t"+strings.Join(c.question(kind), "\t"))
			}
		}
	}
	refused, wrong := 0, map[string]int{}
	for i, want := range askMono(t, questions) {
		parts := strings.Split(questions[i], "\t")
		culture, _ := dotnet.CultureNamed(parts[0])
		got, err := answer(culture, parts[1], parts[2:])
		if err != nil {
			got = "error"
			refused++
		}
		if got == want {
			continue
		}
		wrong[parts[1]]++
		if wrong[parts[1]] <= 12 {
			t.Errorf("%q: got %q (%v), Mono gives %q", questions[i], got, err, want)
		}
	}
	t.Logf("%d cases, of which %d are refused; differences: %v", len(questions), refused, wrong)
	if refused > len(questions)/3 {
		t.Errorf("too many cases only compare refusals")
	}
}

func FuzzSelect(f *testing.F) {
	c := cases{rand.New(rand.NewPCG(2, 0))}
	table := testTable(c.table())
	for range 100 {
		f.Add(c.filter(2))
		f.Add(c.dateText())
	}
	f.Fuzz(func(t *testing.T, text string) {
		selected, err := Select(table, text, &expr.Locale{})
		if err == nil && selected.Len() > table.Len() {
			t.Errorf("%q selects %d of %d rows", text, selected.Len(), table.Len())
		}
		sorted, err := Sort(table, text)
		if err == nil && sorted.Len() != table.Len() {
			t.Errorf("%q sorts %d rows into %d", text, table.Len(), sorted.Len())
		}
		if _, ok := dotnet.US.ParseDateTime(text, time.Now()); ok && !strings.ContainsAny(text, "0123456789") {
			t.Errorf("%q is a date", text)
		}
	})
}
