// Package totp computes one-time codes from secrets as Bitwarden spells them.
package totp

import (
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	// MinLife is how long a code that is handed out stays valid at least, so
	// that it can be typed and sent. A short period gets half of its length.
	MinLife = 5 * time.Second

	base32Alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	steamAlphabet  = "23456789BCDFGHJKMNPQRTVWXY"
	steamLength    = 5
	maxDigits      = 10
)

// Generator makes the codes of one secret.
type Generator struct {
	// Seed is the base32 part of the secret, as it was written.
	Seed string

	key    []byte
	hash   func() hash.Hash
	digits int
	period int64
	steam  bool
}

// Parse reads bare base32, an otpauth:// URL or steam://BASE32. It forgives
// what Bitwarden forgives, so that both show the same code.
func Parse(secret string) (Generator, error) {
	g := Generator{Seed: strings.TrimSpace(secret), hash: sha1.New, digits: 6, period: 30}
	switch scheme, rest, _ := strings.Cut(g.Seed, "://"); strings.ToLower(scheme) {
	case "steam":
		g.Seed, g.steam = rest, true
	case "otpauth":
		_, query, _ := strings.Cut(rest, "?")
		g.configure(query)
	}
	if g.key = decodeBase32(g.Seed); len(g.key) == 0 {
		return Generator{}, errors.New("the TOTP secret holds no key; give base32, an otpauth:// URL with a secret, or steam://BASE32")
	}
	return g, nil
}

func (g *Generator) configure(query string) {
	query, _, _ = strings.Cut(query, "#")
	values, _ := url.ParseQuery(query) // a malformed pair, such as an issuer with a bare %, is skipped
	g.Seed = ""
	for name := range values {
		value := values.Get(name)
		number, err := strconv.ParseUint(value, 10, 32)
		switch name = strings.ToLower(name); {
		case name == "secret":
			g.Seed = value
		case name == "digits" && err == nil && number > 0:
			g.digits = int(min(number, maxDigits))
		case name == "period" && err == nil:
			g.period = int64(max(number, 1))
		case name == "algorithm" && strings.EqualFold(value, "SHA256"):
			g.hash = sha256.New
		case name == "algorithm" && strings.EqualFold(value, "SHA512"):
			g.hash = sha512.New
		}
	}
}

// decodeBase32 drops foreign characters and spare bits, which encoding/base32 refuses.
func decodeBase32(text string) (key []byte) {
	buffer, bits := 0, 0
	for _, r := range strings.ToUpper(text) {
		value := strings.IndexRune(base32Alphabet, r)
		if value < 0 {
			continue
		}
		buffer, bits = buffer<<5|value, bits+5
		if bits >= 8 {
			bits -= 8
			key = append(key, byte(buffer>>bits))
		}
	}
	return key
}

// At returns the code that is valid at a time (RFC 6238).
func (g Generator) At(t time.Time) string {
	mac := hmac.New(g.hash, g.key)
	mac.Write(binary.BigEndian.AppendUint64(nil, uint64(t.Unix()/g.period)))
	sum := mac.Sum(nil)
	value := uint64(binary.BigEndian.Uint32(sum[sum[len(sum)-1]&0xf:]) & math.MaxInt32)
	if !g.steam {
		return fmt.Sprintf("%0*d", g.digits, value%uint64(math.Pow10(g.digits)))
	}
	code := make([]byte, steamLength)
	for i := range code {
		code[i] = steamAlphabet[value%uint64(len(steamAlphabet))]
		value /= uint64(len(steamAlphabet))
	}
	return string(code)
}

// Fresh returns the current code, or waits for the next if it is about to expire.
func (g Generator) Fresh(ctx context.Context) (string, error) {
	now := time.Now()
	next := time.Unix((now.Unix()/g.period+1)*g.period, 0)
	left := next.Sub(now)
	if left >= min(MinLife, time.Duration(g.period)*time.Second/2) {
		return g.At(now), nil
	}
	select {
	case <-time.After(left):
		return g.At(next), nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
