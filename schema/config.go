package schema

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

// Config is .tasks/config.yaml.
type Config struct {
	Format    int           // 1 where the file has none
	Timezone  string        // an IANA name; empty: unset
	Lease     time.Duration // 0: unset
	Projects  []string
	Remote    string // the git remote on which machines share their holds
	RemoteRef string // the ref there; empty: unset
	// CommitPrefix stands before the colon in the subject of Baton's commits; empty: unset.
	CommitPrefix string
	Signoff      bool
	// LongLived has patterns for branches into which the default branch is not merged.
	// Nil means the usual ones, and an empty list none.
	LongLived []string
	// Checks must have passed before a task is finished.
	Checks []Check
	// Setup is a shell command that readies a new worktree.
	Setup string

	// Unclear has the lines that could not be read.
	Unclear []Problem
	// Unreadable has, by key, the problem of each setting on those lines. Its field is empty, which does not mean unset.
	Unreadable map[string]Problem
}

func (c *Config) fields() []field {
	return []field{
		{"format", &c.Format},
		{"timezone", &c.Timezone},
		{"lease", &c.Lease},
		{"projects", &c.Projects},
		{"remote", &c.Remote},
		{"remote_ref", &c.RemoteRef},
		{"commit_prefix", &c.CommitPrefix},
		{"signoff", &c.Signoff},
		{"long_lived", &c.LongLived},
		{"setup", &c.Setup},
		{"checks", &c.Checks},
	}
}

// ParseConfig reads the config, which may be empty. A bad line spoils only its own setting. The error is a
// *FormatError if the file is from a newer Baton, and a *ParseError if none of it can be trusted.
func ParseConfig(data []byte) (Config, error) {
	_, c, err := readConfig(data)
	if _, isBad := errors.AsType[*ParseError](err); isBad {
		return readEachSetting(data, err)
	}
	return c, err
}

func readConfig(data []byte) (*document, Config, error) {
	var c Config
	// The format alone comes first: a newer one may give other keys new meanings.
	d, err := readRecord(data, c.fields()[:1])
	if c.Format > Format {
		return nil, Config{}, &FormatError{c.Format}
	}
	if err == nil {
		err = d.read(c.fields(), func(key string) bool { return key != "format" })
	}
	if err != nil {
		return nil, Config{}, err
	}
	for key, err := c.check(); err != nil; key, err = c.check() {
		d.entries[d.find(key)].keepAsTyped(key, err.Error())
		c.fields()[fieldIndex(c.fields(), key)].value().SetZero()
	}
	if line, cause := d.doubtAboutChecks(); line > 0 {
		c.spoil(line, "checks: "+cause, "checks")
	}
	if i := d.find("long_lived"); i >= 0 && d.entries[i].known && c.LongLived == nil {
		c.LongLived = []string{}
	}
	for _, e := range d.entries {
		if _, spoilt := c.Unreadable[e.about]; e.doubt != "" && !spoilt {
			c.spoil(e.key.Line, e.about+": "+e.doubt, e.about)
		}
	}
	c.settle()
	return d, c, nil
}

// spoil records a line that cannot be read, and empties the settings that it may be about.
func (c *Config) spoil(line int, cause string, keys ...string) {
	p := Problem{Kind: "unclear", Line: line, Message: cause}
	c.Unclear = append(c.Unclear, p)
	if c.Unreadable == nil {
		c.Unreadable = map[string]Problem{}
	}
	for _, key := range keys {
		c.Unreadable[key] = p
		c.fields()[fieldIndex(c.fields(), key)].value().SetZero()
	}
}

// settle completes a config once all its settings have been read.
func (c *Config) settle() {
	c.Format = max(c.Format, 1)
	if _, bad := c.Unreadable["remote_ref"]; bad {
		c.Remote = "" // or the machines would share on a ref that nobody chose
	}
}

// check returns the first key with a bad value. The remote and its ref go to
// git as arguments, and come from a file that anyone may have committed.
func (c *Config) check() (key string, err error) {
	if c.Timezone != "" {
		if _, err := LoadZone(c.Timezone); err != nil {
			return "timezone", err
		}
	}
	if strings.HasPrefix(c.Remote, "-") || strings.ContainsFunc(c.Remote, unicode.IsControl) {
		return "remote", fmt.Errorf("%s is not the name of a git remote, such as origin", excerpt(c.Remote))
	}
	badInRef := func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(` ~^:?*[\`, r) }
	if c.RemoteRef != "" && (!strings.HasPrefix(c.RemoteRef, "refs/") || strings.ContainsFunc(c.RemoteRef, badInRef)) {
		return "remote_ref", fmt.Errorf("%s is not the full name of a ref, such as refs/baton/live", excerpt(c.RemoteRef))
	}
	if len(c.CommitPrefix) > maxPrefix || strings.ContainsFunc(c.CommitPrefix, func(r rune) bool { return !unicode.IsGraphic(r) }) || strings.Contains(c.Prefix(), ":") {
		return "commit_prefix", fmt.Errorf("%s cannot begin a subject; use at most %d characters and no colon, as in chore(tasks)", excerpt(c.CommitPrefix), maxPrefix)
	}
	return "", nil
}

const maxPrefix = 40

// Prefix is CommitPrefix without the colon that it may have been typed with, or "".
func (c Config) Prefix() string { return strings.TrimSpace(strings.TrimRight(c.CommitPrefix, ": ")) }

// usualLongLived fits release, maint-2.4 and stable/yoga, but not release-notes or maintenance-typo, which are about some work.
var usualLongLived = sync.OnceValue(func() *regexp.Regexp {
	const version = `v?\d+(?:[._-](?:\d+|x|lts|rc\d*))*`
	return regexp.MustCompile(`^(?:releases?|stable|maint|maintenance)(?:[-_/.]?` + version + `)?$|^(?:releases?|stable)/`)
})

// IsLongLived reports whether a pattern of LongLived fits a branch. A star also stands for slashes.
func (c Config) IsLongLived(branch string) bool {
	if c.LongLived == nil {
		return usualLongLived().MatchString(branch)
	}
	flat := func(name string) string { return strings.ReplaceAll(name, "/", ":") } // which no branch's name has
	return branch != "" && slices.ContainsFunc(c.LongLived, func(pattern string) bool {
		fits, _ := path.Match(flat(pattern), flat(branch)) // a malformed pattern fits nothing
		return fits
	})
}

// RenderConfig returns the file for c, changing only the lines of old that it
// must. Without old, and with nothing but the format set, the bytes are the
// same in every release of that format, so that two branches that both create the file merge.
func RenderConfig(old []byte, c Config) ([]byte, error) {
	if key, err := c.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	c.Format = cmp.Or(c.Format, Format)
	if len(old) == 0 {
		return renderRecord(c.fields())
	}
	d, was, err := readConfig(old)
	if err != nil {
		return nil, err
	}
	return editRecord(old, d, was.fields(), c.fields(), readerOf(func() Record { return new(Config) }))
}

// ConfigChanges lists the settings that differ.
func ConfigChanges(old, now Config) (changes []FieldChange) {
	text := func(f field) string {
		if f.empty() {
			return ""
		}
		return f.text()
	}
	was := old.fields()
	for i, f := range now.fields() {
		if !f.equal(was[i]) {
			changes = append(changes, FieldChange{f.key, text(was[i]), text(f)})
		}
	}
	return changes
}

// MergeConfig merges two edits of the config by line, but for the format, which becomes the
// latest of them. base is empty when both sides added the file.
func MergeConfig(base, ours, theirs []byte) ([]byte, error) {
	files := [][]byte{base, ours, theirs}
	configs, format := make([]Config, len(files)), 1
	for i, data := range files {
		var err error
		if configs[i], err = ParseConfig(data); err != nil {
			return nil, err
		}
		format = max(format, configs[i].Format)
	}
	for i, c := range configs {
		var err error
		c.Format = format
		if files[i], err = RenderConfig(files[i], c); err != nil {
			return nil, err
		}
	}
	merged, clean := mergeLines(string(files[0]), string(files[1]), string(files[2]))
	if _, _, err := readConfig([]byte(merged)); err != nil || !clean {
		return nil, errors.New("both sides changed the same settings")
	}
	return []byte(merged), nil
}
