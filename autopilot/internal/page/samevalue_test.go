package page

import "testing"

func TestSameValue(t *testing.T) {
	for _, c := range []struct {
		typed, kept string
		same        bool
	}{
		{"7000", "$7,000.00", true},
		{"7000", "7.000,00 €", true},
		{"1234.5", "1 234,50", true},
		{"-5", "−5.00", true},
		{"de89370400", "DE89 3704 00", true},
		{"5550100123", "(555) 010-0123", true},
		{"4111 1111 1111 1111", "4111111111111111", true},
		{"2027-01-05", "05.01.2027", true},
		{"2027-01-05", "Jan 5, 2027", true},
		{" Ann  Lee", "Ann Lee", true},
		{"7000", "5000", false},
		{"12.5", "125", false},
		{"12.5", "13", false},
		{"12,50", "1250", false},
		{"-5", "5", false},
		{"2027-01-05", "2027-01-06", false},
		{"2027-02-30", "", false},
		{"O'Brien", "OBrien", false},
		{"Müller", "Mller", false},
		{"too long", "too lo", false},
	} {
		if got := SameValue(c.typed, c.kept); got != c.same {
			t.Errorf("SameValue(%q, %q) = %v", c.typed, c.kept, got)
		}
	}
}
