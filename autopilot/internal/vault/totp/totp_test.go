package totp_test

import (
	"encoding/base32"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/vault/totp"
)

// rfcKey returns the key of RFC 6238's test vectors, which differs in length by hash.
func rfcKey(length int) string {
	return base32.StdEncoding.EncodeToString([]byte(strings.Repeat("1234567890", 7)[:length]))
}

func parse(t *testing.T, secret string) totp.Generator {
	t.Helper()
	generator, err := totp.Parse(secret)
	if err != nil {
		t.Fatalf("Parse(%q): %v", secret, err)
	}
	return generator
}

func TestSpellings(t *testing.T) {
	key, url := rfcKey(20), "otpauth://totp/Shop:ann%?secret="
	// At 59 s, RFC 4226 gives this key the 31-bit value 1094287082.
	for secret, want := range map[string]string{
		key: "287082",
		" gezd gnbv-gy3t qojq\u00a0gezd gnbv gy3t qojq== 0": "287082",
		key + "A":                                        "287082",
		url + key + "&issuer=100%&digits=8":              "94287082",
		"OTPAUTH://HOTP/x?Digits=12&SECRET=" + key:       "1094287082",
		url + key + "&digits=0&algorithm=MD5":            "287082",
		url + key + "&encoder=steam":                     "287082",
		url + key + "&period=60":                         "755224",
		url + rfcKey(32) + "&digits=8&algorithm=sha256":  "46119246",
		url + rfcKey(64) + "&digits=8&algorithm=SHA512#": "90693936",
		"steam://" + key:                                 "PV9M4",
	} {
		if got := parse(t, secret).At(time.Unix(59, 0)); got != want {
			t.Errorf("%q gives %s, want %s", secret, got, want)
		}
	}
	if got := parse(t, url+key+"&period=0").At(time.Unix(1, 0)); got != "287082" {
		t.Errorf("period 0 gives %s in its second second", got)
	}
}

func TestASecretWithoutAKeyIsRefused(t *testing.T) {
	for _, secret := range []string{"", "0189!", "steam://", "otpauth://totp/Shop?issuer=Shop"} {
		if _, err := totp.Parse(secret); err == nil {
			t.Errorf("Parse(%q) succeeded", secret)
		}
	}
}

func TestCaseAndSeparatorsDoNotChangeACode(t *testing.T) {
	random, at := rand.New(rand.NewPCG(3, 4)), time.Unix(1_700_000_000, 0)
	for range 100 {
		key := make([]byte, 1+random.IntN(40))
		for i := range key {
			key[i] = byte(random.Uint())
		}
		clean := base32.StdEncoding.EncodeToString(key)
		cut := random.IntN(len(clean))
		if typed := strings.ToLower(clean[:cut]) + " -" + strings.TrimRight(clean[cut:], "="); parse(t, typed).At(at) != parse(t, clean).At(at) {
			t.Errorf("%q and %q give different codes", typed, clean)
		}
	}
}

func TestFreshWaitsOutAnExpiringCode(t *testing.T) {
	generator := parse(t, rfcKey(20))
	for age, wait := range map[time.Duration]time.Duration{0: 0, 25 * time.Second: 0, 26 * time.Second: 4 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(age) // the clock starts at the beginning of a period
			start := time.Now()
			code, err := generator.Fresh(t.Context())
			if err != nil || time.Since(start) != wait || code != generator.At(time.Now().Add(totp.MinLife-1)) {
				t.Errorf("at %s: %s, %v after %s", age, code, err, time.Since(start))
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add("otpauth://totp/x?secret=AB&digits=9&period=7&algorithm=SHA512")
	f.Fuzz(func(t *testing.T, secret string) {
		if generator, err := totp.Parse(secret); err == nil {
			if code := generator.At(time.Unix(59, 0)); code == "" || len(code) > 10 {
				t.Errorf("%q gives %q", secret, code)
			}
		}
	})
}
