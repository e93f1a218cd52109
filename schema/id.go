package schema

import (
	"crypto/rand"
	"crypto/sha256"
	"strings"
	"unicode"
	"unicode/utf8"
)

const idAlphabet, idLength = "0123456789abcdefghjkmnpqrstvwxyz", 8

// NewID returns 8 random characters of lower-case Crockford base 32, the first a letter.
func NewID() string {
	for {
		var id [idLength]byte
		_, _ = rand.Read(id[:]) // never fails
		if spelled := spellID(id); spelled[0] >= 'a' {
			return spelled
		}
	}
}

// IDFor returns an id like those of [NewID] that is always the same for one text.
func IDFor(text string) string {
	for sum := sha256.Sum256([]byte(text)); ; sum = sha256.Sum256(sum[:]) {
		if spelled := spellID([idLength]byte(sum[:idLength])); spelled[0] >= 'a' {
			return spelled
		}
	}
}

func spellID(id [idLength]byte) string {
	for i, b := range id {
		id[i] = idAlphabet[b%32]
	}
	return string(id[:])
}

// ValidID reports whether id may be the stem of a task's file name. People
// name files too, so it allows spaces and any script, but never a path, a
// leading dot or a control character.
func ValidID(id string) bool {
	const longest = 255 - len(".yaml")
	return id != "" && len(id) <= longest && id[0] != '.' && utf8.ValidString(id) &&
		!strings.ContainsAny(id, `/\`) && !strings.ContainsFunc(id, unicode.IsControl)
}

// PortableID reports whether every system can name a file by id.
func PortableID(id string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(id), ".")
	device := stem == "con" || stem == "prn" || stem == "aux" || stem == "nul" ||
		len(stem) == 4 && (stem[:3] == "com" || stem[:3] == "lpt") && '0' <= stem[3] && stem[3] <= '9'
	return ValidID(id) && !device && !strings.ContainsAny(id, `<>:"|?*`)
}

// HasRandomID reports whether Baton made up t's id. Only such an id may be shortened: a name
// that a person chose, such as task-2, may well be the start of another.
func (t *Task) HasRandomID() bool {
	return len(t.ID) == idLength && t.ID[0] >= 'a' && strings.Trim(t.ID, idAlphabet) == "" && !t.CreatedAt.IsZero()
}
