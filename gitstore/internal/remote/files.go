package remote

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/gitstore/internal/live"
	"baton/schema"
)

// Files is what a clone remembers of one remote ref. Reading them needs no network.
type Files struct {
	dir    string
	Copy   *live.File[Copy]
	Ledger *live.File[Ledger]
}

// FilesOf returns the files for a setting under a clone's state folder. It touches none.
func FilesOf(stateDir string, s Setting) *Files {
	sum := sha256.Sum256([]byte(s.Name + "\x00" + s.Ref))
	return filesIn(filepath.Join(stateDir, fmt.Sprintf("remote-%x", sum[:4])))
}

// Redact takes a secret out of what the clone remembers of every ref that it has ever shared through.
func Redact(stateDir string, secret schema.Secret) (err error) {
	dirs, _ := fs.Glob(os.DirFS(stateDir), "remote-*")
	for _, dir := range dirs {
		f := filesIn(filepath.Join(stateDir, dir))
		err = errors.Join(err, os.RemoveAll(filepath.Join(f.dir, scratchName)), f.Copy.Update(func(c *Copy) error {
			before := c.Clone()
			c.Redact(secret)
			if !c.Same(before) {
				c.Tip = "" // it is no longer what that commit has
			}
			return nil
		}), f.Ledger.Update(func(l *Ledger) error {
			for id, mark := range l.Marks {
				mark.Was = mark.Was.Without(secret)
				l.Marks[id] = mark
			}
			return nil
		}))
	}
	return err
}

func filesIn(dir string) *Files {
	return &Files{dir, live.NewFile[Copy](filepath.Join(dir, "copy.json")), live.NewFile[Ledger](filepath.Join(dir, "ledger.json"))}
}

// Copy is the document as it was last fetched or pushed.
type Copy struct {
	Document
	// Tip is its commit in hex; "" if the ref does not exist.
	Tip string `json:"tip,omitempty"`
	// Seen says, by this machine's clock, when each renewal was first seen.
	Seen map[string]time.Time `json:"seen,omitempty"`
}

// Ledger is this machine's own record.
type Ledger struct {
	Machine string `json:"machine,omitempty"`
	// Stamps are those of the last push known to have landed and of all tried since.
	Stamps []string `json:"stamps,omitempty"`
	// Unsure means that a push may have landed, or may yet.
	Unsure bool `json:"unsure,omitempty"`
	// Marks name the tasks whose state here the remote may not have.
	Marks map[string]Mark `json:"marks,omitempty"`
	// Pruned is the landed commit that entries were last compared with.
	Pruned string `json:"pruned,omitempty"`

	// Branches is the revision of the remote's branches that the private marks were last compared with.
	Branches string `json:"branches,omitempty"`

	// Proven is the Detour that was shown to lead to the place that is fetched from.
	Proven string `json:"proven,omitempty"`

	// Fetched is when the Copy was last known to be current.
	Fetched time.Time `json:"fetched,omitzero"`
	// Tried is the last contact, and Problem why it failed. Until Rest, only calls
	// that cannot do without the remote try again. These times are the system's.
	Tried   time.Time `json:"tried,omitzero"`
	Problem string    `json:"trouble,omitempty"`
	Rest    time.Time `json:"rest,omitzero"`
}

// Mark is written before a state is committed or pushed, so that whoever comes
// next can finish or withdraw what a killed process began.
type Mark struct {
	Since time.Time `json:"since"`
	At    time.Time `json:"at"`
	// Pushed means that the push comes before the commit, and replaces Was.
	Pushed bool  `json:"pushed,omitempty"`
	Was    Entry `json:"was,omitzero"`
	// Private means that the state waits until the task itself has been pushed.
	Private bool `json:"private,omitempty"`
}

// Mark adds or replaces marks.
func (l *Ledger) Mark(marks map[string]Mark) {
	if l.Marks == nil {
		l.Marks = map[string]Mark{}
	}
	maps.Copy(l.Marks, marks)
}

// Owns reports whether this clone, and no branch of another, answers for e.
func (l *Ledger) Owns(e Entry) bool { return e.Machine != "" && e.Machine == l.Machine && !e.Released }

// Twinned reports whether another clone has pushed under this one's name, as
// one that was copied from it would.
func (l *Ledger) Twinned(d *Document) bool {
	m, ok := d.Machines[l.Machine]
	return ok && !slices.Contains(l.Stamps, m.Stamp)
}

// Trying records the stamp of a push that is about to be tried.
func (l *Ledger) Trying(stamp string) {
	const most = 200
	l.Stamps, l.Unsure = append(l.Stamps, stamp), true
	if len(l.Stamps) > most {
		l.Stamps = slices.Delete(l.Stamps, 1, 2)
	}
}

// NewStamp returns text that no other push has.
func NewStamp() string { return strings.ToLower(rand.Text()[:12]) }
