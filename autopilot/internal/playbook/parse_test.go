package playbook

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func checkSteps(steps string) ([]string, error) {
	raws, err := SplitSteps(json.RawMessage(steps))
	if err != nil {
		return nil, err
	}
	book := Playbook{StartURL: "https://shop.example/", Steps: raws}
	return book.Check(func(text string) bool { return strings.Contains(text, "hunter2") })
}

func TestBadStepsAreRefusedByPosition(t *testing.T) {
	deep := strings.Repeat(`[{"action":"when_variant","name":"a","steps":`, 12) + "[]" + strings.Repeat("}]", 12)
	for steps, want := range map[string]string{
		`[]`:                                    "steps is empty",
		`"[{"`:                                  "not valid JSON",
		`{"action":"wait"}`:                     "must be an array",
		`[{"action":"wait"}, 7]`:                "step 1 (): must be an object",
		`[{"action":"wait"}, {}]`:               "step 1 (): unknown action",
		`[{"action":"clik"}]`:                   "step 0 (clik): unknown action; use one of assert_js, attach_file",
		`[{"action":"click","x":1}]`:            "it needs a target",
		`[{"action":"click","x":"left","y":1}]`: "x must be a number",
		`[{"action":"wait","seconds":-1}]`:      "seconds must be a number",
		`[{"action":"wait","seconds":[]}]`:      "seconds must be a number",
		`[{"action":"click","target":"e12"}]`:   "e12 is a ref",
		`[{"action":"drag","target":"a","to":{"target":"ref=e1"}}]`:                              "is a ref",
		`[{"action":"fill","target":"a"}]`:                                                       "it needs text",
		`[{"action":"fill","target":"a","text":5}]`:                                              "text must be a string, not a JSON number",
		`[{"action":"type","text":"hunter2"}]`:                                                   "holds a secret",
		`[{"action":"wait","note":"hunter2"}]`:                                                   "holds a secret",
		`[{"action":"navigate","url":"file:///etc/hosts"}]`:                                      "step 0 (navigate)",
		`[{"action":"handle_dialog"}]`:                                                           "it needs accept",
		`[{"action":"fill_login","password_mode":"fast"}]`:                                       "password_mode",
		`[{"action":"detect_variant","variants":[{"name":"a"}]}]`:                                "each with a name and a selector",
		`[{"action":"wait"},{"action":"when_variant","name":"a","steps":[{"action":"run_js"}]}]`: "step 1.0 (run_js): it needs script",
		"[" + strings.Repeat(`{"action":"wait"},`, maxSteps) + `{"action":"wait"}]`:              "at most 1000 steps",
		deep: "at most 10 deep",
	} {
		_, err := checkSteps(steps)
		wantError(t, err, want)
	}
}

func TestGoodStepsAreAccepted(t *testing.T) {
	warnings, err := checkSteps(`"[{\"action\":\"click\",\"x\":\"{{x}}\",\"y\":2.5},{\"action\":\"fill\",\"selector\":\"a\",\"text\":\"\",\"txet\":1},` +
		`{\"action\":\"navigate\",\"url\":\"{{hunter2}}\"},{\"action\":\"fill_login\",\"vault_item\":null},` +
		`{\"action\":\"assert_js\",\"script\":\"1\",\"expect\":true}]"`)
	if err != nil || len(warnings) != 2 || !strings.Contains(warnings[1], "step 4 expects a falsy") || !strings.Contains(warnings[0], "step 1 has fields that fill ignores: txet") {
		t.Errorf("got %q, %v", warnings, err)
	}
}

func TestFieldsOfOtherActionsAreIgnored(t *testing.T) {
	for raw, want := range map[string]Step{
		`{"action":"extract_text","selector":"#out","name":5}`: {Action: "extract_text"},
		`{"action":"wait","value":3,"steps":"none"}`:           {Action: "wait"},
		`{"action":"run_js","script":"1","target":"e1"}`:       {Action: "run_js", Script: "1"},
	} {
		got, _, err := decodeStep(json.RawMessage(raw))
		must(t, err)
		if diff := cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
			t.Errorf("%s (-want +got):\n%s", raw, diff)
		}
	}
}

func TestEveryFieldIsReadBySomeAction(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Step]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		reads := func(action string) bool { return slices.Contains(fieldsOf(action), name) }
		if field.IsExported() && !field.Anonymous && name != "-" && !slices.ContainsFunc(actionNames(), reads) {
			t.Errorf("no action reads %s", name)
		}
	}
}

func TestSecretNames(t *testing.T) {
	for name, want := range map[string]bool{"password": true, "DB_PASSWD": true, "secret2": true, "secretAnswer": true, "client_secret": true, "secretary": false, "passenger": false} {
		if got := HoldsSecret(name); got != want {
			t.Errorf("%s is secret: %v", name, got)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add([]byte(oldFile))
	f.Add([]byte(`{"steps":[{"action":"when_variant","name":"{{v}}","steps":[{"action":"click","x":"{{v}}"}]}]}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		book, err := decode(content)
		if err != nil {
			return
		}
		_, _ = book.Check(func(string) bool { return false })
		written, err := book.encode()
		must(t, err)
		again, err := decode(written)
		must(t, err)
		if len(again.Steps) != len(book.Steps) || len(again.otherKeys) != len(book.otherKeys) || again.SuccessCount != book.SuccessCount {
			t.Errorf("writing changed %s to %s", content, written)
		}
	})
}
