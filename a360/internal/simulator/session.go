package simulator

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const tokenLife = 20 * time.Minute

// session holds the one live token: a login or a refresh kills the last.
type session struct {
	token   string
	expires time.Time
	claimed time.Duration
	// permissions are the account's actions on taskscheduling.
	permissions []string
}

// SetTokenClaim makes new tokens claim a shorter life than they have, so that a
// test sees them refreshed however slowly it runs. 0 restores the truth.
func (r *Room) SetTokenClaim(life time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session.claimed = life
}

// Evict ends the session, as a login from elsewhere does.
func (r *Room) Evict() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session.token = ""
}

func (s *session) issue() string {
	now := time.Now()
	s.expires = now.Add(tokenLife)
	exp := strconv.FormatFloat(float64(now.Unix())+cmp.Or(s.claimed, tokenLife).Seconds(), 'f', -1, 64)
	claims := fmt.Appendf(nil, `{"sub":"1","iat":%d,"exp":%s}`, now.Unix(), exp)
	s.token = "eyJhbGciOiJSUzUxMiJ9." + base64.RawURLEncoding.EncodeToString(claims) + "." + rand.Text()
	return s.token
}

func (r *Room) login(req *http.Request) any {
	var in struct{ Username, Password, APIKey string }
	switch err := json.NewDecoder(req.Body).Decode(&in); {
	case err != nil, in.Password != "" && in.APIKey != "":
		return badRequest("Give a password or an API key")
	case in.Username != Username, in.Password != Password && in.APIKey != APIKey:
		return failure{http.StatusUnauthorized, "UM1110", "Invalid credentials"}
	}
	permissions := []object{}
	for _, action := range r.session.permissions {
		// The specification capitalises these, and the help does not.
		permissions = append(permissions, object{"action": strings.ToUpper(action), "resourceType": "TaskScheduling"})
	}
	return object{"token": r.session.issue(), "ttlSeconds": "0", "user": object{"id": 1, "username": Username}, "permissions": permissions}
}

func (r *Room) refresh(*http.Request) any {
	return object{"token": r.session.issue(), "ttlSeconds": fmt.Sprint(tokenLife.Seconds())}
}

func (r *Room) logout(*http.Request) any {
	r.session.token = ""
	return nil
}

func (r *Room) authorized(endpoint func(*http.Request) any) func(*http.Request) any {
	return func(req *http.Request) any {
		switch token := req.Header.Get("X-Authorization"); {
		case token == "", req.Header.Get("Authorization") != "":
			return failure{http.StatusUnauthorized, "UM1117", "Access token expected in the 'X-Authorization' header"}
		case token != r.session.token, time.Now().After(r.session.expires):
			return failure{http.StatusUnauthorized, "UM.LoggedOut", "You have been logged out"}
		}
		return endpoint(req)
	}
}

// SetPermissions replaces the account's actions on taskscheduling. Runs need
// everyoneschedule, and schedules manageallschedules.
func (r *Room) SetPermissions(actions ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session.permissions = actions
}

// scoped serves a list that is empty, with a 200, for an account without the permission.
func scoped[T any](r *Room, t *table[T], permission string) func(*http.Request) any {
	return func(req *http.Request) any {
		if slices.Contains(r.session.permissions, permission) {
			return t.list(req)
		}
		return object{"page": object{"offset": 0, "total": 0, "totalFilter": 0}, "list": []any{}}
	}
}
