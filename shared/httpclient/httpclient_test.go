package httpclient_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"example.com/rpa-mcp.git/shared/httpclient"
)

func TestAPrivateAuthorityIsTrustedAndARedirectStaysAtHome(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	home := httptest.NewTLSServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer home.Close()
	caFile := filepath.Join(t.TempDir(), "ca.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: home.Certificate().Raw})
	if err := os.WriteFile(caFile, append([]byte("\uFEFF"), certificate...), 0o600); err != nil {
		t.Fatal(err)
	}
	client, err := httpclient.New(caFile, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	reply, err := client.Get(home.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusTemporaryRedirect {
		t.Errorf("got %s", reply.Status)
	}
}

func TestBackoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		attempt := 1
		for httpclient.Backoff(t.Context(), attempt, 300*time.Millisecond) {
			attempt++
		}
		if waited := time.Since(began); attempt != 4 || waited != 1500*time.Millisecond {
			t.Errorf("%d attempts in %v", attempt, waited)
		}
		if httpclient.Backoff(t.Context(), 1, time.Hour) {
			t.Error("it waited an hour")
		}
	})
}
