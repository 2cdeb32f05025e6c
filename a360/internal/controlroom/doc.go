// Package controlroom is the HTTP client of an Automation 360 Control Room:
// authentication, the list grammar and typed records.
package controlroom
