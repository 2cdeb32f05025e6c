package vbo

import (
	"context"
	"math/rand/v2"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

func sleep(ctx context.Context, c *call) (Values, error) {
	const longest = 365 * 24 * time.Hour
	seconds := min(c.value("Sleep Time (Seconds)").Float(), longest.Seconds())
	return nil, c.Sleep(ctx, time.Duration(seconds*float64(time.Second)))
}

// generatePassword uses each chosen set of characters at least once.
func generatePassword(c *call) (Values, error) {
	const lower = "abcdefghijklmnopqrstuvwxyz"
	var sets [][]rune
	for input, set := range map[string]string{
		"Include Lowercase": lower, "Include Uppercase": strings.ToUpper(lower), "Include Numbers": "0123456789", "Include Special": "!#$%&*@",
	} {
		if c.flagOr(input, true) {
			sets = append(sets, []rune(set))
		}
	}
	if custom := c.text("Custom Character Set"); custom != "" {
		sets = [][]rune{[]rune(custom)}
	}
	length := c.wholeOr("Password Length", 8)
	if length < 4 || length > 128 || len(sets) == 0 {
		return nil, throw("Input Exception", "A password needs 4 to 128 characters, and a set to take them from.")
	}
	password := make([]rune, length)
	for i, place := range rand.Perm(length) {
		set := sets[i%len(sets)]
		password[place] = set[rand.IntN(len(set))]
	}
	return Values{"Password": expr.PasswordOf(string(password))}, nil
}
