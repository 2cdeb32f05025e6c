package rehearsal

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

func nineInBerlin() *VirtualClock {
	return NewVirtualClock(time.Date(2026, 3, 2, 9, 0, 0, 0, time.FixedZone("", 3600)))
}

// seen runs stages that end with the text [Seen], and returns that.
func seen(t *testing.T, session Session, stages ...*model.Stage) (string, *Result) {
	t.Helper()
	stages = append([]*model.Stage{data("Seen", "text", "")}, stages...)
	result, _ := run(t, session, process(page("main", append(stages, end("Seen"))...)))
	if result.Failure != nil {
		return result.Failure.Detail, result
	}
	return result.Outputs.text("Seen"), result
}

func TestCastsFollowTheLocale(t *testing.T) {
	for _, test := range []struct{ locale, source, want, warning string }{
		{"", `FormatDate(ToDate("03/04/2027"), "d MMMM")`, "4 March", "pass locale"},
		{"", `IsDate("25/12/2026")`, "False", "pass locale"},
		{"", `IsDate("07-Mar-2026") & IsDate("3/3/26") & ToNumber("10.50")`, "TrueTrue10.50", ""},
		{"en-GB", `FormatDate(ToDate("03/04/2027"), "d MMMM")`, "3 April", ""},
		{"de-DE", `"1.200,5" + 1 & " " & Today()`, "1201,5 02.03.2026", ""},
		{"de-DE", `ToNumber("10.50")`, "1050", "separates thousands"},
		{"en-US", `FormatDateTime(Now(), "o") & " " & FormatUTCDateTime(Now(), "HH:mmK")`, "2026-03-02T09:00:00.0000000+01:00 08:00Z", ""},
		{"en-US", `FormatUTCDateTime(MakeDateTime(1, 1, 2026, 0, 30, 0, True), "R")`, "Wed, 31 Dec 2025 23:30:00 GMT", ""},
		{"en-GB", `DateAdd(7, 2, Now()) & " " & DateAdd(6, -1, Today()) & " " & DateAdd(5, 1, Today())`, "02/03/2026 11:00:00 01/03/2026 23:59:00 02/04/2026", ""},
		{"en-GB", `DateDiff(8, Today(), AddDays(Today(), 15)) & Chr(128) & DateDiff(2, Today(), AddDays(Today(), 15))`, "15€2", ""},
		{"en-GB", `FormatDateTime(LocalTime(), "HH-mm")`, "09-00", "today's date"},
		{"en-US", `FormatDateTime(Today() + MakeTimeSpan(0, 1, 0, 0), "g") & " " & Round(2.5)`, "3/2/2026 1:00 AM 2", ""},
	} {
		culture, _ := dotnet.CultureNamed(test.locale)
		got, result := seen(t, Session{Culture: culture, Clock: nineInBerlin()}, calculate("Cast", "Seen", test.source))
		warnings := strings.Join(result.Warnings, "\n")
		if got != test.want || !strings.Contains(warnings, test.warning) || (warnings == "") != (test.warning == "") {
			t.Errorf("%s in %q = %q, with %q; want %q", test.source, test.locale, got, warnings, test.want)
		}
	}
}

func TestSleepsAndWaitsUseTheClock(t *testing.T) {
	got, _ := seen(t, Session{Clock: nineInBerlin()},
		action("Sleep", catalog.General, "Sleep", input("Sleep Time (Seconds)", "3600")),
		&model.Stage{Type: model.WaitStart, Group: "g", Timeout: "1800"}, &model.Stage{Type: model.WaitEnd, Group: "g"},
		calculate("After", "Seen", "LocalTime()"),
		&model.Stage{Type: model.Decision, Name: "Noon?", Expression: `LocalTime() >= "12:00:00"`, OnTrue: "Then", OnFalse: "Noon?"},
		calculate("Then", "Seen", `[Seen] & " " & FormatDateTime(Now(), "HH:mm")`),
	)
	if got != "10:30:00 12:00" {
		t.Errorf("got %q", got)
	}
}

func TestAnEndlessLoopIsNamedWhereItTurns(t *testing.T) {
	for evidence, body := range map[string]string{"changed nothing": "1", "more than 200000 stages": "[N] + 1"} {
		result, _ := run(t, Session{MaxStages: 200_000}, process(
			page("main", data("N", "number", ""), callPage("Once", "poll"), end()),
			page("poll", calculate("Before", "N", "0"), callPage("Try", "try"),
				&model.Stage{Type: model.Decision, Name: "Ready?", Expression: "[N] < 0", OnTrue: "End", OnFalse: "Try"}, end()),
			page("try", calculate("Look", "N", body), end()),
		))
		detail := result.Failure.Detail
		named := strings.Contains(detail, "page 'poll'") && strings.Contains(detail, "'Ready?'") && !strings.Contains(detail, "Before")
		if result.Status != Stopped || !named || !strings.Contains(detail, evidence) || result.Failure.Stage.Page.Name != "poll" {
			t.Errorf("got %s: %s", result.Status, detail)
		}
	}
}

func TestACopyOfACollectionIsItsOwn(t *testing.T) {
	lines := model.Cell{Name: "Lines", Type: "collection", Rows: []model.Row{{{Name: "N", Type: "number", Value: "1"}}}}
	addLine := action("Add", catalog.Collections, "Add Row", input("Collection Name", `"Copy.Lines"`))
	got, _ := seen(t, Session{},
		collection("Orders", nil, model.Row{lines}), collection("Copy", nil), data("Count", "number", ""),
		calculate("Copy It", "Copy", "[Orders]"), calculate("Change", "Copy.Lines.N", "2"), addLine, calculate("Fill", "Copy.Lines.N", "3"),
		&model.Stage{Type: model.LoopStart, Group: "g", LoopData: "Copy.Lines"},
		calculate("Join", "Seen", "[Seen] & [Copy.Lines.N]"),
		&model.Stage{Type: model.LoopEnd, Group: "g"},
		giving(action("Count Lines", catalog.Collections, "Count Rows", input("Collection Name", `"Orders.Lines"`)), "Count", "Count"),
		calculate("Compare", "Seen", `[Seen] & " " & [Orders.Lines.N] & " " & [Count]`),
	)
	if got != "23 1 1" {
		t.Errorf("got %q", got)
	}
}

func TestEnvironmentLocks(t *testing.T) {
	acquire := func(name, timeout string) *model.Stage {
		return giving(action("Take "+name, catalog.Locks, "Acquire Lock", input("Name", `"File"`), input("Timeout", timeout)), "Token", name)
	}
	got, _ := seen(t, Session{Clock: nineInBerlin()},
		data("First", "text", ""), data("Second", "text", ""), data("Third", "text", ""),
		acquire("First", ""),
		acquire("Second", "MakeTimeSpan(0, 0, 5, 0)"),
		action("Release", catalog.Locks, "Release Lock", input("Token", "[First]")),
		acquire("Third", ""),
		calculate("Report", "Seen", `Len([First]) & " " & Len([Second]) & " " & Len([Third]) & " " & LocalTime()`),
	)
	if got != "36 0 36 09:05:00" {
		t.Errorf("got %q", got)
	}
}

func TestACustomisedCopyOfAStandardObject(t *testing.T) {
	newline := page("Get Newline Character", data("Newline Character", "text", "own"), end("Newline Character"))
	custom := &model.Definition{Name: catalog.Strings, Object: true, Pages: []*model.Page{
		page("init", end()), newline, page("Ours", end()), page("PadLeft", plain(model.Code), end()),
	}}
	result, _ := run(t, Session{}, process(page("main", data("Seen", "text", ""),
		giving(action("Own", catalog.Strings, "Get Newline Character"), "Newline Character", "Seen"),
		giving(action("Built In", catalog.Strings, "PadLeft", input("Input String", "[Seen]")), "Padded String", "Seen"),
		end("Seen"),
	)), custom)
	if got := result.Outputs.text("Seen"); got != "  own" || len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "customised") {
		t.Errorf("got %q, %v, %q", got, result.Failure, result.Warnings)
	}
}

func TestAutoStubAndTheHook(t *testing.T) {
	stages := func() []*model.Stage {
		return []*model.Stage{
			data("Read", "text", "old"), data("Coded", "number", "7"),
			{Type: model.Read, Name: "Look", Steps: []model.Step{{Element: "e", Item: "Read"}}},
			giving(plain(model.Code), "Out", "Coded"),
			giving(action("Unknown", catalog.Excel, "Run Macro"), "Success", ""),
			{Type: model.WaitStart, Name: "Shown?", Group: "g", Timeout: "60", Choices: []model.Choice{{Name: "Yes", OnTrue: "Report"}}},
			{Type: model.WaitEnd, Group: "g"},
			calculate("Late", "Seen", `"late "`),
			calculate("Report", "Seen", `[Seen] & "<" & [Read] & GetClipboard() & "> " & [Coded] & " " & LocalTime()`),
		}
	}
	got, result := seen(t, Session{AutoStub: true, Clock: nineInBerlin()}, stages()...)
	const stubbed = "[Process::Main Page::Look Process::Main Page::Code MS Excel VBO::Run Macro Process::Main Page::Shown? GetClipboard()]"
	if got != "<> 0 09:00:00" || fmt.Sprint(result.AutoStubbed) != stubbed {
		t.Errorf("got %q, with %v", got, result.AutoStubbed)
	}
	hook := func(Call) *Answer {
		return &Answer{Choice: TimedOut, Outputs: Values{"Read": expr.TextOf("a"), "Out": expr.IntOf(2), FunctionResult: expr.TextOf("b")}}
	}
	if got, result := seen(t, Session{Hook: hook, Clock: nineInBerlin()}, stages()...); got != "late <ab> 2 09:01:00" || result.AutoStubbed != nil {
		t.Errorf("got %q, with %v", got, result.AutoStubbed)
	}
}

func TestAClippedResultShowsNoPartOfASecret(t *testing.T) {
	const secret = "correct-horse-battery-staple"
	e := &engine{Session: Session{Mask: strings.NewReplacer(secret, "*").Replace}}
	for padding := range len(secret) {
		if got := e.loggable(strings.Repeat(" ", padding) + strings.Repeat(secret, 500)); strings.Contains(got, "c") || len(got) > maxLogged+len("…") {
			t.Fatalf("got %q", got)
		}
	}
}

func TestEndlessRecursionIsNamed(t *testing.T) {
	result, _ := run(t, Session{}, process(
		page("main", callPage("Once", "attach"), end()),
		page("attach", callPage("Pause", "pause"), callPage("Again", "attach"), end()),
		page("pause", end()),
	))
	if result.Status != Stopped || !strings.Contains(result.Failure.Detail, "an endless loop on page 'attach'") {
		t.Errorf("got %s: %s", result.Status, result.Failure.Detail)
	}
}

func TestAnUnknownCollectionsActionIsStubbed(t *testing.T) {
	_, result := seen(t, Session{AutoStub: true}, action("Other", catalog.Collections, "Shuffle"))
	if result.Status != Completed || len(result.AutoStubbed) != 1 {
		t.Errorf("got %s, with %q", result.Status, result.AutoStubbed)
	}
}
