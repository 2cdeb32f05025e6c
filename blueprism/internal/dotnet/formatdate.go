package dotnet

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

var errBadPattern = errors.New("the format is not valid")

// Unzoned is the location of a time whose DateTimeKind is Unspecified.
var Unzoned = time.FixedZone("", 0)

// FormatDateTime is DateTime.ToString(pattern). The time's location gives its
// kind: [time.UTC], [Unzoned], or any other for local time.
func (c *Culture) FormatDateTime(moment time.Time, pattern string) (string, error) {
	if len(pattern) > 1 {
		return c.formatCustom(moment, pattern)
	}
	if pattern == "U" {
		moment = moment.UTC()
	}
	culture, custom := c.standardPattern(pattern)
	if custom == "" {
		return "", errBadPattern
	}
	return culture.formatCustom(moment, custom)
}

// standardPattern expands a format of one letter. Some disregard the culture.
func (c *Culture) standardPattern(letter string) (*Culture, string) {
	switch letter {
	case "d":
		return c, c.shortDate
	case "D":
		return c, c.longDate
	case "t":
		return c, c.shortTime
	case "T":
		return c, c.longTime
	case "f":
		return c, c.longDate + " " + c.shortTime
	case "F", "U":
		return c, c.longDate + " " + c.longTime
	case "g":
		return c, c.shortDate + " " + c.shortTime
	case "G", "":
		return c, c.shortDate + " " + c.longTime
	case "m", "M":
		return c, c.monthDay
	case "y", "Y":
		return c, "MMMM yyyy"
	case "o", "O":
		return US, "yyyy-MM-dd'T'HH:mm:ss.fffffffK"
	case "r", "R":
		return US, "ddd, dd MMM yyyy HH:mm:ss 'GMT'"
	case "s":
		return US, "yyyy-MM-dd'T'HH:mm:ss"
	case "u":
		return US, "yyyy-MM-dd HH:mm:ss'Z'"
	}
	return c, ""
}

func (c *Culture) formatCustom(moment time.Time, pattern string) (string, error) {
	var text []byte
	for pattern != "" {
		letter := pattern[0]
		length := 1
		var part string
		var err error
		switch {
		case letter == '\'' || letter == '"':
			part, length, err = quotedPart(pattern)
		case (letter == '\\' || letter == '%') && len(pattern) == 1, strings.HasPrefix(pattern, "%%"):
			err = errBadPattern
		case letter == '\\':
			part, length = pattern[1:2], 2
		case letter == '%':
			length = 2
			part, err = c.formatCustom(moment, pattern[1:2])
		case letter == '/':
			part = c.dateSeparator
		case letter == 'K':
			part = kindSuffix(moment)
		case strings.IndexByte("dfFghHmMstyz", letter) >= 0:
			length = len(pattern) - len(strings.TrimLeft(pattern, pattern[:1]))
			part, err = c.formatField(moment, letter, length)
		default:
			part = pattern[:1]
		}
		if err != nil {
			return "", err
		}
		// An optional fraction that is zero takes its point with it.
		if letter == 'F' && part == "" && len(text) > 0 && text[len(text)-1] == '.' {
			text = text[:len(text)-1]
		}
		text = append(text, part...)
		pattern = pattern[length:]
	}
	return string(text), nil
}

// quotedPart reads the quoted text that starts a pattern.
func quotedPart(pattern string) (part string, length int, err error) {
	var text []byte
	for i := 1; i < len(pattern); i++ {
		if pattern[i] == pattern[0] {
			return string(text), i + 1, nil
		}
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		text = append(text, pattern[i])
	}
	return "", 0, errBadPattern
}

func kindSuffix(moment time.Time) string {
	switch moment.Location() {
	case time.UTC:
		return "Z"
	case Unzoned:
		return ""
	}
	return moment.Format("-07:00")
}

// formatField formats a run of one letter, such as the MMM of dd MMM yyyy.
func (c *Culture) formatField(moment time.Time, letter byte, run int) (string, error) {
	padded := func(n int) string { return fmt.Sprintf("%0*d", min(run, 2), n) }
	named := func(n int, short, long string) string {
		switch run {
		case 1, 2:
			return padded(n)
		case 3:
			return short
		}
		return long
	}
	switch letter {
	case 'd':
		return named(moment.Day(), c.shortDays[moment.Weekday()], c.days[moment.Weekday()]), nil
	case 'M':
		return named(int(moment.Month()), c.shortMonths[moment.Month()-1], c.months[moment.Month()-1]), nil
	case 'y':
		if run <= 2 {
			return padded(moment.Year() % 100), nil
		}
		return fmt.Sprintf("%0*d", run, moment.Year()), nil
	case 'H':
		return padded(moment.Hour()), nil
	case 'h':
		return padded((moment.Hour()+11)%12 + 1), nil
	case 'm':
		return padded(moment.Minute()), nil
	case 's':
		return padded(moment.Second()), nil
	case 't':
		return c.designator(moment, run), nil
	case 'g':
		return "A.D.", nil
	case 'z':
		return formatOffset(moment, run), nil
	}
	if run > 7 {
		return "", errBadPattern
	}
	fraction := fmt.Sprintf("%09d", moment.Nanosecond())[:run]
	if letter == 'F' {
		fraction = strings.TrimRight(fraction, "0")
	}
	return fraction, nil
}

func (c *Culture) designator(moment time.Time, run int) string {
	designator := c.am
	if moment.Hour() >= 12 {
		designator = c.pm
	}
	if run == 1 {
		return designator[:1]
	}
	return designator
}

func formatOffset(moment time.Time, run int) string {
	offset := moment.Format("-07:00")
	switch run {
	case 1:
		return offset[:1] + strings.TrimPrefix(offset[1:3], "0")
	case 2:
		return offset[:3]
	}
	return offset
}

// FormatTimeSpan is TimeSpan.ToString(), such as 1.02:03:04.
func FormatTimeSpan(span time.Duration) string {
	const day = 24 * time.Hour
	if span < 0 {
		return "-" + FormatTimeSpan(-span)
	}
	text := time.Time{}.Add(span % day).Format(time.TimeOnly)
	if span >= day {
		text = fmt.Sprintf("%d.%s", span/day, text)
	}
	if ticks := span % time.Second / 100; ticks > 0 {
		text += fmt.Sprintf(".%07d", ticks)
	}
	return text
}
