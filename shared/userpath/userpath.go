// Package userpath reads paths as people paste them and as Windows shells pass them.
package userpath

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// escapedClosingQuote is an argument typed as "C:\My Bots\". Windows reads the \"
// as a literal quote, and takes the rest of the line for the same argument.
var escapedClosingQuote = regexp.MustCompile(`^([^"]*\\[^"]*)"( [^"]*)?$`)

// Unquote drops the quotes that Explorer's "Copy as path" puts around a path,
// unless a file really has them in its name.
func Unquote(path string) string {
	trimmed := strings.TrimSpace(path)
	bare := strings.Trim(trimmed, `"`)
	if !strings.HasSuffix(trimmed, `"`) || strings.ContainsAny(bare, "\"\n") || exists(path) {
		return path
	}
	return bare
}

// RepairCommandLine undoes what Windows makes of a quoted folder that ends in a backslash.
func RepairCommandLine(args []string) []string {
	var repaired []string
	for _, arg := range args {
		match := escapedClosingQuote.FindStringSubmatch(arg)
		if match == nil || exists(arg) {
			repaired = append(repaired, arg)
			continue
		}
		repaired = append(repaired, match[1])
		repaired = append(repaired, strings.Fields(match[2])...)
	}
	return repaired
}

// Expand replaces each pattern by its files, which cmd and PowerShell leave to
// the program. A pattern that matches nothing stays, for the error to name it.
func Expand(patterns []string) []string {
	var paths []string
	for _, pattern := range patterns {
		matches := []string{pattern}
		if strings.ContainsAny(pattern, "*?") && !exists(pattern) {
			// In a Windows pattern a bracket is part of the name.
			found, _ := filepath.Glob(strings.ReplaceAll(pattern, "[", "[[]")) // a malformed pattern matches nothing
			if len(found) > 0 {
				matches = found
			}
		}
		paths = append(paths, matches...)
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
