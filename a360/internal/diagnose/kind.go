package diagnose

import (
	"regexp"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

// Kind is the sort of failure.
type Kind string

const (
	FileMissing Kind = "file_missing"
	FileLocked  Kind = "file_locked"
	UIObject    Kind = "ui_object"
	Credential  Kind = "credential"
	Device      Kind = "device"
	Package     Kind = "package"
	TypeOrKey   Kind = "type_or_key"
	Timeout     Kind = "timeout"
	Stopped     Kind = "stopped"
	Unknown     Kind = "unknown"
)

// symptom is a kind of failure, the words that show it and its repair. In fix,
// {line} stands for the failing line.
type symptom struct {
	kind  Kind
	words *regexp.Regexp
	fix   string
}

const (
	absent  = `(?:not (?:be |been )?(?:found|exist|available|present|located)|n't (?:be )?(?:found|exist)|no longer exists|missing)`
	seeking = `(?:(?:unable|failed|not able) to|can ?not|could not|can't|couldn't) (?:find|locate|identify|detect|open|access)`

	credentialFix = "Check that the credential exists with a current value, and that the run-as user is a consumer of its locker."
	missingFix    = "Check that the path exists on the device for the run-as user; mapped drives are often absent in unattended runs. Before {line}, test it with If File or Folder exists, and create it, wait for it or stop with a clear message."
	stoppedFix    = "Call list_audit_events around the run's end to see who stopped it. If nobody did, check the device for a restart or a lost connection."
	deviceFix     = "Check that the device is on and connected, that its Bot Agent runs, and that the run-as user's device login is current; then run the bot again."
	packageFix    = "On the bot's Packages page, add the package or choose a version that is enabled in the Control Room. A package used only inside an expression must be listed too."
)

// symptoms is in order: the first to match decides, so a kind's weaker words come late.
var symptoms = []symptom{
	{Package, regexp.MustCompile(`could not find the \w+ .* in (?:the )?package|package.{0,60}(?:` + absent + `|disabled|incompatible)|(?:find|download|load|resolve) (?:the )?package|missing package|compil`), packageFix},
	{Device, regexp.MustCompile(`auto.?log(?:in|on)|bot agent|bot launcher|\brdp\b|(?:device|runner).{0,40}(?:disconnected|not connected|offline|unreachable|unavailable|not available|locked|credential)|` +
		`(?:user|windows|desktop) session|(?:connection|log ?in|log ?on|unlock|connect) (?:to |with )?(?:the )?device`), deviceFix},
	{Credential, regexp.MustCompile(`credential|locker|\bvault\b|anmeldedaten|credencial|資格情報|자격 증명`), credentialFix},
	{FileLocked, regexp.MustCompile(`edit mode|(?:used|in use|opened|locked) by another|access (?:is |to .{0,40})?denied|permission denied|sharing violation|read-only|(?:file|workbook).{0,40}(?:locked|in use|already open)|` +
		`anderen prozess|zugriff.{0,20}verweigert|bearbeitungsmodus|otro proceso|別のプロセス|編集モード|アクセスが拒否|다른 프로세스|편집 모드`),
		"Close whatever holds the file on the device, often an Excel left by an earlier run, and check the run-as user's rights to it. Close it in a Finally, and retry {line} after a short wait."},
	{Unknown, regexp.MustCompile(`session.{0,60}(?:` + absent + `|closed|not (?:open|active))|no (?:active |open )?session|find (?:the )?session`),
		"Open the session under the same name on every path that reaches {line}, and close it only after its last use."},
	{FileMissing, regexp.MustCompile(`\b(?:file|folder|directory|workbook) (?:# )?(?:is |was |does ?|could ?)?` + absent + `|\bpath (?:\S+ )?is (?:invalid|not valid)|invalid (?:file |folder )?path`), missingFix},
	{TypeOrKey, regexp.MustCompile(`\b(?:key|column|index|field)\b.{0,60}(?:` + absent + `|out of)|` + seeking + ` (?:the )?(?:key|column)|cannot assign|expected .*(?:given|received|but)|(?:convert|cast|parse)\b|` +
		`out of (?:bounds|range)|not a (?:valid )?(?:number|date)|type mismatch|numberformat|null ?pointer|for input string`),
		"Log the values that {line} reads. Test for the key, index or format with an If first, or convert the value to the type that the action takes."},
	{UIObject, regexp.MustCompile(`search criteria|` + seeking + ` (?:the |an? |any )?(?:\S+ ){0,2}(?:object|window|control|element|image|button|textbox|link|tab)\b|` +
		`\b(?:object|window|control|element|image|button)\b.{0,60}` + absent + `|オブジェクトが見つ|ウィンドウが見つ|개체를 찾을|창을 찾을|(?:objekt|fenster).{0,60}nicht gefunden`),
		"Wait for the window or object before {line}, with Wait for condition. If it still fails, the page has changed: capture the object again, with stable properties and a wildcard in the window's title."},
	{Credential, regexp.MustCompile(`password|authentication fail|(?:login|logon) (?:failed|denied|failure)|unauthori[sz]ed`), credentialFix},
	{FileMissing, regexp.MustCompile(`(?:file|folder|path|directory|workbook|spreadsheet).{0,60}` + absent + `|` + seeking + ` (?:the |a )?(?:\S+ )?(?:file|folder|path|directory|workbook)|no such file|filenotfound|nosuchfile|` +
		`(?:datei|pfad|ordner).{0,60}nicht (?:gefunden|vorhanden)|(?:ファイル|パス|フォルダ).{0,20}(?:見つか|存在し)|(?:파일|경로|폴더).{0,20}(?:찾을 수 없|존재하지)|` +
		`(?:fichier|chemin).{0,60}introuvable|no se (?:encuentra|encontró|ha encontrado).{0,20}(?:archivo|ruta)|(?:arquivo|caminho).{0,40}não (?:foi )?encontrado|找不到.{0,6}(?:文件|路径|檔案)`), missingFix},
	{Timeout, regexp.MustCompile(`time[ds]? ?-?out|time limit|zeitüberschreitung|タイムアウト|시간 초과`),
		"Find what {line} waits for and why it was slow. Raise its time limit, or retry it a bounded number of times."},
	{Stopped, regexp.MustCompile(`(?:stopped|aborted|cancell?ed) by`), stoppedFix},
	{Unknown, regexp.MustCompile(`header row`), `Make {line} write below the header row, or open the workbook with "Sheet contains a header" off.`},
}

// classify reads the status first, then the reason without the names and paths in it.
func classify(run controlroom.Execution, m message) (kind Kind, fix string) {
	switch run.Status {
	case controlroom.TimedOut:
		return Timeout, "The run passed its time limit at {line}. Look there for a dialog, an unbounded wait or a loop that does not end; raise the bot's timeout only if the work has grown."
	case controlroom.Aborted:
		return Stopped, stoppedFix
	case controlroom.Unknown:
		return Device, "The device lost its connection, and the bot may still be running: look at the device before you run it again."
	}
	words := strings.ReplaceAll(generalize(run, m.reason), "control room", "#") // not a UI control
	for _, s := range symptoms {
		if s.words.MatchString(words) {
			return s.kind, s.fix
		}
	}
	switch {
	case m.uncompiled:
		return Package, packageFix
	case run.Status == controlroom.DeployFailed:
		return Unknown, deviceFix
	}
	return Unknown, "Log the values that {line} reads, and call correlate_failure to see what changed before the run."
}

// particular matches what differs between two runs that fail alike. The first
// group is kept: an error's number tells one cause from another.
var particular = regexp.MustCompile(`(\bora-\d+|\b(?:http|status|status code|error code):? \d{3}\b)|` +
	`\B'[^\n]*?'\B|"[^"\n]*"|“[^”]*”|„[^“]*“|「[^」]*」|` +
	`\w+://\S+|(?:\b[a-z]:[\\/]|\\\\)(?:[^\\/\n:*?"<>|]*[\\/])*(?:[^\\/\n:*?"<>|,]*?\.\w{1,5}\b|\S*)|\B/\S+/\S*|` +
	`[\w.-]+\\\S+|[\pL\d_./-]+\.(?:xls[xmb]?|csv|txt|pdf|docx?|xml|json|zip|log|png|jpe?g|msg|eml|tmp)\b|` +
	`[\w.+-]*@[\w.-]+|[\w.:/-]*\d(?:[\w.,:/-]*\w)?|(?:[\w.-]*[_-]|\b)[a-f]{6,}\b`)

// spacedName matches a path's part that goes on in capitalised words, as in \Acme Corp.
var spacedName = regexp.MustCompile(`([\\/][^\s\\/]*[\pL\d])(?: [\p{Lu}\d][\pL\d_-]*)+`)

// generalize lowers a reason and takes out paths, quoted values, ids and hashes.
func generalize(run controlroom.Execution, reason string) string {
	reason = strings.ToLower(spacedName.ReplaceAllString(reason[:min(len(reason), 1000)], "$1"))
	words := strings.Fields(particular.ReplaceAllString(reason, "${1}#"))
	for i, word := range words {
		if bare := strings.Trim(word, ".,:;()[]"); bare != "" && (strings.EqualFold(bare, run.DeviceName) || strings.EqualFold(bare, run.UserName)) {
			words[i] = strings.Replace(word, bare, "#", 1)
		}
	}
	return strings.Join(words, " ")
}
