// Package dotnet reads, writes and orders numbers, dates and text as the .NET
// Framework does, on which Blue Prism runs.
package dotnet

import (
	"fmt"
	"strings"
)

// Culture is how one locale writes numbers and dates.
type Culture struct {
	// Name is such as en-GB.
	Name string
	// DayFirst says that 03/04 is the third of April.
	DayFirst bool
	// Decimal and Group are the separators in a number.
	Decimal, Group string

	dateSeparator, am, pm                    string
	shortDate, longDate, shortTime, longTime string
	monthDay                                 string
	// months start with January, and days with Sunday.
	months, shortMonths, days, shortDays []string
}

// The cultures, with the patterns and names that Mono has for them.
var (
	US = english(Culture{
		Name: "en-US", am: "AM", pm: "PM",
		shortDate: "M/d/yyyy", longDate: "dddd, MMMM d, yyyy", monthDay: "MMMM d",
		shortTime: "h:mm tt", longTime: "h:mm:ss tt",
	})
	british = english(Culture{
		Name: "en-GB", DayFirst: true, am: "am", pm: "pm",
		shortDate: "dd/MM/yyyy", longDate: "dd MMMM yyyy", monthDay: "d MMMM",
		shortTime: "HH:mm", longTime: "HH:mm:ss",
	})
	german = &Culture{
		Name: "de-DE", DayFirst: true, Decimal: ",", Group: ".", dateSeparator: ".", am: "vorm.", pm: "nachm.",
		shortDate: "dd.MM.yyyy", longDate: "dddd, d. MMMM yyyy", monthDay: "d. MMMM",
		shortTime: "HH:mm", longTime: "HH:mm:ss",
		months:      strings.Fields("Januar Februar März April Mai Juni Juli August September Oktober November Dezember"),
		shortMonths: strings.Fields("Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez"),
		days:        strings.Fields("Sonntag Montag Dienstag Mittwoch Donnerstag Freitag Samstag"),
		shortDays:   strings.Fields("So Mo Di Mi Do Fr Sa"),
	}
)

func english(c Culture) *Culture {
	c.Decimal = "."
	c.Group = ","
	c.dateSeparator = "/"
	c.months = strings.Fields("January February March April May June July August September October November December")
	c.shortMonths = strings.Fields("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec")
	c.days = strings.Fields("Sunday Monday Tuesday Wednesday Thursday Friday Saturday")
	c.shortDays = strings.Fields("Sun Mon Tue Wed Thu Fri Sat")
	return &c
}

// CultureNamed finds a culture by a name such as en-GB or en_gb.
func CultureNamed(name string) (*Culture, error) {
	wanted := strings.ReplaceAll(strings.TrimSpace(name), "_", "-")
	var names []string
	for _, culture := range []*Culture{US, british, german} {
		if strings.EqualFold(culture.Name, wanted) {
			return culture, nil
		}
		names = append(names, culture.Name)
	}
	return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(names, ", "))
}
