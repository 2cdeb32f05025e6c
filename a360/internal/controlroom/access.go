package controlroom

import (
	"context"
	"slices"
	"strings"
)

// OthersRunsUnseen says why a list of runs is not the estate's, and the remedy.
const OthersRunsUnseen = `this account cannot see other users' runs, only its own; ask for "View everyone's activity", and run or schedule access to the bots`

// Access is what the login reply says that the account may see. A list that it
// may not see comes back short or empty, and not as an error.
type Access struct {
	Permissions []struct {
		Action   string `json:"action"`
		Resource string `json:"resourceType"`
	} `json:"permissions"`
}

// Access logs in if need be, and returns the account's permissions.
func (c *Client) Access(ctx context.Context) (Access, error) {
	if c.access.Load() == nil {
		if err := c.Login(ctx); err != nil {
			return Access{}, err
		}
	}
	return c.KnownAccess(), nil
}

// KnownAccess is [Client.Access] without a request. Before the first login it denies nothing.
func (c *Client) KnownAccess() Access {
	if access := c.access.Load(); access != nil {
		return *access
	}
	return Access{}
}

// SeesOthersRuns is false when the account is known to see its own runs only.
func (a Access) SeesOthersRuns() bool { return a.allows("everyoneschedule", "manageeveryoneschedule") }

// SeesSchedules is false when the account is known to lack each permission that shows schedules.
func (a Access) SeesSchedules() bool {
	return a.allows("view", "manageallmyfolderschedules", "manageallschedules")
}

// allows is true as well when the reply listed no permissions, since every role has some.
func (a Access) allows(actions ...string) bool {
	for _, p := range a.Permissions {
		if strings.EqualFold(p.Resource, "taskscheduling") && slices.Contains(actions, strings.ToLower(p.Action)) {
			return true
		}
	}
	return len(a.Permissions) == 0
}
