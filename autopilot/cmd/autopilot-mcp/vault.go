package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"example.com/rpa-mcp.git/autopilot/internal/login"
	"example.com/rpa-mcp.git/autopilot/internal/masterkey"
	"example.com/rpa-mcp.git/autopilot/internal/vault"
	"example.com/rpa-mcp.git/shared/cli"
)

const maxMasterPassword = 4096

// openVault wires the vault, and has its guard watch every script.
func (s *service) openVault() {
	s.filler = &login.Filler{
		Vault: vault.New(s.config.Vault, s.dataDir, s.secrets, s.log),
		Guard: login.NewGuard(s.config.Guard, s.dataDir, s.secrets),
	}
	s.profiles.GuardScripts(s.filler.Guard.Script)
	s.closers = append(s.closers, func() error {
		s.filler.Vault.Close()
		return nil
	})
}

func vaultCommand() cli.Command[config] {
	return cli.Command[config]{
		Name: "vault", Args: "store|check|forget", Run: runVault,
		Summary: "Keep Bitwarden's master password in the keyring, read from a hidden prompt or standard input",
	}
}

func keyringHelperCommand() cli.Command[config] {
	return cli.Command[config]{Name: masterkey.HelperCommand, Hidden: true, Run: func(_ context.Context, env env, _ []string) error {
		return masterkey.ServeHelper(env.Stdin, env.Stdout)
	}}
}

func masterKeys(env env) (masterkey.Store, error) {
	dir, err := dataDir(env)
	return masterkey.New(env.Config.Vault.Keyring, dir), err
}

func runVault(ctx context.Context, env env, args []string) error {
	if len(args) != 1 {
		return cli.ErrUsage
	}
	keys, err := masterKeys(env)
	if err != nil {
		return err
	}
	const smokeTest = "To try it on the vault, run: autopilot-mcp call vault_status"
	var report string
	switch args[0] {
	case "store":
		var password string
		if password, err = readPassword(ctx, env.Process); err == nil {
			err = keys.Set(ctx, password)
		}
		report = fmt.Sprintf("Stored the master password in %s.\n%s", keys, smokeTest)
	case "check":
		_, err = keys.Get(ctx)
		report = fmt.Sprintf("A master password is stored in %s.\n%s", keys, smokeTest)
	case "forget":
		report = fmt.Sprintf("Removed the master password from %s.", keys)
		if err = keys.Forget(ctx); errors.Is(err, masterkey.ErrNotStored) {
			report, err = fmt.Sprintf("There is no master password in %s.", keys), nil
		}
	default:
		return cli.ErrUsage
	}
	if err == nil {
		fmt.Fprintln(env.Stdout, report)
	}
	return err
}

// readPassword prompts on a terminal, and otherwise takes the first line of input.
func readPassword(ctx context.Context, p cli.Process) (string, error) {
	read := func() ([]byte, error) {
		return bufio.NewReader(io.LimitReader(p.Stdin, maxMasterPassword)).ReadBytes('\n')
	}
	if file, ok := p.Stdin.(*os.File); ok {
		fd := int(file.Fd())
		if state, err := term.GetState(fd); err == nil {
			fmt.Fprint(p.Stderr, "Bitwarden master password: ")
			defer fmt.Fprintln(p.Stderr)
			// An interrupt would otherwise leave the terminal without echo.
			defer func() { _ = term.Restore(fd, state) }()
			read = func() ([]byte, error) { return term.ReadPassword(fd) }
		}
	}
	var line []byte
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil && !errors.Is(err, io.EOF) {
			return "", fmt.Errorf("read the master password: %w", err)
		}
	}
	password := strings.TrimRight(strings.TrimPrefix(string(line), "\uFEFF"), "\r\n")
	switch {
	case password == "":
		return "", errors.New("the master password is empty, so nothing was stored")
	case len(line) >= maxMasterPassword || !utf8.ValidString(password) || strings.ContainsRune(password, 0):
		return "", fmt.Errorf("the master password must be one line of UTF-8 text under %d bytes, so nothing was stored", maxMasterPassword)
	}
	return password, nil
}

// vaultChecks are optional, since the browser tools work without a vault.
func vaultChecks(ctx context.Context, env env) []cli.Check {
	account, bwErr := vault.Inspect(ctx, env.Config.Vault)
	keys, keyErr := masterKeys(env)
	if keyErr == nil {
		_, keyErr = keys.Get(ctx)
	}
	return []cli.Check{
		splitFix(cli.Check{Name: "Bitwarden", Detail: "bw is logged in as " + account.Email, Err: bwErr, Optional: true}),
		splitFix(cli.Check{Name: "master password", Detail: "stored in " + keys.String(), Err: keyErr, Optional: true}),
	}
}

// splitFix moves the next action, with which the vault's errors end, to the check's fix.
func splitFix(check cli.Check) cli.Check {
	if check.Err != nil {
		if cause, fix, found := strings.Cut(check.Err.Error(), "; "); found {
			check.Err, check.Fix = errors.New(cause), fix
		}
	}
	return check
}
