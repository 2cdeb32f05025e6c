package playbook

import (
	"testing"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

func TestAPagerIsNoAnswer(t *testing.T) {
	for _, text := range []string{"Showing 1 to 4 of 4 entries", "1–10 von 57"} {
		effect := page.Effect{Sends: []page.Send{{Status: 200}}, Messages: []page.Message{{Text: text, Kind: page.NoticeMessage, Banner: true}}}
		if answer := answerIn(effect, true, true); answer != "" || (Checks{Silent: true}).doubt(effect, nil) != nil {
			t.Errorf("%q was taken for an answer", text)
		}
	}
}

func TestWordsOfRefusalAndSuccess(t *testing.T) {
	for refusal, success := range map[string]string{
		"It could not be saved":                  "“Error page” was saved with no errors",
		"Der Kunde konnte nicht gelöscht werden": "Gespeichert, keine Fehler",
		"Le client n’a pas été enregistré":       "Client enregistré",
		"No se pudo guardar":                     "Éxito",
		"De klant is niet opgeslagen":            "De klant is opgeslagen",
		"保存できませんでした":                             "保存しました",
		"保存失败":                                   "保存成功",
	} {
		no, yes := page.Message{Text: refusal}, page.Message{Text: success}
		if !soundsLikeRefusal(no) || soundsLikeSuccess(no) {
			t.Errorf("%q is a refusal", refusal)
		}
		if soundsLikeRefusal(yes) || !soundsLikeSuccess(yes) {
			t.Errorf("%q is a success", success)
		}
	}
}
