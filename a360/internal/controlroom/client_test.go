package controlroom_test

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
)

const runPath = "/execution/run"

func start(t *testing.T) (*roomtest.Room, *controlroom.Client) {
	room := roomtest.Start(t)
	room.AddRuns(roomtest.Run("run", "COMPLETED", time.Hour))
	return room, room.Estate().Room
}

func read(t *testing.T, c *controlroom.Client) error {
	_, err := c.Execution(t.Context(), "run")
	return err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRequests(t *testing.T, room *roomtest.Room, suffix string, want int) {
	t.Helper()
	if got := room.Requests(suffix); got != want {
		t.Errorf("%d requests to %s, want %d", got, suffix, want)
	}
}

func TestConfigValidate(t *testing.T) {
	notPEM := filepath.Join(t.TempDir(), "ca.der")
	check(t, os.WriteFile(notPEM, []byte{0x30, 0x82}, 0o600))
	for _, tc := range []struct {
		config controlroom.Config
		want   string
	}{
		{controlroom.Config{APIKey: "a", Password: "b"}, "both set"},
		{controlroom.Config{URL: "cr.example.com"}, "A360_CONTROL_ROOM_URL"},
		{controlroom.Config{URL: "https://me:hunter2@cr.example.com"}, "no login"},
		{controlroom.Config{CAFile: notPEM}, "no PEM"},
		{controlroom.Config{CAFile: notPEM + "x"}, "A360_CA_FILE"},
	} {
		tc.config.Timeout = time.Second
		roomtest.WantError(t, tc.config.Validate(), tc.want)
	}
	pasted := controlroom.Config{URL: "https://CR.example.com/#/home", Username: "Sam"}
	if pasted.AccountKey() != (controlroom.Config{URL: "https://cr.example.com", Username: "sam"}).AccountKey() {
		t.Error("one account has two keys")
	}
	if pasted.AccountKey() == (controlroom.Config{URL: pasted.URL, Username: "kim"}).AccountKey() {
		t.Error("two accounts share a key")
	}
}

func TestSessionLifeCycle(t *testing.T) {
	room, c := start(t)
	check(t, c.Close())
	wantRequests(t, room, "", 0)
	check(t, read(t, c))

	room.Evict()
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() {
			if err := read(t, c); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	wantRequests(t, room, "/authentication", 2)

	room.Answer(http.StatusUnauthorized, "", runPath)
	roomtest.WantError(t, read(t, c), "401", "account of its own")
	wantRequests(t, room, "/authentication", 3)

	check(t, c.Login(t.Context()))
	check(t, c.Close())
	wantRequests(t, room, "/logout", 1)
}

func TestLogin(t *testing.T) {
	room, _ := start(t)
	room.Config.APIKey, room.Config.Password = "", simulator.Password
	check(t, read(t, room.Estate().Room))

	room.Config.Password = "hunter2"
	room.Answer(http.StatusBadRequest, `{"code":7,"message":"hunter2 is wrong"}`, "/authentication")
	err := read(t, room.Estate().Room)
	roomtest.WantError(t, err, "login failed", "7 … is wrong", "A360_PASSWORD")
	if errors.Is(err, controlroom.ErrNotFound) {
		t.Error("a refused login was taken for a missing run")
	}
	wantRequests(t, room, "/authentication", 2)
}

func TestOlderReleaseHasOnlyTheV1Login(t *testing.T) {
	var refreshBody atomic.Value
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/authentication", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"token":"a.eyJpYXQiOjEsImV4cCI6MS4wMDF9.b"}`) // lives a millisecond
	})
	mux.HandleFunc("POST /v1/authentication/token", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		refreshBody.Store(string(body))
		fmt.Fprint(w, `{"token":"opaque"}`)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	c, err := controlroom.New(controlroom.Config{URL: server.URL, Username: "u", APIKey: "k"})
	check(t, err)
	check(t, c.Login(t.Context()))
	time.Sleep(2 * time.Millisecond)
	check(t, c.Login(t.Context()))
	if got := fmt.Sprint(refreshBody.Load()); !strings.HasPrefix(got, `{"token":"a.`) {
		t.Errorf("the refresh sent %s", got)
	}
}

func TestReadsAreRetried(t *testing.T) {
	for name, tc := range map[string]struct {
		status, failures, requests int
		retryAfter, err            string
		wait                       time.Duration
	}{
		"passing":      {status: 502, failures: 2, requests: 3},
		"lasting":      {status: 500, failures: 99, requests: 4, err: "HTTP 500"},
		"told to wait": {status: 429, failures: 1, requests: 2, retryAfter: "1", wait: time.Second},
		"too long":     {status: 429, failures: 1, requests: 1, retryAfter: "3600", err: "in 3600 seconds"},
		"as a date":    {status: 503, failures: 1, requests: 1, retryAfter: time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), err: "Retry-After"},
		"our fault":    {status: 409, failures: 1, requests: 1, err: "HTTP 409"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			room, c := start(t)
			room.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				fails := strings.HasSuffix(r.URL.Path, runPath) && room.Requests(runPath) <= tc.failures
				if fails {
					w.Header().Set("Retry-After", tc.retryAfter)
					w.WriteHeader(tc.status)
				}
				return fails
			})
			began := time.Now()
			if err := read(t, c); tc.err == "" {
				check(t, err)
			} else {
				roomtest.WantError(t, err, tc.err)
			}
			if time.Since(began) < tc.wait {
				t.Error("Retry-After was not honoured")
			}
			wantRequests(t, room, runPath, tc.requests)
		})
	}
}

func TestBadRepliesAreExplained(t *testing.T) {
	room, c := start(t)
	for _, tc := range []struct {
		status     int
		body, want string
	}{
		{403, `{"code":"forbidden"}`, "View my activity"},
		{403, "<html>Blocked</html>", "gateway"},
		{200, "\n<!DOCTYPE html><title>Sign in</title>", "HTML page"},
		{404, "<html>nginx</html>", "HTML page"},
		{200, `{"id":"run","sta`, "truncated"},
		{200, `[1]`, "not the JSON expected"},
		{200, `{}`, "not found"},
		{409, `{"message":"bad header token=abc123"}`, "token=…"},
	} {
		room.Answer(tc.status, tc.body, runPath)
		roomtest.WantError(t, read(t, c), tc.want)
	}
	for length, want := range map[string]string{"99999999999": "too large", "100": "truncated"} {
		room.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Content-Length", length)
			fmt.Fprint(w, "{")
			return true
		})
		roomtest.WantError(t, read(t, c), want)
	}
	room.Intercept(nil)
	check(t, read(t, c))
}

func TestSlowAndAbsentControlRoom(t *testing.T) {
	room, _ := start(t)
	room.Config.Timeout = 20 * time.Millisecond
	release := make(chan struct{})
	defer close(release)
	room.Intercept(func(http.ResponseWriter, *http.Request) bool { <-release; return true })
	roomtest.WantError(t, read(t, room.Estate().Room), "timed out", "A360_REQUEST_TIMEOUT")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := room.Estate().Room.Execution(ctx, "run"); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
	room.Close()
	room.Config.Timeout = time.Minute
	if err := read(t, room.Estate().Room); !errors.Is(err, controlroom.ErrUnavailable) {
		t.Errorf("a closed port gave %v", err)
	}
}

func TestRedirectsStayOnTheHost(t *testing.T) {
	room, c := start(t)
	elsewhere := roomtest.Start(t)
	redirect := func(from, to string) {
		room.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if strings.HasSuffix(r.URL.Path, from) {
				http.Redirect(w, r, to, http.StatusTemporaryRedirect)
			}
			return strings.HasSuffix(r.URL.Path, from)
		})
	}
	redirect("/authentication", elsewhere.URL+"/v2/authentication")
	roomtest.WantError(t, read(t, c), "redirect", elsewhere.URL)
	redirect(runPath, elsewhere.URL+"/v3/activity"+runPath)
	roomtest.WantError(t, read(t, c), "redirect")
	wantRequests(t, elsewhere, "", 0)

	redirect("/moved", "/v3/activity"+runPath)
	_, err := c.Execution(t.Context(), "moved")
	check(t, err)
}

func TestPrivateAuthority(t *testing.T) {
	room, _ := start(t)
	target, err := url.Parse(room.URL)
	check(t, err)
	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(target))
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	front.StartTLS()
	defer front.Close()
	room.Config.URL = front.URL
	roomtest.WantError(t, read(t, room.Estate().Room), "not trusted", "A360_CA_FILE")

	room.Config.CAFile = filepath.Join(t.TempDir(), "ca.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})
	asNotepadSavesIt := "\ufeff" + strings.ReplaceAll(string(certificate), "\n", "\r\n")
	check(t, os.WriteFile(room.Config.CAFile, []byte(asNotepadSavesIt), 0o600))
	check(t, read(t, room.Estate().Room))
}

func TestDeployOnAReleaseWithoutV4(t *testing.T) {
	room, c := start(t)
	sent := make(chan string, 1)
	room.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		switch r.URL.Path {
		case "/v4/automations/deploy":
			http.NotFound(w, r)
		case "/v3/automations/deploy":
			body, _ := io.ReadAll(r.Body)
			sent <- string(body)
			fmt.Fprint(w, `{"deploymentId":"d1"}`)
		}
		return strings.HasSuffix(r.URL.Path, "/deploy")
	})
	id, err := c.Deploy(t.Context(), controlroom.Deployment{FileID: 7, RunAs: []int64{21}})
	check(t, err)
	if got := id + <-sent; got != `d1{"fileId":7,"runAsUserIds":[21]}` {
		t.Errorf("got %s", got)
	}
}
