package tool

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/shared/phrase"
)

// maxImages bounds the image bytes of one result. As base64 they stay under
// the 10 MiB at which the TypeScript client drops the connection.
const maxImages = 6 << 20

// Reply is a result with images or several blocks, or a failure that has more
// to show than an error's text.
type Reply struct {
	Blocks  []Block
	IsError bool
	// Unmasked exempts the reply from [Server.Mask], for a tool whose job is
	// to hand out a secret.
	Unmasked bool
}

// Block is text, or an image when MIMEType is set.
type Block struct {
	Text     string
	Image    []byte
	MIMEType string
}

// Text joins the text blocks.
func (r Reply) Text() string {
	var texts []string
	for _, b := range r.Blocks {
		if b.MIMEType == "" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Encode gives the reply that the adapter makes of a handler's result, so that
// a handler can add an image to it or mark it as an error.
func Encode(result any) (Reply, error) {
	switch r := result.(type) {
	case Reply:
		return r, nil
	case string:
		return Reply{Blocks: []Block{{Text: r}}}, nil
	}
	text, err := encode(result)
	if err != nil {
		return Reply{}, fmt.Errorf("encode result: %w", err)
	}
	return Reply{Blocks: []Block{{Text: string(text)}}}, nil
}

func encode(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// bounded masks the text, then cuts what is over the limits. Masking comes
// first because a secret cut in two would no longer be recognised.
func (r Reply) bounded(mask func(string) string) Reply {
	const notice = 100
	out := Reply{IsError: r.IsError}
	text, images := MaxText, maxImages
	for _, b := range r.Blocks {
		if b.MIMEType != "" && len(b.Image) > images {
			b = Block{Text: "[image left out: the result is too large; ask for a smaller one]"}
		}
		images -= len(b.Image)
		if !r.Unmasked {
			b.Text = mask(b.Text)
		}
		if len(b.Text) > max(text, notice) {
			kept, left := phrase.FirstBytes(b.Text, text-notice)
			b.Text = fmt.Sprintf("%s\n[cut: %d more bytes; narrow the request]", kept, left)
		}
		text -= len(b.Text)
		out.Blocks = append(out.Blocks, b)
	}
	return out
}
