package expr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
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
	// such as ExceptionDetail or IsStopRequested, and any function that is not known.
	Session(function string) (Value, error)
}

// FileReader is an [Env] that LoadTextFile and LoadBinaryFile can read from.
type FileReader interface {
	ReadFile(path string) ([]byte, error)
}

var errNoSession = errors.New("this has a value only in a session")

// Evaluator computes the expressions of one session. Its zero value is ready to
// use, but not by several goroutines.
type Evaluator struct {
	Locale

	// joined has the latest long results of &. Adding to the end of one does not
	// copy it, so a loop that builds a text costs no more than the text.
	joined [8]*strings.Builder
	// searched is the long text that InStr last looked in.
	searched listIndex
	// stack is the spare memory of the last evaluation.
	stack []Value
}

// Eval computes the expression in US English and UTC. See [Evaluator.Eval].
func (e *Expr) Eval(env Env) (Value, error) { return new(Evaluator).Eval(e, env) }

// Eval computes an expression. Both sides of AND and OR are always evaluated.
// With a nil env, whatever needs one fails. The error holds an [*Error] and,
// when env failed, env's error.
func (ev *Evaluator) Eval(e *Expr, env Env) (Value, error) {
	stack := ev.stack[:0]
	ev.stack = nil
	for i := range e.nodes {
		n := &e.nodes[i]
		base := len(stack) - n.operands()
		result, err := ev.node(n, stack[base:], env)
		if err != nil {
			return Value{}, e.failure(n, err)
		}
		stack = append(stack[:base], result)
	}
	ev.stack = stack
	return stack[0], nil
}

// join is the operator &.
func (ev *Evaluator) join(left, right Value) (Value, error) {
	result := planOperation("&", left.typ, right.typ).result
	left, leftErr := ev.Cast(left, Text)
	right, rightErr := ev.Cast(right, Text)
	if err := cmp.Or(leftErr, rightErr); err != nil {
		return Value{}, fmt.Errorf("&: %w", err)
	}
	const cheapToCopy = 256
	switch {
	case len(left.text)+len(right.text) > MaxText:
		return Value{}, ErrTextTooLong
	case len(left.text) < cheapToCopy:
		return Value{typ: result, text: left.text + right.text}, nil
	}
	builder := ev.builderOf(left.text)
	builder.WriteString(right.text)
	return Value{typ: result, text: builder.String()}, nil
}

// builderOf returns a builder that holds exactly text, and makes it the latest.
func (ev *Evaluator) builderOf(text string) *strings.Builder {
	// Strings that share their memory compare without being read.
	i := slices.IndexFunc(ev.joined[:], func(b *strings.Builder) bool { return b != nil && b.String() == text })
	if i < 0 {
		i = len(ev.joined) - 1
		ev.joined[i] = new(strings.Builder)
		ev.joined[i].WriteString(text)
	}
	builder := ev.joined[i]
	copy(ev.joined[1:], ev.joined[:i])
	ev.joined[0] = builder
	return builder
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

func (ev *Evaluator) node(n *node, operands []Value, env Env) (Value, error) {
	switch n.kind {
	case textLiteral:
		return TextOf(n.text), nil
	case numberLiteral:
		return parseLiteral(n.text)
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
		return ev.operate("-", IntOf(0), operands[0])
	case call:
		return ev.call(n.text, operands, env)
	}
	if n.text == "&" {
		return ev.join(operands[0], operands[1])
	}
	return ev.operate(n.text, operands[0], operands[1])
}

// parseLiteral reads a number, most often a small whole one.
func parseLiteral(text string) (Value, error) {
	if whole, err := strconv.Atoi(text); err == nil {
		return IntOf(whole), nil
	}
	return Decode(Number, text)
}

func (ev *Evaluator) call(name string, arguments []Value, env Env) (Value, error) {
	f, ok := functions[name]
	switch {
	case !ok && env != nil && meantFunction(name) == "":
		// Blue Prism may have a function that we do not know.
		return env.Session(name)
	case !ok:
		return Value{}, errors.New(unknownFunction(name))
	case !f.takes(len(arguments)):
		return Value{}, errors.New(f.wrongCount(name, len(arguments)))
	case f.compute != nil || f.localized != nil:
		return ev.compute(name, f, arguments)
	case env == nil:
		return Value{}, errNoSession
	case f.fromClock != nil:
		return f.fromClock(env.Now()), nil
	}
	files, hasFiles := env.(FileReader)
	if f.fromFile == nil || !hasFiles {
		return env.Session(name)
	}
	content, err := files.ReadFile(arguments[0].text)
	return f.fromFile(content), err
}

func (ev *Evaluator) compute(name string, f function, arguments []Value) (result Value, err error) {
	cast := make([]Value, len(f.parameters))
	secret := false
	for i, argument := range arguments {
		cast[i], err = ev.Cast(argument, f.parameters[i])
		if err != nil {
			return Value{}, fmt.Errorf("argument %d of %s: %w", i+1, name, err)
		}
		secret = secret || argument.typ == Password
	}
	switch {
	case name == "InStr" && ev.searched.lacks(cast[0].text, cast[1].text):
		result = IntOf(0)
	case f.localized != nil:
		result, err = f.localized(&ev.Locale, cast)
	default:
		result, err = f.compute(cast)
	}
	if err != nil {
		return Value{}, fmt.Errorf("%s: %w", name, err)
	}
	if secret && result.typ == Text {
		// What is cut from a password is kept out of logs like the whole.
		result.typ = Password
	}
	return result, nil
}
