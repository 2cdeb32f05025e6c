package controlroom

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

// ID is an identifier, which endpoints write as a string or as a number.
type ID string

// UnmarshalJSON implements [json.Unmarshaler].
func (id *ID) UnmarshalJSON(raw []byte) error {
	*id = ID(scalarText(raw))
	return nil
}

// IsNumeric reports whether text could be the id of a file, user or queue.
func IsNumeric(text string) bool {
	_, err := strconv.ParseUint(text, 10, 63)
	return err == nil
}

// Time is a timestamp. It is zero when absent or unreadable, so that one odd
// row does not cost a whole page.
type Time struct {
	time.Time
	// Unreadable is the text that did not parse.
	Unreadable string
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Time) UnmarshalJSON(raw []byte) error {
	text := scalarText(raw)
	*t = Time{}
	if at, err := time.Parse(time.RFC3339, text); err != nil {
		t.Unreadable = text
	} else if at.Unix() > 0 && at.Year() < 9999 { // the ends of time stand for "not yet"
		t.Time = at.UTC()
	}
	return nil
}

// MarshalJSON implements [json.Marshaler].
func (t Time) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return json.Marshal(t.Unreadable)
	}
	return t.Time.MarshalJSON()
}

// String is RFC 3339 to the second, or else the unreadable text.
func (t Time) String() string {
	if t.IsZero() {
		return t.Unreadable
	}
	return t.Format(time.RFC3339)
}

// Count is an integer that may arrive quoted. Anything else reads as 0.
type Count int

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Count) UnmarshalJSON(raw []byte) error {
	n, _ := strconv.Atoi(scalarText(raw))
	*c = Count(n)
	return nil
}

// scalarText is a JSON string's content or a number's digits, and otherwise empty.
func scalarText(raw []byte) (text string) {
	if strings.IndexByte("-0123456789", raw[0]) >= 0 {
		return string(raw)
	}
	_ = json.Unmarshal(raw, &text) // other types leave it empty
	return text
}
