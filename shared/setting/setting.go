// Package setting fills a configuration struct from flags and the environment.
//
// Each field is described by tags:
//
//	env:"A360_API_KEY"  the variable; a struct field without it is searched in turn
//	flag:"api-key"      the flag; by default the variable without its prefix
//	help:"text"         for --help and the reference
//	default:"60"        as a user would write it
//	enum:"a,b"          the allowed strings, in any case
//	unit:"1s"           what a bare number means for a [time.Duration]
//	secret:"true"       has no flag, and is never printed
//	example:"https://x" puts the setting in generated client entries, with this
//	                    value until the user has set one
//	config:"ops"        a value for new client entries and bundles, where the
//	                    default must stay as it was released
//	title:"API key"     puts the setting on a bundle's form
//	path:"file"         or "directory": may be quoted, and is made absolute in
//	                    a client entry
//
// Fields are strings, bools, ints (never negative), durations, or string slices
// written like PATH. A struct with a Validate() error method is checked last.
package setting

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/rpa-mcp.git/shared/userpath"
)

var (
	wholeReference = regexp.MustCompile(`^\$\{([^{}]+)\}$`)
	anyReference   = regexp.MustCompile(`\$\{[A-Za-z_]\w*\}`)
)

// Setting is one field of the configuration.
type Setting struct {
	Name, Flag, Help, Default, Example string
	Enum                               []string
	Secret                             bool
	// Given is what the user set, once loaded. It stays empty for a secret.
	Given string
	// Title, Recommended and Path are the tags title, config and path.
	Title, Recommended, Path string
	// Warning says that what the user set is probably not what they meant.
	Warning string

	unit    string
	field   reflect.Value
	flagged *string
}

// IsSwitch reports whether the flag takes no value.
func (s *Setting) IsSwitch() bool { return s.field.Kind() == reflect.Bool }

// IsZero reports whether the loaded value is empty.
func (s *Setting) IsZero() bool { return s.field.IsZero() }

// Portable is [Setting.Given] with its paths made absolute, so that it means the
// same in whichever folder a client starts the server.
func (s *Setting) Portable() string {
	if s.Path == "" {
		return s.Given
	}
	paths := []string{s.Given}
	if s.field.Kind() == reflect.Slice {
		paths = filepath.SplitList(s.Given)
	}
	for i, path := range paths {
		// A bare name may be a program on PATH, or a word such as "off".
		if _, err := os.Stat(path); err != nil && s.Path == "file" && filepath.Base(path) == path {
			continue
		}
		if absolute, err := filepath.Abs(path); err == nil {
			paths[i] = absolute
		}
	}
	return strings.Join(paths, string(filepath.ListSeparator))
}

// Set is the settings of one configuration.
type Set struct {
	All    []*Setting
	config any
}

// Bind describes the struct that config points to. Prefix, such as "A360_", is
// dropped from variables to name their flags.
func Bind(config any, prefix string) *Set {
	set := &Set{config: config}
	set.bind(reflect.ValueOf(config).Elem(), prefix)
	return set
}

func (set *Set) bind(config reflect.Value, prefix string) {
	for f, field := range config.Fields() {
		name := f.Tag.Get("env")
		if name == "" {
			if field.Kind() == reflect.Struct && f.IsExported() {
				set.bind(field, prefix)
			}
			continue
		}
		s := &Setting{
			Name: name, Help: f.Tag.Get("help"), Default: f.Tag.Get("default"), Example: f.Tag.Get("example"),
			Secret: f.Tag.Get("secret") != "", unit: cmp.Or(f.Tag.Get("unit"), "1s"), field: field,
			Title: f.Tag.Get("title"), Recommended: f.Tag.Get("config"), Path: f.Tag.Get("path"),
		}
		if enum := f.Tag.Get("enum"); enum != "" {
			s.Enum = strings.Split(enum, ",")
		}
		if !s.Secret {
			s.Flag = cmp.Or(f.Tag.Get("flag"), strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(name, prefix)), "_", "-"))
		}
		set.All = append(set.All, s)
	}
}

// AddFlags defines the settings' flags on fs.
func (set *Set) AddFlags(fs *flag.FlagSet) {
	for _, s := range set.All {
		record := func(value string) error {
			s.flagged = &value
			return nil
		}
		if s.IsSwitch() {
			fs.BoolFunc(s.Flag, s.Help, record)
		} else if !s.Secret {
			fs.Func(s.Flag, s.Help, record)
		}
	}
}

// WithFlags returns getenv with the flags that were given laid over it.
func (set *Set) WithFlags(getenv func(string) string) func(string) string {
	return func(name string) string {
		for _, s := range set.All {
			if s.Name == name && s.flagged != nil {
				return *s.flagged
			}
		}
		return getenv(name)
	}
}

// Load fills the configuration: a flag wins over the environment, and an empty
// value means the default. The error names every malformed setting.
func (set *Set) Load(getenv func(string) string) error {
	var faults []error
	for _, s := range set.All {
		if err := s.load(getenv); err != nil {
			faults = append(faults, fmt.Errorf("setting %s: %w", s.Name, err))
		}
	}
	if config, ok := set.config.(interface{ Validate() error }); ok && len(faults) == 0 {
		return config.Validate()
	}
	return errors.Join(faults...)
}

func (s *Setting) load(getenv func(string) string) error {
	value := getenv(s.Name)
	if s.flagged != nil {
		value = *s.flagged
	}
	value, err := expand(value, getenv)
	if err != nil {
		return err
	}
	if !s.Secret {
		value = strings.TrimSpace(value)
		if s.Path != "" && s.field.Kind() == reflect.String {
			value = userpath.Unquote(value)
		}
		s.Given = value
	}
	if value = cmp.Or(value, s.Default); value == "" {
		return nil
	}
	return s.assign(value)
}

// expand resolves a value that is exactly ${VAR}. A reference to nothing, or to
// itself because the client did not expand it, leaves the setting unset.
func expand(value string, getenv func(string) string) (string, error) {
	if match := wholeReference.FindStringSubmatch(value); match != nil {
		if resolved := getenv(match[1]); resolved != value {
			return resolved, nil
		}
		return "", nil
	}
	if anyReference.MatchString(value) {
		return "", errors.New("${VAR} must be the whole value, not a part of it")
	}
	return value, nil
}

func (s *Setting) assign(value string) error {
	switch s.field.Interface().(type) {
	case bool:
		s.assignSwitch(value)
	case int:
		n, err := strconv.Atoi(value)
		if err != nil || n < 0 {
			return fmt.Errorf("want a whole number of 0 or more, got %q", value)
		}
		s.field.SetInt(int64(n))
	case time.Duration:
		d, err := parseDuration(value, s.unit)
		if err != nil {
			return err
		}
		s.field.SetInt(int64(d))
	case []string:
		s.field.Set(reflect.ValueOf(filepath.SplitList(value)))
	default:
		return s.assignString(value)
	}
	return nil
}

func (s *Setting) assignString(value string) error {
	if s.Enum == nil {
		s.field.SetString(value)
		return nil
	}
	for _, allowed := range s.Enum {
		if strings.EqualFold(allowed, value) {
			s.field.SetString(allowed)
			return nil
		}
	}
	return fmt.Errorf("want one of %s, got %q", strings.Join(s.Enum, ", "), value)
}

func parseDuration(value, unit string) (time.Duration, error) {
	scale, err := time.ParseDuration(unit)
	if err != nil {
		return 0, err
	}
	if n, err := strconv.ParseFloat(value, 64); err == nil && n >= 0 && n*float64(scale) < math.MaxInt64/2 {
		return time.Duration(n * float64(scale)), nil
	}
	if d, err := time.ParseDuration(value); err == nil && d >= 0 {
		return d, nil
	}
	return 0, fmt.Errorf("want a number of 0 or more, or a time such as 90s, got %q", value)
}

// assignSwitch takes an unknown word for false, with a warning.
func (s *Setting) assignSwitch(value string) {
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "1", "true", "yes", "on":
		s.field.SetBool(true)
	case "0", "false", "no", "off":
		s.field.SetBool(false)
	default:
		s.field.SetBool(false)
		s.Warning = fmt.Sprintf("%q is neither true nor false, and counts as false", value)
	}
}
