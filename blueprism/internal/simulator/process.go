package simulator

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

const (
	addressVariable = "BP_SIMULATOR_ADDRESS"
	exitHeader      = "Exit-Status"
)

// Call is AutomateC's command line.
type Call []string

// Reply is what AutomateC does.
type Reply struct {
	// Text has \n between its lines.
	Text string
	Exit int
	// Hang keeps the process alive after it has printed.
	Hang bool
}

// Interceptor decides a call's reply. Calling perform has the usual effect.
type Interceptor func(call Call, perform func() Reply) Reply

// Intercept passes all later calls through an interceptor, or nil for none.
func (in *Installation) Intercept(interceptor Interceptor) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.interceptor = interceptor
}

// Calls returns the calls so far that have a switch, such as "/run".
func (in *Installation) Calls(withSwitch string) []Call {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(in.calls), func(c Call) bool { return !c.Has(withSwitch) })
}

// Has reports whether the call has a switch.
func (c Call) Has(name string) bool { return slices.Contains(c, name) }

// Value returns the argument after a switch, or "".
func (c Call) Value(name string) string { return c.values(name, 1)[0] }

// values pads with blanks.
func (c Call) values(name string, n int) []string {
	values := make([]string, n)
	if at := slices.Index(c, name); at >= 0 {
		copy(values, c[at+1:])
	}
	return values
}

// AutomateC makes this process the AutomateC of the installation that started it.
// It reports false, and does nothing, in any other process.
func AutomateC(arguments []string, getenv func(string) string, stdout io.Writer) (exit int, acted bool) {
	address := getenv(addressVariable)
	if address == "" || len(arguments) == 0 || !strings.HasPrefix(arguments[0], "/") {
		return 0, false
	}
	body, _ := json.Marshal(arguments)
	response, err := http.Post(address, "application/json", bytes.NewReader(body))
	if err != nil {
		fmt.Fprint(stdout, "Error: the simulator has stopped\r\n")
		return 1, true
	}
	defer response.Body.Close()
	exit, err = strconv.Atoi(response.Header.Get(exitHeader))
	if _, copyErr := io.Copy(stdout, response.Body); err != nil || copyErr != nil {
		return 1, true
	}
	return exit, true
}

func (in *Installation) serveCommand(w http.ResponseWriter, r *http.Request) {
	var call Call
	if body, err := io.ReadAll(r.Body); err != nil || json.Unmarshal(body, &call) != nil {
		return
	}
	in.mu.Lock()
	in.calls = append(in.calls, call)
	intercept := in.interceptor
	in.mu.Unlock()
	if intercept == nil {
		intercept = func(_ Call, perform func() Reply) Reply { return perform() }
	}
	reply := intercept(call, func() Reply { return in.perform(call) })
	if in.options.ErrorsExitZero {
		reply.Exit = 0
	}
	w.Header().Set(exitHeader, strconv.Itoa(reply.Exit))
	_, _ = w.Write(windows1252(reply.Text))
	if reply.Hang {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

// windows1252 writes as Windows does: CRLF, and ? for what the code page lacks.
func windows1252(text string) []byte {
	var encoded []byte
	for _, r := range strings.ReplaceAll(strings.ReplaceAll(text+"\n", "\r\n", "\n"), "\n", "\r\n") {
		b, found := charmap.Windows1252.EncodeRune(r)
		if !found {
			b = '?'
		}
		encoded = append(encoded, b)
	}
	return encoded
}
