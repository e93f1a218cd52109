package schema

import (
	"errors"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// Proof is what was known of a finish when Baton made it. A finish by hand, or by a release without this key,
// has none. A Proof is shared and must not be changed.
type Proof struct {
	// Checks names the checks that had passed, and Code stands for the tracked files on which they had.
	Checks []string `json:"checks,omitempty"`
	Code   string   `json:"code,omitempty"`
	// Untracked has a hash for each file that was checked too, and that git did not track yet.
	Untracked []string `json:"untracked,omitempty"`
	// Forced means that something was missing, and Lowered that an agent had taken away an unmet criterion.
	Forced  bool `json:"forced,omitempty"`
	Lowered bool `json:"lowered,omitempty"`
	// Imported means that the finish came from another tracker.
	Imported bool `json:"imported,omitempty"`

	// since names the state that the proof is for, and is set only on the way to and from a file. An older
	// release takes the proof for an unknown key, and leaves it beside whatever state comes next.
	since time.Time
}

func (p *Proof) fields() []field {
	return []field{
		{"since", &p.since}, {"checks", &p.Checks}, {"code", &p.Code}, {"untracked", &p.Untracked},
		{"forced", &p.Forced}, {"lowered", &p.Lowered}, {"imported", &p.Imported},
	}
}

// Equal reports whether two proofs, of which either may be nil, say the same.
func (p *Proof) Equal(o *Proof) bool {
	if p == nil || o == nil {
		return p == o
	}
	return slices.EqualFunc(p.fields(), o.fields(), field.equal)
}

// String is p as a file has it. That is one line, so that a merge by line takes it whole.
func (p *Proof) String() string {
	if p == nil {
		return ""
	}
	var entries []string
	for _, f := range p.fields() {
		value := f.text()
		switch texts := f.ptr.(type) {
		case *string:
			value = inline(*texts, true)
		case *[]string:
			value, _ = flowList(*texts, MaxFile)
		}
		if !f.empty() {
			entries = append(entries, f.key+": "+value)
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// errNoProof is the error of a key proof that Baton has not written. Before it knew the key, a file could use it for anything.
var errNoProof = errors.New("not a proof")

func readProof(n *yaml.Node) (*Proof, error) {
	if n.Kind != yaml.MappingNode {
		return nil, errNoProof
	}
	p := new(Proof)
	entries, err := readMapping(n, p.fields(), nil)
	if err != nil || p.since.IsZero() && !p.Imported || slices.ContainsFunc(entries, func(e entry) bool { return !e.known }) {
		return nil, errNoProof
	}
	return p, nil
}

// forFile returns s with a proof that names it.
func (s State) forFile() State {
	if s.Proof != nil {
		s.Proof = new(*s.Proof)
		s.Proof.since = s.Since
	}
	return s
}

// fromFile returns s without a proof that was written for another state.
func (s State) fromFile() State {
	if s.Proof == nil || !s.Achieved() || !s.Proof.since.Equal(s.Since) {
		s.Proof = nil
		return s
	}
	s.Proof = new(*s.Proof)
	s.Proof.since = time.Time{}
	return s
}

// FallsShort reports whether t was finished with all its criteria met, and has since come to have an unmet
// one, as when one branch adds a criterion while another finishes.
func (t *Task) FallsShort() bool {
	return t.Proof != nil && !t.Proof.Forced && !t.Proof.Imported && t.Unmet() != nil
}
