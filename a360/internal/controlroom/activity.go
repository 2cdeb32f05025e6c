package controlroom

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

const viewActivity = `the "View my activity" permission, and "View everyone's activity" for other users' runs`

func activityList() endpoint { return endpoint{"/v3/activity/list", viewActivity, 2000} }

func (e Execution) key() ID { return e.ID }

// Executions visits the runs that a query selects until visit returns false.
// It and visit get the number of matches, which may be [UnknownTotal].
func (c *Client) Executions(ctx context.Context, q Query, visit func(run Execution, total int) bool) (int, error) {
	documented := compound("and", q.filter("startDateTime"), oneOf("status", q.Statuses), leaf("eq", "deploymentId", q.Deployment))
	var (
		byName *filter
		keep   func(Execution) bool
	)
	if IsNumeric(q.Bot) {
		documented = compound("and", documented, leaf("eq", "fileId", q.Bot))
	} else if q.Bot != "" {
		byName = leaf("substring", "fileName", q.Bot)
		keep = func(run Execution) bool {
			return strings.Contains(strings.ToLower(run.FileName), strings.ToLower(q.Bot))
		}
	}
	// The id keeps runs that started together in one order from page to page.
	exact := listing{activityList(), q.Page, compound("and", documented, byName), sortBy(q.OldestFirst, "startDateTime", "id")}
	wider := listing{activityList(), Page{}, documented, sortBy(q.OldestFirst, "startDateTime")}
	return walkOrSift(ctx, c, exact, wider, keep, visit)
}

// FirstExecution returns the first run that a query selects, or nil.
func (c *Client) FirstExecution(ctx context.Context, q Query) (first *Execution, err error) {
	q.Limit = 1
	_, err = c.Executions(ctx, q, func(run Execution, _ int) bool {
		first = &run
		return false
	})
	return first, err
}

// Execution returns one run, or [ErrNotFound].
func (c *Client) Execution(ctx context.Context, id string) (run Execution, err error) {
	err = c.read(ctx, executionRequest(id), &run)
	// This endpoint answers 400 for an id that it does not know.
	if errors.Is(err, ErrNotFound) || statusOf(err) == http.StatusBadRequest || err == nil && run.ID == "" {
		return run, notFound(err, "the execution", "take an id from list_executions; runs are deleted after about 90 days")
	}
	return run, err
}

func executionRequest(id string) request {
	return request{path: "/v3/activity/execution/" + segment(id), permission: viewActivity}
}

// Manage asks the device to stop, pause or resume a run.
func (c *Client) Manage(ctx context.Context, id, action string) error {
	var reply struct {
		Errors []struct {
			Response json.RawMessage `json:"error_response"`
		} `json:"manage_action_errors"`
		Sent []json.RawMessage `json:"requests_sent_to_device"`
	}
	err := c.write(ctx, request{
		post: true, path: "/v3/activity/manage", permission: `the "Manage everyone's activity" permission`,
		body: map[string]map[string][]string{action + "_executions": {"execution_ids": {id}}},
	}, &reply)
	switch {
	case err != nil:
		return err
	case len(reply.Errors) > 0: // failures arrive inside a 200
		var why refusal
		if raw := reply.Errors[0].Response; json.Unmarshal(raw, &why) != nil && len(raw) > 0 {
			why.Message = ID(scalarText(raw))
		}
		return fmt.Errorf("the Control Room did not %s the run (%s); check its state with get_execution", action, cmp.Or(why.text(), "no reason given"))
	case len(reply.Sent) == 0:
		return fmt.Errorf("the Control Room did not confirm that it sent %s to the device; check the run with get_execution", action)
	}
	return nil
}

// Deploy starts a bot on the default device of each user. It returns the id of
// the deployment, which is not that of an execution.
func (c *Client) Deploy(ctx context.Context, fileID int64, runAs []int64) (string, error) {
	type unattended struct {
		RunAs []int64 `json:"runAsUserIds"`
		Usage string  `json:"deviceUsageType"`
	}
	type v4 struct {
		BotID      int64      `json:"botId"`
		Unattended unattended `json:"unattendedRequest"`
	}
	type v3 struct {
		FileID int64   `json:"fileId"`
		RunAs  []int64 `json:"runAsUserIds"`
	}
	var reply struct {
		ID ID `json:"deploymentId"`
	}
	r := request{
		post: true, path: "/v4/automations/deploy", body: v4{fileID, unattended{runAs, "RUN_ONLY_ON_DEFAULT_DEVICE"}},
		permission: `the "Run my bots" permission, "Run and schedule" on the bot's folder, and access to each run-as user`,
	}
	err := c.write(ctx, r, &reply)
	// A 404 without an error code is a release without v4, so nothing was deployed.
	if failure := (*Error)(nil); errors.As(err, &failure) && failure.status == http.StatusNotFound && failure.code == "" {
		r.path, r.body = "/v3/automations/deploy", v3{fileID, runAs}
		err = c.write(ctx, r, &reply)
	}
	if err == nil && reply.ID == "" {
		err = errors.New("the Control Room's reply names no deployment; check with list_executions before trying again")
	}
	return string(reply.ID), err
}
