package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// session is an [Env] and a [Scope] with one item of each type.
type session struct{}

var errNotAnswered = errors.New("not answered")

func (session) Item(name string) (Value, error) {
	if TypeNamed(name) == Collection {
		return Zero(Collection), nil
	}
	encoded, ok := map[Type]string{
		Text: "abc", Number: "2.5", Flag: "True", Date: "2024/01/31", DateTime: "2024-02-29 13:05:09Z",
		Time: "23:30:00", TimeSpan: "1.02:03:04", Password: "hunter2", Binary: "YWJjZA==",
	}[TypeNamed(name)]
	if !ok {
		return Value{}, fmt.Errorf("no item %s", name)
	}
	return Decode(TypeNamed(name), encoded)
}

func (session) Now() time.Time {
	return time.Date(2026, 3, 1, 0, 30, 0, 0, time.FixedZone("", 2*3600))
}

func (session) Session(string) (Value, error) { return Value{}, errNotAnswered }

func (s session) typeOf(name string) (Type, bool) {
	value, err := s.Item(name)
	return value.Type(), err == nil || name == "Open.Field"
}

func mustParse(t testing.TB, source string) *Expr {
	t.Helper()
	e, err := Parse(source)
	if err != nil {
		t.Fatalf("%.200s: %v", source, err)
	}
	return e
}

func TestEval(t *testing.T) {
	for source, want := range map[string]string{
		`1 + 2 * 3 ^ 2`:              "number 19",
		`10 - 4 - 3`:                 "number 3",
		`2 ^ 3 ^ 2`:                  "number 64",
		`[number] * -1`:              "number -2.5",
		`0.1 + 0.2 = 0.3`:            "flag True",
		`1 / 3`:                      "number 0.3333333333333333333333333333",
		`"1,200.50" + 1`:             "number 1201.5",
		`1 + 2 & 3`:                  "text 33",
		`"a" & 1 & ("b" & 2) & True`: "text a1b2True",
		`"a" & "b" & "c" = "abc"`:    "flag True",
		`"say ""hi"" \n"`:            `text say "hi" \n`,
		"1 +\r\n\t2":                 "number 3",
		`1 = 1 OR 1 = 2 AND 1 = 2`:   "flag True",
		`True and False or true`:     "flag True",
		`"a" = "A"`:                  "flag False",
		`"10" > 9`:                   "flag True",
		`"10" > "9"`:                 "flag False",
		`[number] = ""`:              "flag False",
		`[number] <> "x"`:            "flag True",
		`1 <= 1 AND 1 >= 1`:          "flag True",

		`Left("héllo", 2) & Right("héllo", 9) & Mid("héllo", 4, 9)`: "text héhéllolo",
		`Len("a😀") & InStr("héllo", "l") & InStr("a", "b")`:         "text 330",
		`Trim(" a ") & TrimStart(" b ") & TrimEnd(" c ")`:           "text ab  c",
		`Upper("é") & Lower("É") & Replace("aXa", "a", "b")`:        "text ÉébXb",
		`Chr(34) & NewLine()`:                              "text \"\r\n",
		`StartsWith("abc", "a") AND EndsWith("abc", "c")`:  "flag True",
		`Round(2.5, 0) & RndDn(2.9) & RndUp(2.01, 1)`:      "text 222.1",
		`DecPad(2.5, 2)`:                                   "text 2.50",
		`Sqrt(16) + Log(8, 2) + Bytes([binary])`:           "number 11",
		`IsNumber("") & IsNumber("1e5") & IsNumber("-.5")`: "text FalseFalseTrue",
		`IsDate("2024-02-30") & IsDate("2/29/2024")`:       "text FalseTrue",

		`[date] + [timespan]`:                      "datetime 2024-02-01 02:03:04Z",
		`[datetime] - [date]`:                      "timespan 29.13:05:09",
		`[time] + MakeTimeSpan(0, 1, 0, 0)`:        "time 00:30:00",
		`[timespan] * 2`:                           "timespan 2.04:06:08",
		`ToSeconds(MakeTimeSpan(0, 0, 1, 2, 500))`: "number 62.5",
		`AddMonths([date], 1)`:                     "date 2024/02/29",
		`AddDays([date], -31)`:                     "date 2023/12/31",
		`DateAdd(0, 1, MakeDate(29, 2, 2024))`:     "date 2025/02/28",
		`DateDiff(9, [date], [datetime])`:          "number 29",
		`[date] < [datetime]`:                      "flag True",
		`[date] & ""`:                              "text 1/31/2024",
		`MakeDateTime(1, 2, 2024, 3, 4, 5, False)`: "datetime 2024-02-01 03:04:05Z",
		`Today() & " " & LocalTime()`:              "text 3/1/2026 00:30:00",
		`Now()`:                                    "datetime 2026-02-28 22:30:00Z",
		`FormatDate([date], "d")`:                  "text 1/31/2024",

		`FormatDateTime([datetime], "ddd dd MMMM yy 'at' H:mm:ss.fff h tt")`: "text Thu 29 February 24 at 13:05:09.000 1 PM",

		`"is " & [password] & "!"`: "password ********",
		`Left([password], 3)`:      "password ********",
		`[password] = "hunter2"`:   "flag True",
	} {
		e := mustParse(t, source)
		value, err := e.Eval(session{})
		if got := fmt.Sprint(value.Type(), " ", value); err != nil || got != want {
			t.Errorf("%s = %q, %v; want %q", source, got, err, want)
		}
		if typ, _ := e.Check(session{}.typeOf); typ != value.Type() && value.Type() != Password {
			t.Errorf("%s checks as %s but gives %s", source, typ, value.Type())
		}
	}
}

func TestErrorsHavePositions(t *testing.T) {
	for _, test := range []struct {
		source   string
		position int
		says     string
	}{
		{``, 1, "blank"},
		{`"é" & "open`, 7, "closing quote"},
		{`1 + [a`, 5, "closing ]"},
		{`[ ]`, 1, "no data item"},
		{`(1 + 2`, 1, "closing )"},
		{`1 + 2)`, 6, "expected an operator"},
		{`1 +`, 4, "ends"},
		{`1 2`, 3, "expected an operator"},
		{`1.2.3`, 1, "not a number"},
		{`Left("a",)`, 10, "expected a value"},
		{`True And False`, 6, "write AND"},
		{`Not [flag]`, 1, "= False"},
		{`1 != 2`, 3, "write <>"},
		{`hello`, 1, "quotes"},
		{strings.Repeat("(", 1_000_000), MaxDepth + 1, "nested"},

		{`1 / (2 - 2)`, 3, "division by zero"},
		{`"é" & [missing]`, 7, "no item"},
		{`1 + "x"`, 3, "not a number"},
		{`"a" & "b" & [collection]`, 11, "cannot convert"},
		{`False AND 1 / 0 = 1`, 13, "division by zero"},
		{`10 ^ 40`, 4, "out of range"},
		{`Sqrt(-1)`, 1, "out of range"},
		{`Mid("a", 0, 1)`, 1, "from 1"},
		{`MakeDate(30, 2, 2024)`, 1, "no day 30"},
		{`ExceptionText()`, 1, "use ExceptionDetail"},
		{`left("a", 1)`, 1, "write Left"},
	} {
		e, err := Parse(test.source)
		if err == nil {
			_, err = e.Eval(session{})
		}
		if got, ok := errors.AsType[*Error](err); !ok || got.Position != test.position || !strings.Contains(got.Message, test.says) {
			t.Errorf("%.40s: got %v, want %q at %d", test.source, err, test.says, test.position)
		}
	}
}

func TestErrorsKeepPasswordsOut(t *testing.T) {
	for _, source := range []string{`[password] + 1`, `ToDate([password])`, `ToNumber([password] & "")`, `Left("a", Trim([password]))`, `[password] AND True`, `Mid([password], 0, 1)`} {
		if _, err := mustParse(t, source).Eval(session{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestSessionErrorIsWrapped(t *testing.T) {
	if _, err := mustParse(t, `"a" & "b" & GetClipboard()`).Eval(session{}); !errors.Is(err, errNotAnswered) {
		t.Errorf("got %v", err)
	}
}

func TestCheck(t *testing.T) {
	type problem struct {
		position int
		cause    Cause
		certain  bool
	}
	for source, want := range map[string][]problem{
		`[text] & [number] = [Open.Field] + 1`: nil,
		`[date] + [timespan] > [datetime]`:     nil,
		`"é" & [nope] & [gone]`:                {{7, UnknownItem, true}, {16, UnknownItem, true}},
		`Left("a")`:                            {{1, BadCall, true}},
		`ExceptionText()`:                      {{1, BadCall, true}},
		`"abc" * 2`:                            {{1, BadType, true}},
		// These rest on what is only recalled or assumed.
		`Mystery(1)`:       {{1, BadCall, false}},
		`DecPad(1)`:        {{1, BadCall, false}},
		`"1,5" * 2`:        {{1, BadType, false}},
		`1 + [flag]`:       {{5, BadType, false}},
		`[collection] & 1`: {{1, BadType, false}},
	} {
		var got []problem
		_, problems := mustParse(t, source).Check(session{}.typeOf)
		for _, p := range problems {
			got = append(got, problem{p.Position, p.Cause, p.Certain})
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, want %v", source, problems, want)
		}
	}
}

func TestParts(t *testing.T) {
	e := mustParse(t, `Upper([A.B] & "[C]") & Trim([D])`)
	if got := fmt.Sprint(slices.Collect(e.Items()), slices.Collect(e.Functions()), slices.Collect(e.Texts())); got != "[A.B D] [Upper Trim] [[C]]" {
		t.Errorf("got %s", got)
	}
	for source, want := range map[string]bool{`Len("a") + 1`: true, `[a]`: false, `Now()`: false, `IsStopRequested()`: false, `1 / 0`: false} {
		if _, constant := mustParse(t, source).Constant(); constant != want {
			t.Errorf("%s: constant is %v", source, constant)
		}
	}
}

func TestLongChainsNeedNoDepth(t *testing.T) {
	const terms = 100_000
	for source, want := range map[string]int{
		"1" + strings.Repeat(" + 1", terms):               terms + 1,
		`Len("a"` + strings.Repeat(` & "a"`, terms) + ")": terms + 1,
	} {
		if value, _ := mustParse(t, source).Constant(); value.Int() != want {
			t.Errorf("%.20s… = %v, want %d", source, value, want)
		}
	}
}
