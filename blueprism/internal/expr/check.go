package expr

import (
	"fmt"
	"unicode/utf8"
)

// Cause classifies a [Problem].
type Cause int

const (
	// UnknownItem is a bracketed name that the scope does not have.
	UnknownItem Cause = iota
	// BadCall is an unknown function or a wrong number of arguments.
	BadCall
	// BadType is an operand or argument of an unsuitable type.
	BadType
)

// Problem is something that [Expr.Check] found.
type Problem struct {
	Error
	Cause Cause
	// Item is the bracketed name, for UnknownItem.
	Item string
	// Certain is set when the expression must fail. Otherwise the problem
	// rests on an assumption about Blue Prism, and merits only a warning.
	Certain bool
}

// Scope returns the type of a bracketed name, such as "Orders.Total", and
// whether it exists. The fields of a collection with no definition are Unknown.
type Scope func(name string) (Type, bool)

// Check returns the expression's type and its problems.
func (e *Expr) Check(scope Scope) (Type, []Problem) {
	c := checker{source: e.source}
	stack := make([]operand, 0, 8)
	for i := range e.nodes {
		n := &e.nodes[i]
		base := len(stack) - n.operands()
		result := c.node(n, stack[base:], scope)
		stack = append(stack[:base], operand{typ: result, node: n})
	}
	return stack[0].typ, c.problems
}

func (n *node) operands() int {
	switch n.kind {
	case negation:
		return 1
	case operation:
		return 2
	}
	return int(n.arguments)
}

type operand struct {
	typ  Type
	node *node
}

type checker struct {
	source   string
	problems []Problem
	// The last position reported, from which the next is counted, so that many
	// problems in a long expression do not each cost its length.
	offset, characters int
}

func (c *checker) report(n *node, cause Cause, certain bool, message string) {
	if n.offset >= c.offset {
		c.characters += utf8.RuneCountInString(c.source[c.offset:n.offset])
	} else {
		c.characters -= utf8.RuneCountInString(c.source[n.offset:c.offset])
	}
	c.offset = n.offset
	problem := Problem{Error: Error{Position: c.characters + 1, Message: message}, Cause: cause, Certain: certain}
	if cause == UnknownItem {
		problem.Item = n.text
	}
	c.problems = append(c.problems, problem)
}

func (c *checker) node(n *node, operands []operand, scope Scope) Type {
	switch n.kind {
	case textLiteral:
		return Text
	case numberLiteral:
		return Number
	case flagLiteral:
		return Flag
	case reference:
		t, ok := scope(n.text)
		if !ok {
			c.report(n, UnknownItem, true, fmt.Sprintf("there is no data item [%s]", n.text))
			return Unknown
		}
		return t
	case negation:
		c.expect(operands[0], Number, n)
		return Number
	case call:
		return c.call(n, operands)
	}
	plan := planOperation(n.text, operands[0].typ, operands[1].typ)
	c.expect(operands[0], plan.left, n)
	c.expect(operands[1], plan.right, n)
	return plan.result
}

func (c *checker) call(n *node, arguments []operand) Type {
	f, ok := functions[n.text]
	if !ok {
		c.report(n, BadCall, n.text == "ExceptionText", unknownFunction(n.text))
		return Unknown
	}
	if !f.takes(len(arguments)) {
		c.report(n, BadCall, !f.recalled, f.wrongCount(n.text, len(arguments)))
		return f.result
	}
	for i, argument := range arguments {
		c.expect(argument, f.parameters[i], n)
	}
	return f.result
}

// expect reports an operand of user that cannot serve as want.
func (c *checker) expect(o operand, want Type, user *node) {
	if Casts(o.typ, want) != Fits {
		c.report(o.node, BadType, false, fmt.Sprintf("%s needs %s here, not %s", user.text, want, o.typ))
		return
	}
	if o.node.kind != textLiteral || want == Unknown {
		return
	}
	// Dates, and numbers with digits, may be written for another locale. Words
	// are no number in any.
	if _, err := Decode(want, o.node.text); err != nil && (want == Number || want == Flag) {
		wordsOnly := lengthWhile(o.node.text, func(r rune) bool { return !isDigit(r) }) == len(o.node.text)
		certain := want == Number && wordsOnly && isArithmetic(user)
		c.report(o.node, BadType, certain, fmt.Sprintf("%s needs %s here, and %v", user.text, want, err))
	}
}

func isArithmetic(n *node) bool {
	return n.kind != call && (n.text == "-" || n.text == "*" || n.text == "/" || n.text == "^")
}
