package investigate

import (
	"regexp"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/phrase"
)

// MaskOutputs returns a run's outputs that have a value, with secrets masked:
// all of one whose name or type marks it as a secret, and that text wherever else it stands.
func MaskOutputs(outputs []controlroom.Output) (shown []controlroom.Output) {
	isSecret := func(o controlroom.Output) bool { return o.Type == "CREDENTIAL" || mask.MentionsSecret(o.Name) }
	known := mask.New(redact.Mask)
	for _, o := range outputs {
		if isSecret(o) && o.Type != "BOOLEAN" {
			known.Add(o.Text)
		}
	}
	for _, o := range outputs {
		switch {
		case o.Text == "":
			continue
		case isSecret(o) && o.Type != "BOOLEAN":
			o.Text = redact.Mask
		default:
			o.Text = redact.Message(known.Mask(o.Text))
		}
		shown = append(shown, o)
	}
	return shown
}

var (
	// errorName is an output that exists to hold an error, and aboutError one that only says where errors go.
	errorName  = regexp.MustCompile(`(?i:error|exception|fail(?:ed|ure)|fehler|erreur|エラー|오류|错误|ошибк)|(?:\b|_|[a-z])Err(?:\b|[A-Z_o])|(?i:\berr(?:\b|_|msg))`)
	aboutError = regexp.MustCompile(`(?i)path|file|folder|dir\b|mail|recipient|limit|max|threshold|retr|screenshot|handl|ignore|continue|no_?error|free|log$`)
	goodName   = regexp.MustCompile(`(?i)success|succeeded|(?:\b|_|is|b)ok$`)
	noError    = regexp.MustCompile(`(?i)^(?:0(?:\.0+)?|false|no|none|null|nil|n/?a|ok|-+|\[\]|\{\}|success\w*|completed?|(?:no|0|without) (?:errors?|exceptions?|failures?)\b.*|` +
		`(?:kein\w*|aucune?|pas d'|sans|sin|ning[uú]n\w*|nenhuma?|sem|nessuno?|geen|ingen|brak|нет)(?: ?(?:fehler|err|fout|fejl|błęd|ошиб)\S*)?|n[aã]o|nein|non|(?:エラー)?(?:なし|無し)|正常\S*|없음|[无無])\.?$`)
	// errorText is a value that reports an error under any name.
	errorText = regexp.MustCompile(`(?i)^\W{0,2}(?:(?:system |business |fatal )?(?:error|exception)|erro|errore|fail(?:ed|ure)?|fehler|erreur|échec|unsuccessful|unable to|could not|falh(?:a|ou)|fall(?:o|ido|ito)|fehlgeschlagen|(?:ko|nok|ng)$)(?:\b|_)|` +
		`^(?:エラー|오류|错误|錯誤|ошибка|失敗|실패)|\b[\w.]+exception\b|\bproblem at line\b|\b(?:an error occurred|completed with errors)|"status"\s*:\s*"(?:error|fail)|"success"\s*:\s*"?false|^[^\d]{1,40} failed\b`)
	// aboutErrors is a text that names a document of errors, as in "Exception report sent".
	aboutErrors = regexp.MustCompile(`(?i)^(?:error|exception|failure)s? (?:report|log|list|summary)\b`)
	// someCount is a tally of errors, as in "3 failed" or "Errors: 4".
	someCount = regexp.MustCompile(`(?i)(?:^|[,;(]\s*|\b(?:with|and) )[1-9]\d* (?:\w+ )?(?:failed|errors?|failures?)\b|\b(?:errors|failed|failures)\s*[:=]\s*[1-9]`)
	// zeroCount is a tally of no errors, as in "Failed: 0".
	zeroCount = regexp.MustCompile(`(?i)(?:errors?|fail\w*|exceptions?)(?: \w+)?\s*[:=]?\s*(?:0|none|false)(?:\W|$)|\berror.free\b|\b(?:no|none|nothing)(?: \w+)? failed`)
)

// ErrorOutput returns the first of a run's outputs that reports an error, masked.
func ErrorOutput(outputs []controlroom.Output) (controlroom.Output, bool) {
	for _, o := range MaskOutputs(outputs) {
		text := strings.TrimSpace(phrase.ClipBytes(o.Text, 1000))
		holdsErrors := errorName.MatchString(o.Name) && !aboutError.MatchString(o.Name)
		saysError := errorText.MatchString(text) && !zeroCount.MatchString(text) && !aboutErrors.MatchString(text) || someCount.MatchString(text)
		switch {
		case text == "" || text == redact.Mask:
		case holdsErrors && !noError.MatchString(text),
			goodName.MatchString(o.Name) && strings.EqualFold(text, "false"),
			saysError && !aboutError.MatchString(o.Name):
			return o, true
		}
	}
	return controlroom.Output{}, false
}
