package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A redaction leaves a mark such as "(redacted 40 bytes)", and nothing from which the text
// could be guessed. An older copy still gives it away: it is what stands there in the mark's
// place. So wherever the two meet, as in a merge, the text is found again and taken out of both.

const markStart, markEnd = "(redacted ", " bytes)"

// Secret is a text to take out. Its lines may end either way where it is found.
type Secret string

// shortestSecret keeps a slip from rewriting a whole board.
const shortestSecret = 4

// ParseSecret reads a text to redact, less the white space around it.
func ParseSecret(text string) (Secret, error) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n")
	switch {
	case utf8.RuneCountInString(text) < shortestSecret:
		return "", fmt.Errorf("give at least %d characters to redact", shortestSecret)
	case !utf8.ValidString(text):
		return "", errors.New("the text to redact is not valid UTF-8")
	case strings.Contains(markFor(text), text), strings.Contains(text, markStart):
		return "", errors.New("that text is part of the mark that a redaction leaves; give more of it")
	}
	return Secret(text), nil
}

func markFor(text string) string { return markStart + strconv.Itoa(len(text)) + markEnd }

// From returns text without s.
func (s Secret) From(text string) string {
	for _, spelling := range s.spellings() {
		text = strings.ReplaceAll(text, spelling, markFor(spelling))
	}
	return text
}

func (s Secret) spellings() []string {
	return slices.Compact([]string{string(s), strings.ReplaceAll(string(s), "\n", "\r\n")})
}

// In reports whether text has s.
func (s Secret) In(text string) bool { return s.From(text) != text }

// InFile is In for a file, in which YAML may have folded or escaped s.
func (s Secret) InFile(data []byte) bool {
	_, found := s.SpotIn(data)
	return found
}

// Redact takes s out of r's Texts, and reports whether it was there.
func (s Secret) Redact(r Record) (found bool) {
	s.dropAmbiguousTicks(r)
	for _, text := range Texts(r) {
		if s.In(*text) {
			*text, found = s.From(*text), true
		}
	}
	return found
}

// dropAmbiguousTicks takes out of r the ticks that, without s, would also fit a criterion which is not met.
func (s Secret) dropAmbiguousTicks(r Record) {
	fields := r.fields()
	at := fieldIndex(fields, "met")
	if at < 0 {
		return
	}
	met, criteria := fields[at].ptr.(*[]string), fields[fieldIndex(fields, "criteria")].ptr.(*[]string)
	for _, criterion := range *criteria {
		if !slices.Contains(*met, criterion) {
			*met = slices.DeleteFunc(*met, func(tick string) bool { return s.From(tick) == s.From(criterion) })
		}
	}
}

// FromFile returns a file without s, in its comments and unknown keys too, and otherwise as it was. blank
// returns an empty record of the file's kind. What cannot be taken out without spoiling the file stays.
func (s Secret) FromFile(data []byte, blank func() Record) ([]byte, error) {
	read := readerOf(blank)
	d, old, err := read(data)
	if err != nil {
		return []byte(s.From(string(data))), nil
	}
	_, want, _ := read(data)
	s.Redact(boundFields(want))
	if data, err = editRecord(data, d, old, want, read); err != nil {
		return nil, err
	}
	rest := []byte(s.From(string(data)))
	if _, got, err := read(rest); err == nil && slices.EqualFunc(got, want, field.equal) {
		return rest, nil
	}
	return data, nil
}

type boundFields []field

func (b boundFields) fields() []field { return b }

// IsRedacted reports whether something has been taken out of r.
func IsRedacted(r Record) bool { return Has(r, markStart) }

// takenFrom lists what plain has where redacted, a later copy of that text, has a mark. Both must
// have the same words around that place.
func takenFrom(plain, redacted string) (secrets []Secret) {
	const around = 16 // bytes
	// With these, the start and the end of a text are words like any other.
	plain, redacted = "\n"+plain+"\n", "\n"+redacted+"\n"
	pieces := strings.Split(redacted, markStart)
	before := pieces[0]
	for _, piece := range pieces[1:] {
		digits, after, _ := strings.Cut(piece, markEnd)
		size, _ := strconv.Atoi(digits)
		// Only the mark's own line counts, since others may have been added around it.
		lead, tail := before[max(0, len(before)-around, strings.LastIndexByte(before, '\n')):], after[:min(len(after), around)]
		if end := strings.IndexByte(tail, '\n'); end >= 0 {
			tail = tail[:end+1]
		}
		for at := 0; size >= shortestSecret && lead+tail != "" && at <= len(plain)-size; at++ {
			if !strings.HasSuffix(plain[:at], lead) || !strings.HasPrefix(plain[at+size:], tail) {
				continue
			}
			if text := plain[at : at+size]; utf8.ValidString(text) && !strings.Contains(text, markStart) && !strings.Contains(redacted, text) {
				secrets = append(secrets, Secret(text))
			}
		}
		before = after
	}
	return secrets
}

// takenFromNotes is takenFrom for each two notes that were written as one.
func takenFromNotes(plain, redacted []Note) (secrets []Secret) {
	for _, n := range redacted {
		for i := 0; strings.Contains(n.Text, markStart) && i < len(plain); i++ {
			if twin := plain[i]; twin.At.UnixMilli() == n.At.UnixMilli() {
				secrets = append(secrets, takenFrom(twin.Text, n.Text)...)
			}
		}
	}
	return secrets
}

// takenFromFields is takenFrom for all other texts of two copies of a record.
func takenFromFields(plain, redacted Record) (secrets []Secret) {
	for key, marked := range Texts(redacted) {
		if key == "notes" || !strings.Contains(*marked, markStart) {
			continue
		}
		for otherKey, text := range Texts(plain) {
			if otherKey == key {
				secrets = append(secrets, takenFrom(*text, *marked)...)
			}
		}
	}
	return secrets
}

// redactedSince lists what either side of a merge has redacted. base is nil if it is not known.
func redactedSince(base, a, b *Task) (secrets []Secret) {
	for _, sides := range [][2]*Task{{a, b}, {b, a}} {
		side, other := sides[0], sides[1]
		older := cmp.Or(base, other)
		found := slices.Concat(takenFromFields(older, side), takenFromNotes(older.Notes, side.Notes), takenFromNotes(other.Notes, side.Notes))
		// A redaction takes out every occurrence, so what the side still has is something else.
		found = slices.DeleteFunc(found, func(s Secret) bool { return Has(side, string(s)) })
		if base != nil { // what base had lost already, the other side has put back, as `git revert` does
			putBack := takenFromNotes(other.Notes, base.Notes)
			found = slices.DeleteFunc(found, func(s Secret) bool { return slices.Contains(putBack, s) })
		}
		secrets = append(secrets, found...)
	}
	return secrets
}

func (t *Task) without(secrets []Secret) *Task {
	if t == nil || len(secrets) == 0 {
		return t
	}
	t = t.Clone()
	for _, s := range secrets {
		s.Redact(t)
	}
	return t
}

// RedactedAs returns t, or a copy of it without what a later version has had redacted.
func (t *Task) RedactedAs(later *Task) *Task { return t.without(redactedSince(t, later, t)) }

// Redacted is for a task with the notes of several branches. It returns t, or a
// copy without what one of those branches has redacted from a note.
func (t *Task) Redacted() *Task {
	var secrets []Secret
	for _, n := range t.Notes {
		if strings.Contains(n.Text, markStart) {
			others := slices.DeleteFunc(slices.Clone(t.Notes), func(other Note) bool { return other.Branch == n.Branch })
			secrets = append(secrets, takenFromNotes(others, []Note{n})...)
		}
	}
	if len(secrets) == 0 {
		return t
	}
	return t.without(secrets).withoutTwins()
}

// withoutTwins drops from t itself the notes that a redaction has made the same as another.
func (t *Task) withoutTwins() *Task {
	seen := map[noteID]bool{}
	t.Notes = slices.DeleteFunc(t.Notes, func(n Note) bool {
		repeated := seen[n.id()] && strings.Contains(n.Text, markStart)
		seen[n.id()] = true
		return repeated
	})
	return t
}
