package controlroom

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Probe is what one endpoint answered: the names and types of its fields, and
// none of their values.
type Probe struct {
	// Name is what the endpoint serves, and Path its address with no id in it.
	Name, Path string
	// Essential marks an endpoint that no diagnosis can do without.
	Essential bool
	Err       error
	// Unsampled is true when there was no record to look at.
	Unsampled bool
	// Mismatches are the fields that this server reads and did not find as it assumes.
	Mismatches []string
	// Others are the fields that it does not read.
	Others []string
}

// The fields assumed of each record, as name:type. A name that ends in ? may be
// absent. An id is a string or a number.
const (
	pageShape      = "page:object list?:array"
	executionShape = "id:id fileId:id fileName:string status:string startDateTime:time endDateTime?:time createdOn?:time message?:string error?:object " +
		"currentLine:number totalLines:number command:string currentBotName:string deviceName?:string deviceId?:id userName?:string userId?:id deploymentId?:id " +
		"activityType?:string initiationType?:string automationName?:string parentId?:id queueId?:id queueName?:string botLabel?:string automationId?:id modifiedOn?:time botOutVariables?:object"
	eventShape      = "id:id createdOn:time activityType:string objectName:string userName:string eventDescription?:string status?:string"
	fileShape       = "id:id name:string path:string lastModified:time type?:string workspaceType?:string directory?:boolean latestVersion?:id productionVersion?:id"
	botShape        = "nodes:array variables?:array packages?:array triggers?:array"
	dependencyShape = "dependencies:array"
	scheduleShape   = "id:id activityName:string fileId:id fileName:string status:string scheduleType:string timeZone:string startTime:string " +
		"taskType?:string startDate?:string endDate?:string zonedNextRunDateTime?:time runAsUserIds?:array repeatEnabled?:boolean createdOn?:time " +
		"dailyRecurrence?:object weeklyRecurrence?:object monthlyDateRecurrence?:object monthlyWeekDayRecurrence?:object repeatOccurrence?:object"
	deviceShape   = "id:id hostName:string status:string defaultUsers?:array poolName?:string lifespan?:string botAgentVersion?:string"
	queueShape    = "id:id name:string status?:string"
	workItemShape = "id:id status:string jobExecutionId?:id error?:string result?:string retryCount?:number endTime?:time"
)

type sample map[string]json.RawMessage

func (s sample) text(field string) string {
	if len(s[field]) == 0 {
		return ""
	}
	return scalarText(s[field])
}

// Probe reads a record from each endpoint that the tools read, and changes nothing.
func (c *Client) Probe(ctx context.Context) []Probe {
	p := prober{client: c}
	finished := oneOf("status", append(FailedStatuses(), Completed))
	run := p.list(ctx, Probe{Name: "executions", Essential: true}, listing{endpoint: activityList(), filter: finished, sort: sortBy(false, "startDateTime")}, executionShape)
	fileID := run.text("fileId")
	p.get(ctx, Probe{Name: "one execution", Essential: true}, run.text("id"), executionRequest, executionShape)
	p.get(ctx, Probe{Name: "bot content", Essential: true}, fileID, func(id string) request { return fileRequest(id, "content") }, botShape)
	p.get(ctx, Probe{Name: "bot dependencies"}, fileID, func(id string) request { return fileRequest(id, "dependencies") }, dependencyShape)
	p.list(ctx, Probe{Name: "repository"}, listing{endpoint: fileList(), filter: leaf("eq", "name", run.text("fileName")), sort: sortBy(true, "id")}, fileShape)
	p.list(ctx, Probe{Name: "audit log"}, listing{endpoint: auditList(), sort: sortBy(false, "createdOn")}, eventShape)
	p.list(ctx, Probe{Name: "schedules"}, listing{endpoint: scheduleList()}, scheduleShape)
	p.list(ctx, Probe{Name: "devices"}, listing{endpoint: deviceList()}, deviceShape)
	queue := p.list(ctx, Probe{Name: "queues"}, listing{endpoint: queueList(), sort: sortBy(true, "id")}, queueShape)

	items := Probe{Name: "work items", Path: workItemList(placeholder).path, Unsampled: queue.text("id") == ""}
	p.list(ctx, items, listing{endpoint: workItemList(queue.text("id")), sort: sortBy(false, "id")}, workItemShape)
	return p.probes
}

const placeholder = "ID"

type prober struct {
	client *Client
	probes []Probe
}

// list samples the first row of a list.
func (p *prober) list(ctx context.Context, probe Probe, l listing, shape string) (row sample) {
	defer func() { p.probes = append(p.probes, probe) }()
	if probe.Path == "" {
		probe.Path = l.path
	}
	body := listBody{Filter: l.filter, Sort: l.sort}
	body.Page.Length = 1
	var reply, page sample
	if !probe.Unsampled {
		probe.Err = p.client.read(ctx, request{post: true, path: l.path, body: body, permission: l.permission}, &reply)
	}
	if probe.Unsampled || probe.Err != nil {
		return nil
	}
	var rows []sample
	// compare reports parts of another type.
	_, _ = json.Unmarshal(reply["list"], &rows), json.Unmarshal(reply["page"], &page)
	probe.Mismatches, _ = compare(reply, pageShape)
	if page != nil && page["totalFilter"] == nil {
		probe.Mismatches = append(probe.Mismatches, "page.totalFilter is missing")
	}
	if probe.Unsampled = len(rows) == 0; probe.Unsampled {
		return nil
	}
	mismatches, others := compare(rows[0], shape)
	probe.Mismatches, probe.Others = append(probe.Mismatches, mismatches...), others
	return rows[0]
}

// get samples the record with an id, if there is one.
func (p *prober) get(ctx context.Context, probe Probe, id string, requestFor func(id string) request, shape string) {
	probe.Path, probe.Unsampled = requestFor(placeholder).path, id == ""
	if id != "" {
		var record sample
		if probe.Err = p.client.read(ctx, requestFor(id), &record); probe.Err == nil {
			probe.Mismatches, probe.Others = compare(record, shape)
		}
	}
	// The sampled run's bot may just have been deleted.
	probe.Essential = probe.Essential && !errors.Is(probe.Err, ErrNotFound)
	p.probes = append(p.probes, probe)
}

var fieldName = regexp.MustCompile(`^[a-z_][A-Za-z_]{0,40}\d{0,2}$`)

func compare(record sample, shape string) (mismatches, others []string) {
	rest := maps.Clone(record)
	for field := range strings.FieldsSeq(shape) {
		name, want, _ := strings.Cut(field, ":")
		name, optional := strings.CutSuffix(name, "?")
		delete(rest, name)
		switch got := typeOf(record[name]); {
		case got == "null" && optional, got == want:
		case got == "time" && want == "string", want == "id" && (got == "string" || got == "number"):
		case want == "time" && optional && string(record[name]) == `""`:
		case record[name] == nil:
			mismatches = append(mismatches, name+" is missing")
		default:
			mismatches = append(mismatches, fmt.Sprintf("%s is %s, not %s", name, got, want))
		}
	}
	// A key that looks like data is data.
	return mismatches, slices.DeleteFunc(slices.Sorted(maps.Keys(rest)), func(name string) bool { return !fieldName.MatchString(name) })
}

func typeOf(raw json.RawMessage) string {
	if raw = bytes.TrimSpace(raw); len(raw) == 0 {
		return "null"
	}
	if name, ok := map[byte]string{'{': "object", '[': "array", 't': "boolean", 'f': "boolean", 'n': "null"}[raw[0]]; ok {
		return name
	}
	if raw[0] != '"' {
		return "number"
	}
	var at Time
	if _ = at.UnmarshalJSON(raw); at.Unreadable == "" && len(raw) > 2 { // it never fails
		return "time"
	}
	return "string"
}
