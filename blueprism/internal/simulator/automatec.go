package simulator

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
)

func say(format string, arguments ...any) Reply {
	return Reply{Text: fmt.Sprintf(format, arguments...)}
}

func refuse(format string, arguments ...any) Reply {
	return Reply{Text: fmt.Sprintf(format, arguments...), Exit: 1}
}

func (in *Installation) perform(call Call) Reply {
	in.mu.Lock()
	defer in.mu.Unlock()
	switch {
	case call.Has("/help"):
		return say("Blue Prism Command-line Interface Version 7.5.1.18099\n(simulated)")
	case call.Value("/locale") != "en-US":
		return say("Résultat dans la langue de la machine")
	case !call.Has("/sso") && !slices.Equal(call.values("/user", 2), []string{in.options.User, in.options.Password}):
		return refuse("Error: You must supply valid login details for that action")
	}
	for name, action := range map[string]func(Call) Reply{
		"/listprocesses": in.list, "/import": in.importFile, "/publish": in.publish, "/unpublish": in.unpublish,
		"/run": in.run, "/status": in.status, "/getlog": in.getlog, "/requeststop": in.requestStop,
		"/resourcestatus": in.resourceStatus, "/createqueue": in.createQueue, "/exportqueue": in.exportQueue,
	} {
		if call.Has(name) {
			return action(call)
		}
	}
	return refuse("Error: no action was given")
}

func (in *Installation) list(Call) Reply {
	var names []string
	for _, d := range in.definitions {
		names = append(names, d.Name)
	}
	return say("%s", strings.Join(names, "\n"))
}

func (in *Installation) importFile(call Call) Reply {
	path := call.Value("/import")
	document, err := model.Load(path)
	if err != nil || document.Release != nil {
		return refuse("Importing %s\nError: the file is not a process or an object", path)
	}
	imported := document.Definitions[0]
	for _, d := range in.definitions {
		if strings.EqualFold(d.Name, imported.Name) || d.ID != "" && d.ID == imported.ID {
			return refuse("Importing %s\nFailed to create %s: it already exists", path, imported.Name)
		}
	}
	in.definitions = append(in.definitions, imported)
	return say("Importing %s\nImported process", path)
}

func (in *Installation) publish(call Call) Reply {
	name := call.Value("/publish")
	switch d := in.definition(name); {
	case d == nil:
		return refuse("Error: process '%s' does not exist", name)
	case in.published[d]:
		return refuse("Error: This process has already been published to run in Blue Prism Enterprise.")
	case in.options.PublishLimit > 0 && len(in.published) >= in.options.PublishLimit:
		return refuse("Error: The maximum number of published processes permitted by the current license would be exceeded")
	default:
		in.published[d] = true
		return say("Added 'Published' attribute to process '%s'", name)
	}
}

func (in *Installation) unpublish(call Call) Reply {
	name := call.Value("/unpublish")
	d := in.definition(name)
	if d == nil {
		return refuse("Error: process '%s' does not exist", name)
	}
	delete(in.published, d)
	return say("Unpublished '%s'", name)
}

func (in *Installation) run(call Call) Reply {
	name, resource := call.Value("/run"), call.Value("/resource")
	d := in.definition(name)
	inputs, err := readInputs(call.Value("/startp"))
	switch {
	case d == nil || d.Object:
		return refuse("Error: process '%s' does not exist", name)
	case !in.published[d]:
		return refuse("Error: can not run process '%s' because it has not been published.", name)
	case !strings.EqualFold(resource, in.options.Resource):
		return refuse("Error: Resource does not exist")
	case call.Value("/port") != strconv.Itoa(in.Port()):
		return refuse("Error: could not connect to resource %s -Connection to the resource timed out.", resource)
	case err != nil:
		return refuse("Error: invalid startup parameters %s", call.Value("/startp"))
	}
	return say("Started process:%s\nResource: %s\nActual resource: %[2]s\nSession: %s", name, resource, in.launch(d.Name, inputs).id)
}

func readInputs(document string) (rehearsal.Values, error) {
	if document == "" {
		return nil, nil
	}
	var parsed struct {
		XMLName xml.Name `xml:"inputs"`
		Inputs  []struct {
			Name  string `xml:"name,attr"`
			Type  string `xml:"type,attr"`
			Value string `xml:"value,attr"`
		} `xml:"input"`
	}
	err := xml.Unmarshal([]byte(document), &parsed)
	values := rehearsal.Values{}
	for _, input := range parsed.Inputs {
		if err == nil {
			values[input.Name], err = expr.Decode(expr.TypeNamed(input.Type), input.Value)
		}
	}
	return values, err
}

func (in *Installation) status(call Call) Reply {
	s := in.session(call.Value("/status"))
	if s == nil {
		return refuse("ERROR: No information found for that session")
	}
	return say("Session: %s\nStatus:%s", s.id, s.status)
}

func (in *Installation) getlog(call Call) Reply {
	s := in.session(call.Value("/getlog"))
	if s == nil {
		return refuse("ERROR: Could not look up session.")
	}
	lines := []string{"Log for session " + strings.ToUpper(s.id) + ":"}
	for _, row := range s.rows {
		lines = append(lines, strings.Join([]string{row.Time.Format("2006-01-02 15:04:05"), row.StageID, row.StageName, row.Result}, ","))
	}
	return Reply{Text: strings.Join(lines, "\n")}
}

func (in *Installation) requestStop(call Call) Reply {
	id := call.Value("/requeststop")
	switch s := in.session(id); {
	case s == nil:
		return refuse("Could not find the session with the ID/number: %s", id)
	case !s.active():
		return refuse("The session %s is not running", id)
	default:
		s.status = "StopRequested"
		return say("Stop requested for session: %s", id)
	}
}

func (in *Installation) resourceStatus(call Call) Reply {
	// The help lists only /user for this switch. What /sso then gives is not known; silence is the worst case.
	if call.Has("/sso") {
		return Reply{}
	}
	var lines []string
	for _, s := range in.sessions {
		lines = append(lines, s.id+" "+s.process+" "+s.status)
	}
	return say("%s", strings.Join(lines, "\n"))
}

func (in *Installation) createQueue(call Call) Reply {
	name, values := call.Value("/queuename"), call.values("/createqueue", 3)
	attempts, err := strconv.Atoi(values[2])
	if err != nil || values[1] != "True" || slices.Contains(in.queueNames, strings.ToLower(name)) {
		return refuse("Error: the queue %s cannot be created", name)
	}
	in.queueNames = append(in.queueNames, strings.ToLower(name))
	in.queues.Create(name, values[0], attempts)
	return say("Created queue: %s", uuid.NewString())
}

// exportQueue leaves Status at Pending on finished items, as Blue Prism does.
func (in *Installation) exportQueue(call Call) Reply {
	name := call.Value("/queuename")
	if !slices.Contains(in.queueNames, strings.ToLower(name)) {
		return refuse("Error: the queue %s does not exist", name)
	}
	records := [][]string{{"Item Key", "Status", "Attempt", "Locked", "Completed", "Exception", "Exception Reason"}}
	for _, item := range in.queues.Items(name) {
		when := func(state rehearsal.ItemState) string {
			if item.State != state {
				return ""
			}
			return item.Loaded.Format("02/01/2006 15:04:05")
		}
		records = append(records, []string{
			item.Key, "Pending", "1", when(rehearsal.ItemLocked), when(rehearsal.ItemCompleted), when(rehearsal.ItemException), item.Reason,
		})
	}
	var table bytes.Buffer
	_ = csv.NewWriter(&table).WriteAll(records)
	if err := os.WriteFile(call.Value("/exportqueue"), table.Bytes(), 0o600); err != nil {
		return refuse("Error: %v", err)
	}
	return Reply{}
}
