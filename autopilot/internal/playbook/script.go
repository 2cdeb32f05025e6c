package playbook

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// scriptLiterals finds the parts of a script that are not code: strings,
// template text, regular expressions and comments. Whatever follows a lexical
// error counts as one, so that a value there is escaped rather than run.
func scriptLiterals(script string) spans {
	input := parse.NewInputString(script)
	lexer := js.NewLexer(input)
	var found spans
	var position expressionPosition
	for {
		start := input.Offset()
		token, _ := lexer.Next()
		if (token == js.DivToken || token == js.DivEqToken) && !position.afterValue {
			token, _ = lexer.RegExp()
		}
		switch token {
		case js.ErrorToken:
			return append(found, span{start, len(script)})
		case js.WhitespaceToken, js.LineTerminatorToken:
			continue
		case js.CommentToken, js.CommentLineTerminatorToken:
			found = append(found, span{start, input.Offset()})
			continue
		case js.StringToken, js.RegExpToken, js.TemplateToken, js.TemplateStartToken, js.TemplateMiddleToken, js.TemplateEndToken:
			found = append(found, span{start, input.Offset()})
		}
		position.pass(token)
	}
}

// expressionPosition tracks what a lexer cannot know: a slash divides after a
// value, and starts a regular expression anywhere else.
type expressionPosition struct {
	afterValue bool
	previous   js.TokenType
	// heads says of each open parenthesis whether it follows if, for or while.
	heads []bool
}

func (p *expressionPosition) pass(token js.TokenType) {
	previous := p.previous
	p.previous = token
	if previous == js.DotToken || previous == js.OptChainToken && token != js.OpenParenToken && token != js.OpenBracketToken {
		// A keyword after a dot is only the name of a property.
		p.previous, p.afterValue = js.IdentifierToken, true
		return
	}
	switch token {
	case js.OpenParenToken:
		p.heads = append(p.heads, previous == js.IfToken || previous == js.ForToken || previous == js.WhileToken)
		p.afterValue = false
	case js.CloseParenToken:
		if last := len(p.heads) - 1; last >= 0 {
			p.afterValue, p.heads = !p.heads[last], p.heads[:last]
		}
	case js.IncrToken, js.DecrToken:
		// They leave a value a value.
	case js.CloseBracketToken, js.StringToken, js.RegExpToken, js.TemplateToken, js.TemplateEndToken,
		js.ThisToken, js.TrueToken, js.FalseToken, js.NullToken, js.PrivateIdentifierToken:
		p.afterValue = true
	default:
		p.afterValue = js.IsNumeric(token) || js.IsIdentifier(token) && token != js.OfToken
	}
}

// escapeScript writes a value so that it means itself in every kind of literal.
func escapeScript(value string) string {
	var out strings.Builder
	for _, r := range value {
		lineBreak := r == '\u2028' || r == '\u2029'
		if r == ' ' || unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && !lineBreak {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}
