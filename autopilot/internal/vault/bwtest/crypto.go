package bwtest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
)

// kdfIterations is the fewest that bw accepts.
const kdfIterations = 5000

// keys is what Bitwarden derives from a master password on signing up.
type keys struct {
	user                   []byte
	loginHash, wrappedUser string
	wrappedPrivate, public string
}

func newKeys() keys {
	master := must(pbkdf2.Key(sha256.New, MasterPassword, []byte(Email), kdfIterations, 32))
	stretched := append(must(hkdf.Expand(sha256.New, master, "enc", 32)), must(hkdf.Expand(sha256.New, master, "mac", 32))...)
	user := random(64)
	pair := must(rsa.GenerateKey(rand.Reader, 2048))
	return keys{
		user:           user,
		loginHash:      b64(must(pbkdf2.Key(sha256.New, string(master), []byte(MasterPassword), 1, 32))),
		wrappedUser:    encrypt(stretched, user),
		wrappedPrivate: encrypt(user, must(x509.MarshalPKCS8PrivateKey(pair))),
		public:         b64(must(x509.MarshalPKIXPublicKey(&pair.PublicKey))),
	}
}

// seal encrypts a field of an item. An empty field is null.
func (k keys) seal(text string) any {
	if text == "" {
		return nil
	}
	return encrypt(k.user, []byte(text))
}

// encrypt makes Bitwarden's type 2 string: AES-256-CBC, then HMAC-SHA256.
func encrypt(key, data []byte) string {
	padding := aes.BlockSize - len(data)%aes.BlockSize
	sealed := append(bytes.Clone(data), bytes.Repeat([]byte{byte(padding)}, padding)...)
	iv := random(aes.BlockSize)
	cipher.NewCBCEncrypter(must(aes.NewCipher(key[:32])), iv).CryptBlocks(sealed, sealed)
	mac := hmac.New(sha256.New, key[32:])
	mac.Write(iv)
	mac.Write(sealed)
	return "2." + b64(iv) + "|" + b64(sealed) + "|" + b64(mac.Sum(nil))
}

func random(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.Read(data) // never fails
	return data
}

func b64(data []byte) string { return base64.StdEncoding.EncodeToString(data) }

// must is for calls that fail only on a wrong constant.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
