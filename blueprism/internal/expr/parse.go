// Package expr parses, checks and evaluates Blue Prism expressions, and holds
// the values that they work on.
package expr

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxDepth bounds the nesting of parentheses, calls and signs.
const MaxDepth = 200

// Error is a fault at one place in an expression.
type Error struct {
	// Position counts characters from 1.
	Position int
	Message  string
}

func (e *Error) Error() string {
	return fmt.Sprintf("at character %d: %s", e.Position, e.Message)
}

type kind uint8

const (
	textLiteral kind = iota
	numberLiteral
	flagLiteral
	reference
	call
	negation
	operation
)

// A node's text is its literal, item name, function name or operator.
type node struct {
	text      string
	offset    int
	arguments int32
	kind      kind
}

// Expr is a parsed expression. It is safe for concurrent use.
type Expr struct {
	source string
	// nodes are in postfix order, so that a chain of any length is checked
	// and evaluated without recursion.
	nodes []node
}

// Parse reads an expression. Its error is an [*Error].
func Parse(source string) (*Expr, error) {
	p := parser{source: source, nodes: make([]node, 0, 1+min(len(source)/12, 15))}
	if err := p.expression(0); err != nil {
		return nil, err
	}
	if p.offset < len(source) {
		return nil, p.unexpected("an operator")
	}
	return &Expr{source: source, nodes: p.nodes}, nil
}

// Quote returns an expression whose value is exactly text. Control characters,
// which XML cannot carry or would normalise, are spelled with Chr.
func Quote(text string) string {
	var parts []string
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool { return r < ' ' })
		if end == 0 {
			parts = append(parts, fmt.Sprintf("Chr(%d)", text[0]))
			text = text[1:]
			continue
		}
		if end < 0 {
			end = len(text)
		}
		parts = append(parts, `"`+strings.ReplaceAll(text[:end], `"`, `""`)+`"`)
		text = text[end:]
	}
	switch len(parts) {
	case 0:
		return `""`
	case 1:
		return parts[0]
	}
	return "(" + strings.Join(parts, " & ") + ")"
}

// Items yields each bracketed name, such as "Orders.Total", in source order.
func (e *Expr) Items() iter.Seq[string] { return e.texts(reference) }

// Functions yields the name of each function called.
func (e *Expr) Functions() iter.Seq[string] { return e.texts(call) }

// Texts yields the value of each text literal.
func (e *Expr) Texts() iter.Seq[string] { return e.texts(textLiteral) }

func (e *Expr) texts(of kind) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, n := range e.nodes {
			if n.kind == of && !yield(n.text) {
				return
			}
		}
	}
}

// Constant returns the value of an expression that depends on no data item,
// clock or session.
func (e *Expr) Constant() (Value, bool) {
	for range e.Items() {
		return Value{}, false
	}
	value, err := e.Eval(nil)
	return value, err == nil
}

func position(source string, offset int) int {
	return utf8.RuneCountInString(source[:offset]) + 1
}

type parser struct {
	source        string
	offset, depth int
	nodes         []node
}

func (p *parser) fail(offset int, format string, args ...any) error {
	return &Error{Position: position(p.source, offset), Message: fmt.Sprintf(format, args...)}
}

// expression reads operands joined by operators that bind tighter than floor.
// It leaves the parser on a character that is not white space.
func (p *parser) expression(floor int) error {
	if err := p.operand(); err != nil {
		return err
	}
	for {
		p.skipSpace()
		operator, binding := p.peekOperator()
		if binding <= floor {
			return nil
		}
		start := p.offset
		p.offset += len(operator)
		if err := p.expression(binding); err != nil {
			return err
		}
		p.nodes = append(p.nodes, node{kind: operation, text: operator, offset: start})
	}
}

// peekOperator returns the next operator and how tightly it binds, or 0.
func (p *parser) peekOperator() (operator string, binding int) {
	rest := p.source[p.offset:]
	switch p.peek() {
	case '^':
		return "^", 7
	case '*', '/':
		return rest[:1], 6
	case '+', '-':
		return rest[:1], 5
	case '&':
		return "&", 4
	case '=', '<', '>':
		if strings.HasPrefix(rest, "<>") || strings.HasPrefix(rest, "<=") || strings.HasPrefix(rest, ">=") {
			return rest[:2], 3
		}
		return rest[:1], 3
	}
	switch rest[:lengthWhile(rest, unicode.IsLetter)] {
	case "AND", "and":
		return "AND", 2
	case "OR", "or":
		return "OR", 1
	}
	return "", 0
}

func (p *parser) operand() error {
	p.skipSpace()
	if p.depth++; p.depth > MaxDepth {
		return p.fail(p.offset, "nested more than %d deep", MaxDepth)
	}
	defer func() { p.depth-- }()

	switch c := p.peek(); {
	case c == '"':
		return p.text()
	case c == '[':
		return p.item()
	case c == '(':
		return p.group()
	case c == '-':
		return p.negative()
	case c == '.' || isDigit(rune(c)):
		return p.number()
	}
	return p.named()
}

func (p *parser) text() error {
	start := p.offset
	for p.peek() == '"' {
		length := strings.IndexByte(p.source[p.offset+1:], '"')
		if length < 0 {
			return p.fail(start, `this text has no closing quote; a quote inside text is written ""`)
		}
		p.offset += length + 2
	}
	text := strings.ReplaceAll(p.source[start+1:p.offset-1], `""`, `"`)
	p.nodes = append(p.nodes, node{kind: textLiteral, text: text, offset: start})
	return nil
}

func (p *parser) item() error {
	start := p.offset
	rest := p.source[start+1:]
	length := strings.IndexAny(rest, "[]")
	if length < 0 || rest[length] == '[' {
		return p.fail(start, "this [ has no closing ]")
	}
	if strings.TrimSpace(rest[:length]) == "" {
		return p.fail(start, "the brackets name no data item")
	}
	p.offset += length + 2
	p.nodes = append(p.nodes, node{kind: reference, text: rest[:length], offset: start})
	return nil
}

func (p *parser) group() error {
	open := p.offset
	p.offset++
	if err := p.expression(0); err != nil {
		return err
	}
	return p.closeParenthesis(open, "an operator or )")
}

func (p *parser) closeParenthesis(open int, expected string) error {
	if p.offset == len(p.source) {
		return p.fail(open, "this ( has no closing )")
	}
	if p.peek() != ')' {
		return p.unexpected(expected)
	}
	p.offset++
	return nil
}

func (p *parser) negative() error {
	start := p.offset
	p.offset++
	if err := p.operand(); err != nil {
		return err
	}
	p.nodes = append(p.nodes, node{kind: negation, text: "-", offset: start})
	return nil
}

func (p *parser) number() error {
	start := p.offset
	p.offset += lengthWhile(p.source[start:], func(r rune) bool { return r == '.' || isDigit(r) })
	digits := p.source[start:p.offset]
	if digits == "." || strings.Count(digits, ".") > 1 {
		return p.fail(start, "%s is not a number", excerpt(digits))
	}
	p.nodes = append(p.nodes, node{kind: numberLiteral, text: digits, offset: start})
	return nil
}

// named reads True, False or a call.
func (p *parser) named() error {
	start, name := p.offset, p.peekWord()
	switch {
	case name == "" || isLogical(name):
		return p.unexpected("a value")
	case strings.EqualFold(name, "Not"):
		return p.fail(start, "there is no Not; negate with = False")
	}
	p.offset += len(name)
	if strings.EqualFold(name, "True") || strings.EqualFold(name, "False") {
		p.nodes = append(p.nodes, node{kind: flagLiteral, text: name, offset: start})
		return nil
	}
	if p.skipSpace(); p.peek() != '(' {
		return p.fail(start, "%s is not a value; put text in quotes and a data item in [brackets]", excerpt(name))
	}
	count, err := p.arguments()
	p.nodes = append(p.nodes, node{kind: call, text: name, offset: start, arguments: count})
	return err
}

func (p *parser) arguments() (count int32, err error) {
	open := p.offset
	p.offset++
	p.skipSpace()
	for more := p.peek() != ')' && p.offset < len(p.source); more; count++ {
		if err := p.expression(0); err != nil {
			return 0, err
		}
		if more = p.peek() == ','; more {
			p.offset++
		}
	}
	return count, p.closeParenthesis(open, "an operator, a comma or )")
}

func (p *parser) unexpected(expected string) error {
	rest, word := p.source[p.offset:], p.peekWord()
	switch {
	case strings.TrimSpace(p.source) == "":
		return p.fail(0, "the expression is blank")
	case rest == "":
		return p.fail(p.offset, "expected %s, but the expression ends", expected)
	case isLogical(word) && expected != "a value":
		return p.fail(p.offset, "%s is not an operator; write %s", word, strings.ToUpper(word))
	case strings.HasPrefix(rest, "!="):
		return p.fail(p.offset, "!= is not an operator; write <>")
	case word == "":
		_, size := utf8.DecodeRuneInString(rest)
		word = rest[:size]
	}
	return p.fail(p.offset, "expected %s, found %s", expected, excerpt(word))
}

func (p *parser) peek() byte {
	if p.offset == len(p.source) {
		return 0
	}
	return p.source[p.offset]
}

func (p *parser) peekWord() string {
	rest := p.source[p.offset:]
	return rest[:lengthWhile(rest, func(r rune) bool { return unicode.IsLetter(r) || isDigit(r) || r == '_' })]
}

func (p *parser) skipSpace() {
	p.offset += lengthWhile(p.source[p.offset:], unicode.IsSpace)
}

func lengthWhile(text string, keep func(rune) bool) int {
	for i, r := range text {
		if !keep(r) {
			return i
		}
	}
	return len(text)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isLogical(word string) bool {
	return strings.EqualFold(word, "AND") || strings.EqualFold(word, "OR")
}

// excerpt quotes the start of text for a message.
func excerpt(text string) string { return fmt.Sprintf("%.60q", text) }
