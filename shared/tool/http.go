package tool

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/server"
)

// HTTPPath is where [Server.HTTPHandler] answers.
const HTTPPath = "/mcp"

// HTTPHandler serves streamable HTTP to requests that carry the bearer token.
// A request from a web page is refused unless the page is on loopback or its
// origin is listed.
func (s *Server) HTTPHandler(token string, origins []string) http.Handler {
	streamable := server.NewStreamableHTTPServer(s.build(),
		server.WithStreamableHTTPLogger(s.log()),
		server.WithSessionIdleTTL(time.Hour),
		// Room for the adapter to name an oversized argument itself.
		server.WithMaxRequestBodyBytes(8*MaxArguments))
	// Comparing digests hides the token's length as well as its content.
	want := sha256.Sum256([]byte(token))
	mux := http.NewServeMux()
	mux.HandleFunc(HTTPPath, func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); origin != "" && !onLoopback(origin) && !slices.Contains(origins, origin) {
			refuse(w, "this Origin is not allowed", http.StatusForbidden)
			return
		}
		scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(credential))
		if token == "" || !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, "send the server's token as Authorization: Bearer TOKEN", http.StatusUnauthorized)
			return
		}
		streamable.ServeHTTP(w, r)
	})
	return mux
}

// refuse answers and hangs up. Left to itself, net/http would first wait for
// the rest of the request's body.
func refuse(w http.ResponseWriter, reason string, status int) {
	w.Header().Set("Connection", "close")
	http.Error(w, reason, status)
	_ = http.NewResponseController(w).SetReadDeadline(time.Now()) // a test's recorder has no deadlines
}

func onLoopback(origin string) bool {
	u, err := url.Parse(origin)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}
