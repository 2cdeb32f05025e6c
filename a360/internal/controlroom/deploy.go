package controlroom

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// Production is the only label that a version can have.
const Production = "PRODUCTION"

// Deployment asks for a bot to run once for each user.
type Deployment struct {
	FileID int64
	RunAs  []int64
	// Pools, if given, supply the devices in place of each user's default one.
	Pools []int64
	// Label is [Production], or empty for the latest version.
	Label  string
	Inputs map[string]Value
}

// Deploy starts a bot. It returns the id of the deployment, which is not that of
// an execution. After [ErrUnconfirmed] the bot may be running.
func (c *Client) Deploy(ctx context.Context, d Deployment) (string, error) {
	var reply struct {
		ID ID `json:"deploymentId"`
	}
	r := request{
		post: true, path: "/v4/automations/deploy", body: d.v4(),
		permission: `the "Run my bots" permission, "Run and schedule" on the bot's folder, and access to each run-as user`,
	}
	err := c.write(ctx, r, &reply)
	// A 404 without an error code is a release without v4, so nothing was deployed.
	var failure *Error
	if errors.As(err, &failure) && failure.status == http.StatusNotFound && failure.code == "" {
		if d.Label != "" {
			return "", errors.New("this Control Room has only the v3 deploy call, which is not known to honour a label, so nothing was deployed; run the labelled version from the Control Room")
		}
		r.path, r.body = "/v3/automations/deploy", d.v3()
		err = c.write(ctx, r, &reply)
	}
	if err == nil && reply.ID == "" {
		err = fmt.Errorf("the Control Room's reply names no deployment; %w", ErrUnconfirmed)
	}
	return string(reply.ID), err
}

// RunsOf returns the runs of a deployment. They are listed some time after it is accepted.
func (c *Client) RunsOf(ctx context.Context, deploymentID string) (runs []Execution, err error) {
	const mostUsers = 100
	_, err = c.Executions(ctx, Query{Deployment: deploymentID, Page: Page{Limit: mostUsers}}, func(run Execution, _ int) bool {
		if string(run.DeploymentID) == deploymentID {
			runs = append(runs, run)
		}
		return true
	})
	return runs, err
}

type deployV4 struct {
	BotID      int64            `json:"botId"`
	Label      string           `json:"botLabel,omitempty"`
	Inputs     map[string]Value `json:"botInput,omitempty"`
	Unattended struct {
		RunAs []int64 `json:"runAsUserIds"`
		Pools []int64 `json:"poolIds,omitempty"`
		Usage string  `json:"deviceUsageType"`
	} `json:"unattendedRequest"`
}

func (d Deployment) v4() deployV4 {
	body := deployV4{BotID: d.FileID, Label: d.Label, Inputs: d.Inputs}
	body.Unattended.RunAs = d.RunAs
	body.Unattended.Pools = d.Pools
	body.Unattended.Usage = "RUN_ONLY_ON_DEFAULT_DEVICE"
	if len(d.Pools) > 0 {
		body.Unattended.Usage = "RUN_ON_POOL_DEVICES"
	}
	return body
}

type deployV3 struct {
	FileID   int64            `json:"fileId"`
	RunAs    []int64          `json:"runAsUserIds"`
	Pools    []int64          `json:"poolIds,omitempty"`
	UsePools bool             `json:"overrideDefaultDevice,omitempty"`
	Inputs   map[string]Value `json:"botInput,omitempty"`
}

func (d Deployment) v3() deployV3 {
	return deployV3{FileID: d.FileID, RunAs: d.RunAs, Pools: d.Pools, UsePools: len(d.Pools) > 0, Inputs: d.Inputs}
}
