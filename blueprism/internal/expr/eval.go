package expr

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Env is the session in which an expression is evaluated.
type Env interface {
	// Item returns the value of a bracketed name.
	Item(name string) (Value, error)
	// Now returns the time, in the machine's zone.
	Now() time.Time
	// Session answers a function that asks about the session or the machine,
	// such as ExceptionDetail or IsStopRequested.
	Session(function string) (Value, error)
}

var errNoSession = errors.New("this has a value only in a session")

// Eval computes the expression. Both sides of AND and OR are always evaluated.
// With a nil env, whatever needs one fails. The error holds an [*Error] and,
// when env failed, env's error.
func (e *Expr) Eval(env Env) (Value, error) {
	stack := make([]Value, 0, 4)
	for i := 0; i < len(e.nodes); i++ {
		n := &e.nodes[i]
		base := len(stack) - n.operands()
		result, err := n.eval(stack[base:], env)
		if err != nil {
			return Value{}, e.failure(n, err)
		}
		if n.kind == operation && n.text == "&" {
			if result, i, err = e.joinChain(result, i, env); err != nil {
				return Value{}, err
			}
		}
		stack = append(stack[:base], result)
	}
	return stack[0], nil
}

// joinChain continues the concatenation at node last for as long as more is
// joined to it, copying each part once. It returns the last node it used.
func (e *Expr) joinChain(start Value, last int, env Env) (Value, int, error) {
	var joined strings.Builder
	for end := e.nextJoin(last); end > 0; end = e.nextJoin(last) {
		part, err := (&Expr{source: e.source, nodes: e.nodes[last+1 : end]}).Eval(env)
		if err != nil {
			return Value{}, 0, err
		}
		if part, err = operate("&", Zero(start.typ), part); err != nil {
			return Value{}, 0, e.failure(&e.nodes[end], err)
		}
		if joined.Len() == 0 {
			joined.WriteString(start.text)
		}
		if joined.WriteString(part.text); joined.Len() > maxText {
			return Value{}, 0, e.failure(&e.nodes[end], errTextTooLong)
		}
		start, last = Value{typ: part.typ, text: joined.String()}, end
	}
	return start, last, nil
}

// nextJoin returns the index of the & whose left operand is node left, or 0.
func (e *Expr) nextJoin(left int) int {
	above := 0
	for i := left + 1; i < len(e.nodes); i++ {
		n := &e.nodes[i]
		if n.operands() > above {
			if n.kind == operation && n.text == "&" && above == 1 {
				return i
			}
			break
		}
		above += 1 - n.operands()
	}
	return 0
}

type evalError struct {
	at    *Error
	cause error
}

func (e evalError) Error() string   { return e.at.Error() }
func (e evalError) Unwrap() []error { return []error{e.at, e.cause} }

func (e *Expr) failure(n *node, cause error) error {
	return evalError{&Error{Position: position(e.source, n.offset), Message: cause.Error()}, cause}
}

func (n *node) eval(operands []Value, env Env) (Value, error) {
	switch n.kind {
	case textLiteral:
		return TextOf(n.text), nil
	case numberLiteral:
		return Decode(Number, n.text)
	case flagLiteral:
		return Decode(Flag, n.text)
	case reference:
		if env == nil {
			return Value{}, errNoSession
		}
		value, err := env.Item(n.text)
		if value.typ == Unknown {
			value = TextOf("")
		}
		return value, err
	case negation:
		return operate("-", IntOf(0), operands[0])
	case call:
		return callFunction(n.text, operands, env)
	}
	return operate(n.text, operands[0], operands[1])
}

func callFunction(name string, arguments []Value, env Env) (Value, error) {
	f, ok := functions[name]
	switch {
	case !ok:
		return Value{}, errors.New(unknownFunction(name))
	case !f.takes(len(arguments)):
		return Value{}, errors.New(f.wrongCount(name, len(arguments)))
	case f.compute == nil && env == nil:
		return Value{}, errNoSession
	case f.fromClock != nil:
		return f.fromClock(env.Now()), nil
	case f.compute == nil:
		return env.Session(name)
	}
	cast := make([]Value, len(f.parameters))
	secret := false
	for i, argument := range arguments {
		var err error
		if cast[i], err = argument.Cast(f.parameters[i]); err != nil {
			return Value{}, fmt.Errorf("argument %d of %s: %w", i+1, name, err)
		}
		secret = secret || argument.typ == Password
	}
	result, err := f.compute(cast)
	if err != nil {
		return Value{}, fmt.Errorf("%s: %w", name, err)
	}
	if secret && result.typ == Text {
		// What is cut from a password is kept out of logs like the whole.
		result.typ = Password
	}
	return result, nil
}
