package phrase

import "testing"

func TestPhrases(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Plural(0, "bot"), "0 bots"},
		{Plural(1, "bot"), "1 bot"},
		{Clip("日本語", 3), "日本語"},
		{Clip("日本語", 2), "日本…"},
		{Clip("a", 0), "…"},
		{ClipCounted("日本語の", 2), "日本… (2 more characters)"},
		{ClipCounted("日本", 2), "日本"},
		{ClipBytes("日本語", 7), "日本…"},
		{ClipBytes("日本語", 9), "日本語"},
		{Line("a\r\nb\tc\x00defg", 8), "a b c d…"},
		{Compact("日本語\n\tのテキスト", 6), "日本語 の…"},
		{Compact(" a \n b ", 3), "a b"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
