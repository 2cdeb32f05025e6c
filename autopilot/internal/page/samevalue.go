package page

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// SameValue reports whether what a field kept differs from what was typed only in
// formatting: letter case, spacing, separators, or the spelling of a number or a date.
func SameValue(typed, kept string) bool {
	typed = strings.ToLower(strings.Join(strings.Fields(typed), " "))
	kept = strings.ToLower(strings.Join(strings.Fields(kept), " "))
	if typed == kept {
		return true
	}
	typedNumbers, keptNumbers := numberReadings(typed), numberReadings(kept)
	if len(typedNumbers) > 0 && len(keptNumbers) > 0 {
		return overlap(typedNumbers, keptNumbers)
	}
	if overlap(dateReadings(typed), dateReadings(kept)) {
		return true
	}
	return withoutSeparators(typed) == withoutSeparators(kept)
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(reading string) bool { return slices.Contains(b, reading) })
}

func withoutSeparators(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("-/.():_", r) {
			return -1
		}
		return r
	}, text)
}

var (
	// amount is a number with its sign, and perhaps a currency or a unit beside it.
	amount = regexp.MustCompile(`^([-−+]?) ?(?:\p{Sc}|[a-z]{3} )? ?([-−]?)([\d.,][\d.,' ]*?) ?(?:\p{Sc}|%| [a-z]{1,3})?$`)
	// pointNumber and commaNumber have those decimal marks, and groups of two or three digits.
	pointNumber = regexp.MustCompile(`^(\d*|\d{1,3}([,' ]\d{2,3})*[,' ]\d{3})(\.\d*)?$`)
	commaNumber = regexp.MustCompile(`^(\d*|\d{1,3}([.' ]\d{3})+)(,\d*)?$`)
)

// numberReadings gives a text's value with a decimal point, and with a decimal comma.
func numberReadings(text string) (readings []string) {
	parts := amount.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	add := func(digits string) {
		if value, ok := new(big.Rat).SetString("0" + digits); ok {
			if strings.ContainsAny(parts[1]+parts[2], "-−") {
				value.Neg(value)
			}
			readings = append(readings, value.RatString())
		}
	}
	if pointNumber.MatchString(parts[3]) {
		add(strings.NewReplacer(",", "", "'", "", " ", "").Replace(parts[3]))
	}
	if commaNumber.MatchString(parts[3]) {
		add(strings.NewReplacer(".", "", "'", "", " ", "", ",", ".").Replace(parts[3]))
	}
	return readings
}

// dateReadings gives the days that a text may mean.
func dateReadings(text string) (readings []string) {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,./-", r) }), " ")
	for _, layout := range []string{"2006 1 2", "2 1 2006", "1 2 2006", "2 1 06", "1 2 06", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006"} {
		if day, err := time.Parse(layout, text); err == nil {
			readings = append(readings, day.Format(time.DateOnly))
		}
	}
	return readings
}
