package compare

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/a360/internal/bottest"
)

const (
	top     = "@t TaskBot/runTask calls=Main\npackage TaskBot 1"
	main    = "@a TaskBot/runTask calls=Lib/Post | amount=1\n@b TaskBot/runTask calls=Lib/Mail\npackage TaskBot 1"
	post    = "@p Delay/delay delayTime=$amount$\nvar amount input\npackage Delay 1"
	renamed = "@c Comment/Comment comment=new\n@p Delay/delay delayTime=$total$\nvar total input\npackage Delay 1\npackage Comment 1"
	mail    = "@m Comment/Comment comment=mails\npackage Comment 1"
)

func check(t *testing.T, oldPath, newPath string, want ...string) {
	t.Helper()
	result, err := Paths(t.Context(), oldPath, newPath)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, b := range result.Bots {
		got = append(got, fmt.Sprintf("%s %s %d: %s", b.Label, b.Change, b.Count(), strings.Join(b.Callers, ", ")))
	}
	for _, f := range result.Findings {
		got = append(got, f.File.Name+" "+f.Rule.ID)
	}
	if result.Broken > 0 {
		got = append(got, fmt.Sprint(result.Broken, " broken"))
	}
	if diff := cmp.Diff(want, append(got, result.Notes...)); diff != "" {
		t.Errorf("%s\n%s", result.Verdict(), diff)
	}
}

func TestFolders(t *testing.T) {
	old := bottest.GitFolder(t, "Top", top, "Main", main, "Lib/Post", post, "Lib/Mail", mail)
	check(t, old, old)
	check(t, old, bottest.GitFolder(t, "Top", top, "Main", main, "Lib/Post", renamed, "Lib/Mail", mail),
		"Post changed 5: Main line 1, Top (indirectly)", "Main sub-bot-input")
	check(t, old, bottest.GitFolder(t, "Top", top, "Main", main, "Lib/Post", post, "Other/Notify", mail),
		"Notify moved 0: Main line 2 (now broken), Top (indirectly)", "1 broken")
	check(t, old, bottest.GitFolder(t, "Main", main, "Lib/Post", post, "Lib/Mail", mail, "New", "@n Comment/Comment\npackage Comment 1"),
		"New added 2: ", "Top removed 0: ")
}

// Git gives an old version as a copy under another name, and a missing one as the null device.
func TestFiles(t *testing.T) {
	loose := func(outline string) string {
		path := filepath.Join(t.TempDir(), "XXX_content.json")
		if err := os.WriteFile(path, bottest.JSON(outline), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	root := bottest.GitFolder(t, "Top", top, "Lib/Post", post, "Lib/Mail", mail)
	edited := bottest.WriteBot(t, root, bottest.Folder+"Main", bottest.JSON("@s Email/emailConnect securedPassword=swordfish\npackage Email 1\n"+main))
	check(t, loose(main), edited, "Main changed 2: Top line 1", "Main plain-text-secret", "Main unprotected-action")
	check(t, loose(post), loose(post))
	check(t, os.DevNull, loose(mail), "XXX_content added 2: ", "callers are unknown for a lone file; compare the folders to see them")
}

func TestADamagedBotIsNotTakenForUnchanged(t *testing.T) {
	now := bottest.GitFolder(t, "Mail", mail)
	bottest.WriteBot(t, now, bottest.Folder+"Post", []byte("<<<<<<< HEAD\n"))
	check(t, bottest.GitFolder(t, "Mail", mail, "Post", post), now, "Post unreadable 0: ", "Post unreadable")
}
