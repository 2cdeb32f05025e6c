package playbook

import (
	"regexp"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// anyOf matches whole words, which \b cannot do where they have accents, and anywhere
// the phrases of scripts that put no space between words.
func anyOf(unspaced string, words ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^\pL\d])(?:` + strings.Join(words, "|") + `)(?:$|[^\pL\d])|` + unspaced)
}

// These word lists only ever add to what a page's markup and its answers say. They have
// English, German, French, Spanish and Portuguese, Italian, Dutch, Polish and Russian,
// a line or two each, and Japanese, Chinese and Korean.
var (
	refusalWords = anyOf(`エラー|失敗|できません|されませんでした|既に|すでに|必須|不正|正しくありません|重複|失败|错误|錯誤|无法|無法|不能|已存在|重复|必填|실패|오류|수 없|이미 `,
		`errors?|invalid|failed|already (exists?|taken|in use|registered)|duplicate|is required|must|cannot|can[’']t|could not|couldn[’']t|unable to|went wrong`,
		`not (allowed|permitted|valid|found|saved|accepted|possible|available|deleted|updated|created|sent)|too (long|short|large|high|low|many)|exceeds?|refused`,
		`fehler|fehlgeschlagen|ungültig\pL*|bereits|schon (vergeben|vorhanden)|pflichtfeld|(kann|konnte|darf)\pL* .*nicht|nicht (gespeichert|gelöscht|erlaubt|möglich|zulässig|gefunden)`,
		`erreurs?|invalide|obligatoire|échec|échoué|impossible de|existe déjà|déjà (utilisée?|prise?)|n[’']a pas (pu|été)|ne peut pas|non (valide|enregistrée?|autorisée?)`,
		`inv[aá]lid[oa]|obligatori[oa]|ya (existe|está en uso)|no se (pudo|puede|ha podido)|no (es )?válid[oa]|erro|falhou|já existe|não foi possível|obrigatóri[oa]`,
		`errore|impossibil[ei]|esiste già|già (esistente|in uso)|non (valid[oa]|riuscit[oa])|obbligatori[oa]`,
		`ongeldige?|fout|mislukt|bestaat al|al in gebruik|verplicht|(kan|kon|mag) .*niet|niet (opgeslagen|verwijderd|toegestaan|mogelijk|gevonden)`,
		`błąd|nieprawidłow\pL+|już istnieje|nie (można|udało)|ошибка|не удалось|невозможно|уже существует`)
	// doubtWords say no only where a success was expected: "rejected" may be one.
	doubtWords = anyOf(`拒否|無効|入力してください|拒绝|无效|请输入`,
		`rejected|denied|declined|bad|wrong|incorrect|missing|unknown|no such|sorry|please (enter|correct|choose|select|fill|try)`,
		`abgelehnt|verweigert|leider|falsch\pL*|fehlt|erforderlich|refusée?|veuillez|requise?|rechazad[oa]|denegad[oa]|incorrect[oa]|rifiutat[oa]|geweigerd|helaas|onjuist`)
	noErrors     = anyOf(`(?:エラー|失敗|失败|错误)[:： ]*(?:0|なし)`, `(0|no|without|keine|ohne|aucune|sans|sin|geen|zonder) (errors?|failed|fehler|erreurs?|fout)`)
	successWords = anyOf(`(?:保存|登録|更新|削除|追加|作成|送信|変更)(?:しました|されました)|完了|成功|已(?:保存|删除|添加|更新|提交|创建)|완료|되었습니다`,
		`success\w*|saved|sent|submitted|created|added|updated|changed|deleted|removed|paid|released|approved|closed|done|completed?|thanks?`,
		`erfolgreich|gespeichert|gelöscht|angelegt|erstellt|hinzugefügt|aktualisiert|geändert|gesendet|eingefügt|danke?`,
		`(enregistr|supprim|ajout|cré|modifi|envoy)ée?s?|mise? à jour|succès|merci`,
		`(guardad|cread|eliminad|actualizad|añadid|enviad)[oa]s?|éxito|correctamente|gracias|sucesso|salv[oa]`,
		`(salvat|creat|eliminat|aggiornat)[oa]|grazie`,
		`opgeslagen|toegevoegd|verwijderd|bijgewerkt|aangemaakt|verzonden|gelukt|bedankt`,
		`zapisano|dodano|usunięto|успешно|сохранен\pL*`)
	negation = anyOf(`ません|未能`, `not|nicht|non|pas|niet|não|no se|nie|не`)
	// pagerLine, as in "Showing 1 to 10 of 57", changes with its table and answers nothing.
	pagerLine     = regexp.MustCompile(`\d+(?: ?[-–] ?| \pL{1,4} )\d+ \pL{1,4} \d+`)
	progressWords = regexp.MustCompile(`(?i)(…|\.\.\.)$|^(please wait|loading|saving|sending|processing|bitte warten|veuillez patienter)\b|(?:処理|保存|送信|加载)中$`)
)

// soundsLikeRefusal passes over what a message quotes, which is somebody's data.
func soundsLikeRefusal(m page.Message) bool {
	return refusalWords.MatchString(noErrors.ReplaceAllString(withoutQuotations(m.Text), " "))
}

func soundsLikeSuccess(m page.Message) bool {
	return successWords.MatchString(m.Text) && !negation.MatchString(withoutQuotations(m.Text))
}

func withoutQuotations(text string) string {
	if rest := quotation.ReplaceAllString(text, " "); strings.TrimSpace(rest) != "" {
		return rest
	}
	return text
}
