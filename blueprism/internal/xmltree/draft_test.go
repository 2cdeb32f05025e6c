package xmltree_test

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

func parse(t testing.TB, source string) *xmltree.Tree {
	t.Helper()
	tree, err := xmltree.Parse(t.Context(), []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestDraftChangesOnlyWhatItIsTold(t *testing.T) {
	type node = *xmltree.Node
	built := func() node { return xmltree.Element("n", "k", `"`).Add(xmltree.Leaf("t", "a\nb")) }
	for _, c := range []struct {
		name, source, want string
		edit               func(d *xmltree.Draft, root, a node)
	}{
		{"an attribute keeps its quotes", `<r><!-- v="1" --><a  u = "v='2'" v='"x">y' /></r>`, `<r><!-- v="1" --><a  u = "v='2'" v='"it&apos;s">&lt;&#xA;' /></r>`,
			func(d *xmltree.Draft, _, a node) { d.SetAttr(a, "v", "\"it's\"><\n") }},
		{"an attribute keeps its references", `<r><a v="&#39;&#x1F;"/></r>`, `<r><a v="x&#39;&#x1F;"/></r>`,
			func(d *xmltree.Draft, _, a node) { d.SetAttr(a, "v", "x'\x1f") }},
		{"attributes come and go", `<r><a u="/" v="1" /></r>`, `<r><a v="1" w="/" x="" /></r>`,
			func(d *xmltree.Draft, _, a node) {
				d.SetAttr(a, "w", "/")
				d.SetAttr(a, "x", "")
				d.RemoveAttr(a, "u")
			}},
		{"text opens an element", "<r>\n<p:a /></r>", "<r>\n<p:a>1\n&lt;</p:a></r>",
			func(d *xmltree.Draft, _, a node) { d.SetText(a, "1\r\n<") }},
		{"no text closes it", "<r><a><![CDATA[</a>]]></a></r>", "<r><a /></r>",
			func(d *xmltree.Draft, _, a node) { d.SetText(a, "") }},
		{"a child goes inside an empty element", "<r><a /></r>", "<r><a><n k=\"&quot;\"><t>a\r\nb</t></n></a></r>",
			func(d *xmltree.Draft, _, a node) { d.Insert(a, nil, built()) }},
		{"a child is indented as its neighbour", "<r>\n\t<a>\n\t\t<b/>\n\t</a>\n</r>", "<r>\n\t<a>\n\t\t<b/>\n\t</a>\n\t<n k=\"&quot;\">\n\t\t<t>a\nb</t>\n\t</n>\n</r>",
			func(d *xmltree.Draft, root, a node) { d.Insert(root, a, built()) }},
		{"a comment outlives the next element", "<r>\n <!-- c -->\n <a/>\n <b/>\n</r>", "<r>\n <!-- c -->\n <b/>\n</r>",
			func(d *xmltree.Draft, root, a node) { d.Remove(root, a) }},
	} {
		tree := parse(t, c.source)
		draft := tree.Draft()
		c.edit(draft, tree.Root, tree.Root.Children[0])
		if got := string(draft.Tree().Bytes()); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
		if got := string(tree.Bytes()); got != c.source {
			t.Errorf("%s: the original became %q", c.name, got)
		}
	}
}

func TestUTF16IsWrittenBackAsUTF16(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encoder := unicode.UTF16(order, unicode.UseBOM).NewEncoder()
		source, _ := encoder.String(`<a v="é" w="😀"/>`)
		want, _ := encoder.String(`<a v="ü" w="😀"/>`)
		tree := parse(t, source)
		draft := tree.Draft()
		draft.SetAttr(tree.Root, "v", "ü")
		if got := string(draft.Tree().Bytes()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// FuzzDraft sets a value on the root of any file, and reads it back.
func FuzzDraft(f *testing.F) {
	f.Add(`<a v='1>2'>x &amp; y > z</a>`, `]]> "'&`)
	f.Add("<a\n/>", "a\tb\n\x1f")
	f.Fuzz(func(t *testing.T, source, value string) {
		tree, err := xmltree.Parse(t.Context(), []byte(source))
		unspellable := strings.ContainsFunc(value, func(r rune) bool { return r == '\r' || r >= 0xFDD0 && r <= 0xFFFF })
		if err != nil || unspellable || len(tree.Root.Children) > 0 || !bytes.Equal(tree.Bytes(), []byte(source)) {
			return
		}
		draft := tree.Draft()
		draft.SetAttr(tree.Root, "v", value)
		draft.SetText(tree.Root, value)
		again := parse(t, string(draft.Tree().Bytes())).Root
		if again.Attr("v") != value || again.Text != value {
			t.Errorf("read back %q and %q", again.Attr("v"), again.Text)
		}
	})
}
