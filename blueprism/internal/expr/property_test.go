package expr

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// sum returns a random expression with only the parentheses that it needs, the
// binding of its last operator, and its value as Go computes it.
func sum(r *rand.Rand, depth int) (source string, binding, value int) {
	if depth == 0 || r.IntN(4) == 0 {
		value = r.IntN(19) - 9
		return fmt.Sprint(value), 3, value
	}
	left, leftBinding, a := sum(r, depth-1)
	right, rightBinding, b := sum(r, depth-1)
	operator := pick(r, "+", "-", "*")
	binding, value = map[string]int{"+": 1, "-": 1, "*": 2}[operator], map[string]int{"+": a + b, "-": a - b, "*": a * b}[operator]
	if leftBinding < binding {
		left = "(" + left + ")"
	}
	if rightBinding <= binding {
		right = "(" + right + ")"
	}
	return left + pick(r, "", " ", "\r\n") + operator + pick(r, "", " ") + right, binding, value
}

func TestArithmeticAgreesWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		source, _, want := sum(r, 4)
		if got, _ := mustParse(t, source).Constant(); got.String() != fmt.Sprint(want) {
			t.Fatalf("%s = %v, want %d", source, got, want)
		}
	}
}

// anything returns a random expression that parses, whatever its types.
func anything(r *rand.Rand, depth int, names []string) string {
	switch {
	case depth == 0 || r.IntN(5) == 0:
		return pick(r, "0", "1", "-3", "2.5", "99999999999", `""`, `"7"`, `"x"`, `"yyyy-MM"`, "True",
			"[text]", "[number]", "[flag]", "[date]", "[datetime]", "[time]", "[timespan]", "[password]", "[binary]", "[collection]")
	case r.IntN(2) == 0:
		operator := pick(r, strings.Fields("^ * / + - & = <> < > <= >= AND OR")...)
		return "(" + anything(r, depth-1, names) + " " + operator + " " + anything(r, depth-1, names) + ")"
	}
	name := pick(r, names...)
	arguments := make([]string, len(functions[name].parameters))
	for i := range arguments {
		arguments[i] = anything(r, depth-1, names)
	}
	return name + "(" + strings.Join(arguments, ", ") + ")"
}

// agree checks what must hold of any source, and reports whether it has a value.
func agree(t *testing.T, source string) bool {
	t.Helper()
	e, err := Parse(source)
	if err == nil {
		checked, problems := e.Check(session{}.typeOf)
		var value Value
		if value, err = e.Eval(session{}); err == nil {
			if slices.ContainsFunc(problems, func(p Problem) bool { return p.Certain }) {
				t.Fatalf("%q = %v, yet was certain to fail: %v", source, value, problems)
			}
			if checked != value.Type() && (!checked.textual() || !value.Type().textual()) {
				t.Fatalf("%q checks as %q but gives %q", source, checked, value.Type())
			}
			return true
		}
	}
	if at, ok := errors.AsType[*Error](err); !ok || at.Position < 1 || at.Position > utf8.RuneCountInString(source)+1 {
		t.Fatalf("%q: the error has no position within it: %v", source, err)
	}
	return false
}

func TestCheckerAgreesWithEvaluator(t *testing.T) {
	r, names, evaluated := rand.New(rand.NewPCG(2, 2)), slices.Sorted(maps.Keys(functions)), 0
	for range 20_000 {
		if agree(t, anything(r, 2, names)) {
			evaluated++
		}
	}
	if evaluated < 5000 {
		t.Errorf("only %d expressions had a value", evaluated)
	}
}

func quoteKeeps(t *testing.T, text string) {
	t.Helper()
	quoted := Quote(text)
	if got, ok := mustParse(t, quoted).Constant(); !ok || got.Type() != Text || got.Encode() != text {
		t.Fatalf("Quote(%q) = %s, which gives %q", text, quoted, got.Encode())
	}
}

func TestQuotedTextStaysText(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 2000 {
		var text strings.Builder
		for range r.IntN(8) {
			text.WriteString(pick(r, `"`, `""`, "'", `\`, "[a]", " & ", "\r\n", "\x00", "\t", "é😀", "Now()", ")"))
		}
		quoteKeeps(t, text.String())
	}
}

func TestDecodeUndoesEncode(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 1000 {
		moment := time.Unix(r.Int64N(1<<33), 0).UTC()
		number, _ := arithmetic("/", IntOf(r.IntN(1e6)-5e5).number, IntOf(1+r.IntN(999)).number)
		span := TimeSpanOf(time.Duration(r.IntN(1e8)-5e7) * time.Second)
		for _, value := range []Value{number, FlagOf(r.IntN(2) == 0), DateOf(moment), DateTimeOf(moment), TimeOf(moment), span} {
			for _, text := range []string{value.Encode(), new(Locale).display(value)} {
				if got, err := Decode(value.Type(), text); err != nil || Compare(got, value) != 0 {
					t.Fatalf("%s %q came back as %v, %v", value.Type(), text, got, err)
				}
			}
		}
	}
}

func FuzzExpression(f *testing.F) {
	r, names := rand.New(rand.NewPCG(5, 5)), slices.Sorted(maps.Keys(functions))
	for range 50 {
		f.Add(anything(r, 2, names))
	}
	f.Add(`FormatDate([date], "\'d%M'x") & "a""b" & -.5`)
	f.Fuzz(func(t *testing.T, source string) {
		agree(t, source)
		quoteKeeps(t, source)
	})
}
