// Package httpclient makes the HTTP client for a vendor's API: one that trusts a
// private authority, honours the proxy variables, and keeps a token with its host.
package httpclient

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// A read is tried maxAttempts times, with waits that double from firstBackoff.
	maxAttempts  = 4
	firstBackoff = 200 * time.Millisecond
	// maxRetryAfter is the longest wait that a tool call can afford.
	maxRetryAfter = 30 * time.Second
)

// New returns a client that also trusts the authorities in caFile, if that is not
// empty. It follows a redirect only within the origin of the request, because
// net/http would carry custom headers, and a login's body, anywhere.
func New(caFile string, timeout time.Duration) (*http.Client, error) {
	roots, err := Authorities(caFile)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	return &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: checkRedirect}, nil
}

// Authorities returns the system's authorities and those of a PEM file. With no
// file it returns nil, which stands for the system's.
func Authorities(caFile string) (*x509.CertPool, error) {
	certificates, err := Certificates(caFile)
	if len(certificates) == 0 {
		return nil, err
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool, nil
}

// Certificates returns those of a PEM file, or none if no file is named.
func Certificates(caFile string) ([]*x509.Certificate, error) {
	if caFile == "" {
		return nil, nil
	}
	text, err := os.ReadFile(caFile)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return nil, err
	}
	var certificates []*x509.Certificate
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, certificate)
		}
	}
	if len(certificates) == 0 {
		return nil, errors.New("it holds no PEM certificate; export the authority's certificate as Base-64")
	}
	return certificates, nil
}

// IsAddress reports whether text is an http or https address with no login in it.
func IsAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Hostname() != "" && u.User == nil && (u.Scheme == "https" || u.Scheme == "http")
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if next.URL.Scheme == first.URL.Scheme && strings.EqualFold(next.URL.Host, first.URL.Host) && len(via) < 5 {
		return nil
	}
	return http.ErrUseLastResponse
}

// Fault is why a request got no whole reply.
type Fault int

// The faults that call for different advice.
const (
	Unreachable Fault = iota
	Untrusted
	TimedOut
	ClosedEarly
)

// Classify returns the fault behind a client's error, and its cause without the
// request's address.
func Classify(err error) (Fault, error) {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	switch {
	case untrusted:
		return Untrusted, err
	case isNetwork && network.Timeout():
		return TimedOut, err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF), isOperation && operation.Op == "read":
		return ClosedEarly, err
	}
	return Unreachable, err
}

// RetryAfter returns the wait that a reply asks for, or 0.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	return 0
}

// Backoff waits after a failed attempt, counted from 1, and reports whether to
// make another. retryAfter is the least wait that the server asked for.
func Backoff(ctx context.Context, attempt int, retryAfter time.Duration) bool {
	if attempt >= maxAttempts || retryAfter > maxRetryAfter {
		return false
	}
	select {
	case <-time.After(max(retryAfter, firstBackoff<<(attempt-1))):
		return true
	case <-ctx.Done():
		return false
	}
}
