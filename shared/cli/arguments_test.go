package cli

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/tool"
)

func toolOfEveryType() tool.Tool {
	type args struct {
		Text  string            `json:"text,omitempty"`
		Limit int               `json:"limit,omitempty"`
		All   bool              `json:"all,omitempty"`
		Paths []string          `json:"paths,omitempty"`
		IDs   []json.RawMessage `json:"ids,omitempty" type:"string,integer"`
		Vars  json.RawMessage   `json:"vars,omitempty" type:"object"`
	}
	return tool.Read("t", "", func(context.Context, args) (string, error) { return "", nil })
}

func TestArgumentsNeedNoJSON(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"utf16.json": "\xff\xfe{\x00\"\x00t\x00e\x00x\x00t\x00\"\x00:\x00\"\x00\xfc\x00\"\x00}\x00", "note.txt": "a\nb", "ansi.txt": "\xfc"} {
		if err := os.WriteFile(filepath.Join(".", name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for words, want := range map[string]string{
		`text=007 limit=3 all=True`:        `{"all":true,"limit":3,"text":"007"}`,
		`text=a=b`:                         `{"text":"a=b"}`,
		`limit=many`:                       `{"limit":"many"}`,
		`paths=C:\a,b paths=c ids=1,2`:     `{"ids":["1","2"],"paths":["C:\\a,b","c"]}`,
		`paths=["a"]`:                      `{"paths":["a"]}`,
		`vars.no=007 vars.Größe:=2`:        `{"vars":{"Größe":2,"no":"007"}}`,
		`@utf16.json limit=1`:              `{"limit":1,"text":"ü"}`,
		`text=@note.txt`:                   `{"text":"a\nb"}`,
		`text=@@ann`:                       `{"text":"@ann"}`,
		`text=@ann`:                        "write @@",
		`text=@ansi.txt`:                   "save it as UTF-8",
		`text=a text=b`:                    "given twice",
		`limit:=x`:                         "not JSON",
		`{"text":"C:\\new"} vars:={"a":1}`: `{"text":"C:\\new","vars":{"a":1}}`,
	} {
		members, err := readArguments(toolOfEveryType(), strings.Fields(words), nil)
		got, _ := json.Marshal(members)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("%s: got %s, want %s", words, got, want)
		}
	}
}

func FuzzCallArguments(f *testing.F) {
	f.Add("paths=a", "vars.b:=1")
	f.Add("vars=null", "vars.b=1")
	f.Add(`{"paths":1}`, "paths=[")
	f.Fuzz(func(t *testing.T, first, second string) {
		if strings.Contains(first+second, "@") {
			return // it would name a file
		}
		members, err := readArguments(toolOfEveryType(), []string{first, second}, strings.NewReader("{}"))
		if _, encodeErr := json.Marshal(members); err == nil && encodeErr != nil {
			t.Errorf("%q %q gave no JSON: %v", first, second, encodeErr)
		}
	})
}
