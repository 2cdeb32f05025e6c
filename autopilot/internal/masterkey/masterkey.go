// Package masterkey keeps Bitwarden's master password in a keyring.
package masterkey

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/99designs/keyring"

	"example.com/rpa-mcp.git/autopilot/internal/masterkey/nobus"
)

// By now keyring has initialized.
var _ = nobus.Restore()

const (
	service = "autopilot-mcp"
	key     = "bw_master"
)

// ErrNotStored means that the keyring works but holds no master password.
var ErrNotStored = errors.New("no master password is stored; run `autopilot-mcp vault store` in a terminal")

// Config chooses the keyring.
type Config struct {
	Backend    string `env:"AUTOPILOT_KEYRING" default:"os" enum:"os,file" help:"Where the master password is kept: the system's keyring, or an encrypted file in the data folder"`
	Passphrase string `env:"AUTOPILOT_KEYRING_PASSPHRASE" secret:"true" help:"Encrypts the file keyring"`
}

// Store is the master password's place in a keyring.
type Store struct {
	config Config
	dir    string
}

// New returns a store without opening it. A file keyring lives under dataDir.
func New(config Config, dataDir string) Store {
	return Store{config, filepath.Join(dataDir, "keyring")}
}

// String says where the password is kept.
func (s Store) String() string {
	if s.isFile() {
		return "the file keyring in " + s.dir
	}
	return "the system's keyring"
}

// Get returns the password, or [ErrNotStored].
func (s Store) Get(ctx context.Context) (string, error) {
	return s.do(ctx, request{Operation: get})
}

// Set stores or replaces the password.
func (s Store) Set(ctx context.Context, password string) error {
	_, err := s.do(ctx, request{Operation: set, Password: password})
	return err
}

// Forget removes the password, or returns [ErrNotStored].
func (s Store) Forget(ctx context.Context) error {
	_, err := s.do(ctx, request{Operation: forget})
	return err
}

func (s Store) isFile() bool { return s.config.Backend == "file" }

func (s Store) do(ctx context.Context, r request) (password string, err error) {
	advice := "unlock it or, if this machine has none, set AUTOPILOT_KEYRING=file and AUTOPILOT_KEYRING_PASSPHRASE"
	switch {
	case s.isFile():
		advice = "set AUTOPILOT_KEYRING_PASSPHRASE to the passphrase that `autopilot-mcp vault store` uses"
		password, err = s.inFile(r)
	case runtime.GOOS == "linux":
		password, err = r.inHelper(ctx)
	default:
		password, err = r.inSystem()
	}
	if err != nil && !errors.Is(err, ErrNotStored) {
		return "", fmt.Errorf("cannot use %s: %w; %s", s, err, advice)
	}
	return password, err
}

func (s Store) inFile(r request) (string, error) {
	if s.config.Passphrase == "" && r.Operation != forget {
		return "", errors.New("it has no passphrase")
	}
	// keyring would create the folder even to read from it.
	if _, err := os.Stat(s.dir); errors.Is(err, fs.ErrNotExist) && r.Operation != set {
		return "", ErrNotStored
	}
	return r.in(keyring.Config{
		AllowedBackends:  []keyring.BackendType{keyring.FileBackend},
		FileDir:          s.dir,
		FilePasswordFunc: keyring.FixedStringPrompt(s.config.Passphrase),
	})
}

type operation string

const (
	get    operation = "get"
	set    operation = "set"
	forget operation = "forget"
)

type request struct {
	Operation operation
	Password  string
}

func (r request) inSystem() (string, error) {
	return r.in(keyring.Config{
		AllowedBackends: []keyring.BackendType{keyring.WinCredBackend, keyring.KeychainBackend, keyring.SecretServiceBackend, keyring.KWalletBackend},
		ServiceName:     service,
		// Any other collection would have to be created, at a graphical prompt.
		LibSecretCollectionName:  "login",
		KeychainTrustApplication: true,
	})
}

func (r request) in(config keyring.Config) (string, error) {
	ring, err := keyring.Open(config)
	if err != nil {
		return "", errors.New("none is available")
	}
	var item keyring.Item
	switch r.Operation {
	case get:
		item, err = ring.Get(key)
	case set:
		err = ring.Set(keyring.Item{Key: key, Data: []byte(r.Password), Label: service + ": Bitwarden master password"})
	case forget:
		err = ring.Remove(key)
	}
	if errors.Is(err, keyring.ErrKeyNotFound) || errors.Is(err, fs.ErrNotExist) {
		return "", ErrNotStored
	}
	return string(item.Data), err
}
