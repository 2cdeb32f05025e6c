package restapi

import (
	"fmt"
	"net/url"
)

// endpoint is a path under the API's root, and what to tell a user who cannot read it.
type endpoint struct {
	path string
	what string
	// permission is what to ask for after a 403, and ifMissing the fix after a 404.
	permission, ifMissing string
}

// at fills the path's placeholders.
func (e endpoint) at(ids ...string) endpoint {
	escaped := make([]any, len(ids))
	for i, id := range ids {
		escaped[i] = url.PathEscape(id)
	}
	e.path = fmt.Sprintf(e.path, escaped...)
	return e
}

const (
	viewSessions = `the permissions "View Process Definition" and "View Resource"`
	viewLogs     = `the permission "Audit - Process Logs"`
	viewQueues   = `the permission "Read Access to Queue Management"`
	viewItems    = viewQueues + `, and for an active queue "Control Resource" and "Execute Process"`
	checkAddress = "check that BP_API_URL is the API of Blue Prism 7.0 or later"
)

var (
	sessionsEndpoint = endpoint{path: "/sessions", what: "sessions", permission: viewSessions, ifMissing: checkAddress}
	sessionEndpoint  = endpoint{
		path: "/sessions/%s", what: "the session", permission: viewSessions,
		ifMissing: "take session_id from bp_sessions; old sessions may have been archived",
	}
	startupEndpoint = endpoint{
		path: "/sessions/%s/parameters", what: "the start-up parameters", permission: viewSessions,
		ifMissing: "they need Blue Prism 7.1 or later",
	}
	logEndpoint = endpoint{
		path: "/sessions/%s/logs", what: "the session's log", permission: viewLogs,
		ifMissing: "the log may have been archived",
	}
	stageParametersEndpoint = endpoint{
		path: "/sessions/%s/logs/%s/parameters", what: "the stage's parameters", permission: viewLogs,
		ifMissing: "this release may not offer them",
	}
	resourcesEndpoint = endpoint{path: "/resources", what: "resources", permission: `the permission "View Resource"`, ifMissing: checkAddress}
	schedulesEndpoint = endpoint{
		path: "/scheduleLogs", what: "schedule logs", permission: `the permission "View Schedule"`,
		ifMissing: "they need Blue Prism 7.1 or later",
	}
	queuesEndpoint = endpoint{path: "/workqueues", what: "work queues", permission: viewQueues, ifMissing: checkAddress}
	itemsEndpoint  = endpoint{
		path: "/workqueues/%s/items", what: "queue items", permission: viewItems,
		ifMissing: "the queue may have been deleted",
	}
	itemEndpoint = endpoint{
		path: "/workqueues/%s/items/%s", what: "the item's data", permission: viewItems,
		ifMissing: "this release may not offer it, or the queue's key is kept on the application server",
	}
	licenceEndpoint = endpoint{
		path: "/dashboards/currentLimitsAndUsage", what: "the licence's limits", permission: "permission to view dashboards",
		ifMissing: "they need Blue Prism 7.2 or later",
	}
)
