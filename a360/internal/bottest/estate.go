package bottest

import (
	"archive/zip"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// Secret looks like a password anywhere. PlainSecret is given away only by its place.
const (
	Secret      = "Tr0ub4dor"
	PlainSecret = "swordfish"
)

// WithSecrets returns outlines that hold a secret, each in another way.
func WithSecrets() []string {
	return []string{
		"Database/connect connectionURL=Server=db;User=sa;Pwd=swordfish",
		"Database/connect connectionURL=Server=$host$;Pwd=swordfish;",
		"Database/sqlQuery query=ALTER USER app IDENTIFIED BY swordfish",
		"Email/emailConnect securedPassword=swordfish\nComment/Comment comment=log in with swordfish",
		"Email/emailConnect securedPassword=swordfish$year$",
		"Keystrokes/Keystrokes stringToType=Tr0ub4dor[ENTER]",
		"Recorder/capture textboxAction=SETTEXT | value=Tr0ub4dor",
		"String/assign sourceString=Tr0ub4dor -> greeting",
		"String/assign sourceString=swordfish -> sPass",
		"Dictionary/put key=apiKey | stringVal=swordfish",
		"Python/open script=login('Tr0ub4dor')",
		"Rest/restGet uri=https://bob:swordfish@example.com/a?key=swordfish",
		"Rest/restGet uri=https://example.com/a?page=1&sig=swordfish",
		"Rest/restPost uri=https://hooks.example.com/T01/swordfish0123456789abcd",
		`Rest/restPost body={"user":"bob","password":"swordfish"}`,
		"Soap/call body=<a:Password>swordfish</a:Password>",
		"Application/runApp parameters=-user bob -password swordfish",
		"TaskBot/runTask calls=Login | word=Tr0ub4dor | password=swordfish",
		"MessageBox/messageBox content=The password is swordfish",
		"If/if when=String.stringVariable | variable=$password$ | operator=EQ | value=swordfish",
		"If/if when=String.stringVariable | variable=$config{password}$ | operator=EQ | value=swordfish",
		`String/assign sourceString=$text.String:replace("Tr0ub4dor")$`,
		"Comment/Comment comment=admin / Tr0ub4dor",
		"#Comment/Comment comment=pwd: swordfish",
		"Delay/delay\nvar dbPassword = swordfish",
	}
}

// GitFolder writes bots, from paths under [Folder] and outlines in turn, as the
// Control Room's Git integration does. It returns the folder.
func GitFolder(t testing.TB, pathsAndOutlines ...string) string {
	t.Helper()
	root := t.TempDir()
	for i := 0; i < len(pathsAndOutlines); i += 2 {
		WriteBot(t, root, Folder+pathsAndOutlines[i], JSON(pathsAndOutlines[i+1]))
	}
	return root
}

// WriteBot writes one bot into a Git folder, and returns its file.
func WriteBot(t testing.TB, root, repositoryPath string, content []byte) string {
	t.Helper()
	parent, name := path.Split(repositoryPath)
	dir := filepath.Join(root, filepath.FromSlash(parent), "bot_"+name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(dir, "content.json")
	if err := os.WriteFile(file, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// Export writes bots, by their repository paths, as an older export zip. It returns the zip.
func Export(t testing.TB, bots map[string][]byte) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "export.zip"))
	if err != nil {
		t.Fatal(err)
	}
	archive := zip.NewWriter(file)
	for path, content := range bots {
		entry, _ := archive.Create(strings.ReplaceAll(path, "/", `\`))
		_, _ = entry.Write(content) // Close reports a failure
	}
	if err := errors.Join(archive.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

// CorpusBots returns the real bots by their paths in a repository.
func CorpusBots(t testing.TB) map[string][]byte {
	t.Helper()
	bots := map[string][]byte{}
	for _, row := range strings.Split(strings.TrimSpace(string(Corpus(t, "SOURCES.tsv"))), "\n")[1:] {
		cells := strings.Split(strings.TrimSpace(row), "\t")
		place := strings.Replace(strings.TrimSuffix(cells[3], "/content.json"), "/bot_", "/", 1)
		if !strings.HasPrefix(place, Folder) {
			place = Folder + strings.TrimSuffix(cells[0], ".json")
		}
		bots[place] = Corpus(t, cells[0])
	}
	return bots
}
