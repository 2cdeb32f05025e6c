package simulator

import (
	"bufio"
	"fmt"
	"html"
	"maps"
	"net"
	"slices"
	"strings"
)

// RestartListener drops the listener's connections, and makes it forget its
// sessions and their outputs. The database keeps their status and logs.
func (in *Installation) RestartListener() {
	in.mu.Lock()
	defer in.mu.Unlock()
	for conn := range in.connections {
		_ = conn.Close()
	}
	for _, s := range in.sessions {
		s.forgotten = true
	}
}

func (in *Installation) accept() {
	for {
		conn, err := in.listener.Accept()
		if err != nil {
			return
		}
		in.running.Go(func() { in.converse(conn) })
	}
}

// login is the state of one connection.
type login struct {
	user     string
	signedIn bool
}

func (in *Installation) converse(conn net.Conn) {
	in.mu.Lock()
	in.connections[conn] = true
	in.mu.Unlock()
	defer func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		delete(in.connections, conn)
		_ = conn.Close()
	}()
	var who login
	for commands := bufio.NewScanner(conn); in.ctx.Err() == nil && commands.Scan(); {
		// A pushed line can come at any moment, so one precedes every line of a reply.
		for _, line := range in.answer(&who, commands.Text()) {
			fmt.Fprintf(conn, ">>STATUS Running:0 Pending:0\r\n%s\r\n", line)
		}
	}
}

func (in *Installation) answer(who *login, command string) []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	sessions := slices.DeleteFunc(slices.Clone(in.sessions), func(s *session) bool { return s.forgotten })
	verb, argument, _ := strings.Cut(command, " ")
	reply := "INVALID COMMAND - use 'help'"
	switch name, named := strings.CutPrefix(argument, "name "); {
	case command == "status":
		return listSessions(sessions)
	case command == "version":
		reply = "AUTOMATE RESOURCE PC / LISTENER 4"
	case command == "busy":
		reply = map[bool]string{true: "yes", false: "no"}[slices.ContainsFunc(sessions, (*session).active)]
	case verb == "user" && named:
		*who, reply = login{user: name}, "USER SET"
	case verb == "password" && who.user == "", verb == "outputs" && !who.signedIn:
		reply = "USER NOT SET"
	case verb == "password":
		who.signedIn = who.user == in.options.User && argument == in.options.Password
		reply = map[bool]string{true: "USER AUTHENTICATED", false: "AUTHENTICATION FAILED"}[who.signedIn]
	case verb == "outputs":
		reply = describeOutputs(in.session(argument))
	}
	return []string{reply}
}

// listSessions counts finished sessions as running, as the listener does.
func listSessions(sessions []*session) []string {
	lines := []string{"RESOURCE UNIT"}
	for _, s := range sessions {
		line := " - " + strings.ToUpper(strings.Replace(s.status, "StopRequested", "Stopping", 1)) + " " + s.id
		if s.failure != "" {
			line += " - " + s.failure
		}
		lines = append(lines, line)
	}
	return append(lines, fmt.Sprintf("Total running: %d", len(sessions)))
}

func describeOutputs(s *session) string {
	if s == nil || s.forgotten {
		return "SESSION NOT FOUND"
	}
	var reply strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.outputs)) {
		fmt.Fprintf(&reply, `<output name="%s" type="%s"`, attribute(name), s.outputs[name].Type())
		if value := s.outputs[name].Encode(); value != "" {
			fmt.Fprintf(&reply, ` value="%s"`, attribute(value))
		}
		reply.WriteString(" />")
	}
	return "OUTPUTS:<outputs>" + reply.String() + "</outputs>"
}

func attribute(text string) string {
	return strings.NewReplacer("\r", "&#xD;", "\n", "&#xA;").Replace(html.EscapeString(text))
}
