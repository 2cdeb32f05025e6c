package bwtest

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	userID    = "5f1c1f0e-7a52-4c0b-9d55-3b6f0a7e2c11"
	isoMillis = "2006-01-02T15:04:05.000Z"
)

// object is JSON that the cloud passes on without understanding it.
type object = map[string]any

// Login is an item to put in the cloud.
type Login struct {
	Name, Username, Password, TOTP, Notes string
	URIs                                  []string
	// Fields are custom fields, by name.
	Fields            map[string]string
	Reprompt, Passkey bool
}

// Cloud stands in for Bitwarden's service. It stores ciphertext and never
// decrypts it.
type Cloud struct {
	keys keys

	mu        sync.Mutex
	ciphers   map[string]object
	revised   time.Time
	userKeyID any
	down      bool
	stamp     string
}

// Add stores a login as another device would, and returns its id.
func (c *Cloud) Add(item Login) string {
	seal := c.keys.seal
	var uris, fields, passkeys []object
	for _, uri := range item.URIs {
		uris = append(uris, object{"uri": seal(uri), "match": nil})
	}
	for name, value := range item.Fields {
		fields = append(fields, object{"type": 0, "name": seal(name), "value": seal(value)})
	}
	if item.Passkey {
		passkeys = append(passkeys, object{
			"credentialId": seal(uuid.NewString()), "keyType": seal("public-key"), "keyAlgorithm": seal("ECDSA"),
			"keyCurve": seal("P-256"), "keyValue": seal(PasskeyValue), "rpId": seal("example.test"),
			"counter": seal("0"), "discoverable": seal("true"), "creationDate": "2025-01-02T03:04:05.000Z",
		})
	}
	reprompt := 0
	if item.Reprompt {
		reprompt = 1
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	id := uuid.NewString()
	c.store(id, object{
		"type": 1, "name": seal(item.Name), "notes": seal(item.Notes), "reprompt": reprompt, "favorite": false, "fields": fields,
		"login": object{
			"username": seal(item.Username), "password": seal(item.Password), "totp": seal(item.TOTP),
			"uris": uris, "fido2Credentials": passkeys,
		},
	})
	return id
}

// Trashed reports whether an item is in the trash.
func (c *Cloud) Trashed(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ciphers[id]["deletedDate"] != nil
}

// SetDown starts or ends an outage.
func (c *Cloud) SetDown(down bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.down = down
}

// EndSessions logs a running bw serve out at its next sync, as a change of
// master password does.
func (c *Cloud) EndSessions() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stamp, c.revised = uuid.NewString(), time.Now()
}

func (c *Cloud) store(id string, cipher object) object {
	c.revised = time.Now()
	now := c.revised.UTC().Format(isoMillis)
	delete(cipher, "attachments") // bw sends {} and cannot read it back
	maps.Copy(cipher, object{
		"id": id, "creationDate": now, "revisionDate": now, "edit": true, "viewPassword": true,
		"collectionIds": []string{}, "permissions": object{"delete": true, "restore": true}, "organizationUseTotp": false,
	})
	c.ciphers[id] = cipher
	return cipher
}

// refusal is answered with status 400.
type refusal struct {
	Message string `json:"message"`
}

func (c *Cloud) handler() http.Handler {
	mux := http.NewServeMux()
	for route, answer := range map[string]func(*http.Request) any{
		"GET /api/config": func(*http.Request) any { return object{} },
		"POST /identity/accounts/prelogin/password": func(*http.Request) any {
			return object{"kdfSettings": object{"kdfType": 0, "iterations": kdfIterations}, "salt": Email}
		},
		"POST /identity/connect/token":                  c.token,
		"GET /api/accounts/revision-date":               func(*http.Request) any { return c.revised.UnixMilli() },
		"GET /api/sync":                                 c.sync,
		"POST /api/accounts/key-management/user-key-id": c.keepUserKeyID,
		"POST /api/ciphers":                             c.save,
		"PUT /api/ciphers/{id}":                         c.save,
		"PUT /api/ciphers/{id}/delete":                  c.trash,
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.down {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			body := answer(r)
			if body == nil {
				return
			}
			w.Header().Set("Content-Type", "application/json")
			if _, refused := body.(refusal); refused {
				w.WriteHeader(http.StatusBadRequest)
			}
			_ = json.NewEncoder(w).Encode(body) // bw reports a broken reply
		})
	}
	return mux
}

func (c *Cloud) unlockData() object {
	return object{"salt": Email, "kdf": object{"kdfType": 0, "iterations": kdfIterations}, "masterKeyEncryptedUserKey": c.keys.wrappedUser}
}

func (c *Cloud) token(r *http.Request) any {
	if r.FormValue("grant_type") == "password" && r.FormValue("password") != c.keys.loginHash {
		return refusal{"Wrong email or password."}
	}
	claims := must(json.Marshal(object{"sub": userID, "email": Email, "exp": time.Now().Add(time.Hour).Unix()}))
	return object{
		"access_token": "e30." + base64.RawURLEncoding.EncodeToString(claims) + ".x", "token_type": "Bearer", "refresh_token": "r",
		"Key": c.keys.wrappedUser, "Kdf": 0, "KdfIterations": kdfIterations,
		"AccountKeys":           object{"publicKeyEncryptionKeyPair": object{"wrappedPrivateKey": c.keys.wrappedPrivate, "publicKey": c.keys.public}},
		"UserDecryptionOptions": object{"HasMasterPassword": true, "MasterPasswordUnlock": c.unlockData()},
	}
}

func (c *Cloud) sync(*http.Request) any {
	return object{
		"profile":        object{"id": userID, "securityStamp": c.stamp},
		"ciphers":        slices.AppendSeq([]object{}, maps.Values(c.ciphers)),
		"userDecryption": object{"masterPasswordUnlock": c.unlockData(), "userKeyId": c.userKeyID},
	}
}

func (c *Cloud) keepUserKeyID(r *http.Request) any {
	var body object
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return refusal{err.Error()}
	}
	c.userKeyID = body["userKeyId"]
	return nil
}

func (c *Cloud) save(r *http.Request) any {
	var cipher object
	if err := json.NewDecoder(r.Body).Decode(&cipher); err != nil {
		return refusal{err.Error()}
	}
	id := r.PathValue("id")
	if id == "" {
		return c.store(uuid.NewString(), cipher)
	}
	if cipher["lastKnownRevisionDate"] != c.ciphers[id]["revisionDate"] {
		return refusal{"This copy of the item is out of date."}
	}
	return c.store(id, cipher)
}

func (c *Cloud) trash(r *http.Request) any {
	id := r.PathValue("id")
	cipher, found := c.ciphers[id]
	if !found {
		return refusal{"No such item."}
	}
	cipher["deletedDate"] = time.Now().UTC().Format(isoMillis)
	c.store(id, cipher)
	return nil
}
