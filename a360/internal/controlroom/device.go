package controlroom

import (
	"context"
	"slices"
)

func deviceList() endpoint {
	return endpoint{path: "/v2/devices/list", permission: `the "View and manage ALL device(s)" permission`, pageLength: 200}
}

// Device is a machine with a Bot Agent. Its status is that of this moment: the
// Control Room keeps no history of it.
type Device struct {
	ID     ID     `json:"id"`
	Name   string `json:"hostName"`
	Status string `json:"status"`
	Pool   string `json:"poolName"`
	// Lifespan is PERSISTENT or TEMPORARY.
	Lifespan     string `json:"lifespan"`
	AgentVersion string `json:"botAgentVersion"`
	// Users are those whose default device it is.
	Users []DeviceUser `json:"defaultUsers"`
}

// DeviceUser is a user of a [Device].
type DeviceUser struct {
	ID   ID     `json:"id"`
	Name string `json:"username"`
}

func (d Device) key() ID { return d.ID }

// Down reports a device that the Control Room cannot reach.
func (d Device) Down() bool { return d.Status == "DISCONNECTED" || d.Status == "OFFLINE" }

// Outdated reports a device whose Bot Agent needs an update, or has failed one.
func (d Device) Outdated() bool {
	return slices.Contains([]string{"CONNECTED_NEEDS_UPDATE", "WAITING_FOR_UPDATE", "DISCONNECTED_FOR_UPDATE", "UPDATE_FAILED"}, d.Status)
}

// Devices lists the devices that the account may see: without the permission,
// only its own.
func (c *Client) Devices(ctx context.Context) ([]Device, error) {
	return readAll[Device](ctx, c, deviceList())
}

// Runner is a user that unattended bots can run as.
type Runner struct {
	ID ID `json:"id"`
	// DeviceID is -1 for a user whose device is picked from a pool at run time.
	DeviceID ID `json:"deviceId"`
}

func (r Runner) key() ID { return r.ID }

// Runners lists the run-as users that are tied to the account's roles.
func (c *Client) Runners(ctx context.Context) ([]Runner, error) {
	return readAll[Runner](ctx, c, endpoint{path: "/v1/devices/runasusers/list", permission: "a role with run-as users", pageLength: 200})
}
