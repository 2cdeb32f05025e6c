package bot

import "strings"

// maxRefDepth bounds references inside references, as in $a{$b[$c$]$}$.
const maxRefDepth = 32

// Ref is a name in an expression: a variable; a package's variable or function,
// such as System:Date; or a global value.
type Ref struct {
	Package, Name string
	Global        bool
}

// IsVariable reports whether the name is one of the bot's own variables.
func (r Ref) IsVariable() bool { return r.Package == "" && !r.Global && r.Name != "" }

// AppendRefs appends the names in an expression, outermost first.
func AppendRefs(refs []Ref, expression string) []Ref {
	s := scanner{text: expression, refs: refs}
	s.scan(func(string, bool) {})
	return s.refs
}

// Split visits an expression's literal text and its $references$ in order.
func Split(expression string, visit func(part string, isRef bool)) {
	(&scanner{text: expression}).scan(visit)
}

type scanner struct {
	text string
	at   int
	refs []Ref
}

// scan reads from an unclosed reference to the end as literal text.
func (s *scanner) scan(visit func(part string, isRef bool)) {
	for s.at < len(s.text) {
		start, known := s.at, len(s.refs)
		switch rest := s.text[start:]; {
		case strings.HasPrefix(rest, "$$"):
			s.at += 2
			visit("$", false)
		case rest[0] != '$':
			visit(s.until("$"), false)
		case s.reference(0):
			visit(s.text[start:s.at], true)
		default:
			s.refs, s.at = s.refs[:known], len(s.text)
			visit(rest, false)
		}
	}
}

func (s *scanner) until(stops string) string {
	rest := s.text[s.at:]
	if n := strings.IndexAny(rest, stops); n >= 0 {
		rest = rest[:n]
	}
	s.at += len(rest)
	return rest
}

func (s *scanner) take(c byte) bool {
	if s.at < len(s.text) && s.text[s.at] == c {
		s.at++
		return true
	}
	return false
}

func (s *scanner) name() Ref {
	const stops = "$.:[{( \t\r\n\"'"
	ref := Ref{Global: s.take('@'), Name: s.until(stops)}
	if s.take(':') {
		ref.Package, ref.Name = ref.Name, s.until(stops)
	}
	return ref
}

// reference reads from an opening $ to its closing one.
func (s *scanner) reference(depth int) bool {
	s.at++
	ref := s.name()
	if ref.Name == "" || depth > maxRefDepth {
		return false
	}
	s.refs = append(s.refs, ref)
	for !s.take('$') {
		switch {
		case s.take('.'):
			if member := s.name(); member.Package != "" {
				s.refs = append(s.refs, member)
			}
		case s.take('[') && s.inside(']', depth), s.take('{') && s.inside('}', depth), s.take('(') && s.inside(')', depth):
		default:
			return false
		}
	}
	return true
}

// inside reads an index, a key or arguments, up to the closing bracket.
func (s *scanner) inside(closing byte, depth int) bool {
	for quoted := false; s.at < len(s.text); {
		switch c := s.text[s.at]; {
		case c == closing && !quoted:
			s.at++
			return true
		case c == '\\' && quoted && strings.HasPrefix(s.text[s.at:], `\"`), strings.HasPrefix(s.text[s.at:], "$$"):
			s.at += 2
		case c == '$':
			if !s.reference(depth + 1) {
				return false
			}
		default:
			quoted = quoted != (c == '"')
			s.at++
		}
	}
	return false
}
