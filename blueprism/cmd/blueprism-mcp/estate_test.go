package main

import (
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/apisim"
	"example.com/rpa-mcp.git/blueprism/internal/simulator"
	"example.com/rpa-mcp.git/shared/mask/masktest"
)

// newEstateLab is set up for a simulated API, and for nothing else.
func newEstateLab(t *testing.T, calm bool) (*lab, *apisim.Server) {
	t.Helper()
	api, err := apisim.Start(func() (*apisim.Estate, error) {
		return apisim.Night(t.Context(), apisim.NightOptions{Now: time.Now(), Calm: calm})
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = api.Close() })
	l := newLab(t, simulator.Options{})
	l.env = []string{
		"BPDEV_DATA_DIR=" + l.dir, "BP_API_URL=" + api.APIURL, "BP_AUTH_URL=" + api.AuthURL,
		"BP_CLIENT_ID=" + apisim.ClientID, "BP_CLIENT_SECRET=" + api.ClientSecret,
	}
	return l, api
}

func TestEstateToolsNeedTheAPIOrTheDemo(t *testing.T) {
	t.Parallel()
	l, _ := newEstateLab(t, true)
	l.env = append(l.env, "BP_CLIENT_ID=", "CHROME_PATH="+filepath.Join(l.dir, "none"))
	l.cli(1, []string{"call", "bp_health", "{}"}, "set BP_CLIENT_ID")
	l.env = append(l.env, "BP_API_URL=")
	if output := l.cli(1, []string{"call", "bp_health", "{}"}); strings.Contains(output, "not set up") {
		t.Errorf("bp_health is offered without BP_API_URL: %s", output)
	}
	l.cli(1, []string{"call", "bp_explain_log", `{"session_id": "1"}`}, "BP_API_URL")
	l.cli(1, []string{"check"}, "BP_API_URL")
	l.cli(0, []string{"--demo", "call", "bp_health", "{}"}, "22 problems")
	l.cli(2, []string{"check", "--api-url", "https://me:pw@host.invalid"}, "BP_API_URL", "no login")
}

func TestCheck(t *testing.T) {
	t.Parallel()
	l, api := newEstateLab(t, true)
	l.cli(0, []string{"check"}, "healthy: 0 problems")
	l.cli(1, []string{"check", "--since", "7d"}, "terminated (1): Invoice Posting / Save Failed", "The disk is full", "next: bp_explain_log")
	api.Behave(apisim.Behaviour{Lacks: []string{"View Resource"}})
	l.cli(1, []string{"check"}, "unknown: ", "not checked: resources", "View Resource")

	l, _ = newEstateLab(t, false)
	var report struct{ Problems []struct{ Kind string } }
	if err := json.Unmarshal([]byte(l.cli(1, []string{"check", "--format", "json"})), &report); err != nil || len(report.Problems) != 22 {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestDoctorComparesShapesAndShowsNoValues(t *testing.T) {
	t.Parallel()
	l, api := newEstateLab(t, false)
	reports := l.cli(0, []string{"doctor"})
	if got := strings.Count(reports, "ok    API /"); got != 12 {
		t.Errorf("%d endpoints passed:\n%s", got, reports)
	}
	api.Behave(apisim.Behaviour{Release: "7.0", IgnoreSort: true, Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case strings.HasSuffix(r.URL.Path, "/resources"):
			_, _ = io.WriteString(w, `{"items": [{"id": "a", "name": "ROBOT-01", "attributes": "ROBOT-01", "resourceType": null}]}`)
		case strings.HasSuffix(r.URL.Path, "/items"):
			http.Error(w, `"ROBOT-01 may not"`, http.StatusForbidden)
		default:
			return false
		}
		return true
	}})
	reports += l.cli(0, []string{"doctor"}, "displayStatus is missing, attributes is an unexpected string", "7.1 or later", "Queue Management", "ignores sortBy")
	l.env = append(l.env, "BP_CLIENT_SECRET=mistyped")
	reports += l.cli(1, []string{"doctor"}, "FAIL  API /connect/token", "BP_CLIENT_SECRET")
	for _, value := range []string{"ROBOT", "Invoice", "CASE-", "127.0.0.1", apisim.ClientID, api.ClientSecret, "mistyped"} {
		if strings.Contains(reports, value) {
			t.Errorf("%q is in the report:\n%s", value, reports)
		}
	}
}

func TestTheClientSecretAndTokenAreInNoReplyOrLog(t *testing.T) {
	t.Parallel()
	l, api := newEstateLab(t, true)
	refuse := func(method string, say func(*http.Request) string) {
		api.Behave(apisim.Behaviour{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method == method {
				w.WriteHeader(http.StatusBadRequest)
				_ = json.NewEncoder(w).Encode("refused " + say(r))
			}
			return r.Method == method
		}})
	}
	refuse(http.MethodGet, func(r *http.Request) string { return r.Header.Get("Authorization") })
	l.cli(1, []string{"check"}, "refused Bearer ***)")

	l.env = append(l.env, "BP_CLIENT_SECRET="+masktest.Password)
	masktest.Check(t, masktest.Spellings(), "***", func(text string) string {
		refuse(http.MethodPost, func(*http.Request) string { return text })
		// The output is standard output and standard error together.
		return l.cli(1, []string{"call", "bp_health", "{}"}, "refused")
	})
}

func TestAPrivateAuthorityAndAProxy(t *testing.T) {
	t.Parallel()
	l, api := newEstateLab(t, true)
	target, err := url.Parse(api.APIURL)
	if err != nil {
		t.Fatal(err)
	}
	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(target))
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	front.StartTLS()
	defer front.Close()
	l.env = append(l.env, "BP_API_URL="+front.URL)
	l.cli(1, []string{"check"}, "not trusted", "BP_CA_FILE")
	l.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})))
	l.cli(0, []string{"check", "--ca-file", "ca.pem"}, "healthy")

	// The simulator answers for any host, so it can stand as the proxy to one that does not exist.
	l.env = append(l.env, "BP_API_URL=http://api.invalid", "HTTP_PROXY="+api.APIURL, "NO_PROXY=", "no_proxy=")
	l.cli(0, []string{"check"}, "healthy")
}
