package git

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// Commit is a commit as it was read.
type Commit struct {
	ID, Tree      OID
	Parents       []OID // none at a shallow boundary
	Author, Email string
	Authored      time.Time
	Time          time.Time // the committer's
	Cut           bool      // it lies at a shallow boundary
	Message       string

	Encoding string // of the message; "" is UTF-8
	Signed   bool
	headers  string // the lines that other programs have added, such as change-id
}

// ReadCommit returns a commit.
func (r *Repo) ReadCommit(id OID) (*Commit, error) {
	data, err := r.read(id, plumbing.CommitObject, noLimit)
	if err != nil {
		return nil, err
	}
	boundary, err := r.boundary()
	if err != nil {
		return nil, err
	}
	header, message, _ := strings.Cut(string(data), "\n\n")
	c := &Commit{ID: id, Message: message}
	isOther := false
	for line := range strings.SplitSeq(header, "\n") {
		key, value, _ := strings.Cut(line, " ")
		wasOther := isOther
		isOther = false
		switch key {
		case "tree":
			c.Tree, _ = ParseOID(value)
		case "parent":
			parent, parseErr := ParseOID(value)
			if err, c.Cut = cmp.Or(err, parseErr), boundary[id]; !c.Cut {
				c.Parents = append(c.Parents, parent)
			}
		case "author":
			name, rest, _ := strings.Cut(value, "<")
			c.Author = strings.TrimSpace(name)
			c.Email, rest, _ = strings.Cut(rest, ">")
			c.Authored = parseTime(rest)
		case "encoding":
			c.Encoding = value
		case "gpgsig", "gpgsig-sha256":
			c.Signed = true
		case "committer":
			c.Time = parseTime(value[strings.LastIndexByte(value, '>')+1:])
		default: // a line that begins with a space continues the one before
			if isOther = key != "" || wasOther; isOther {
				c.headers += line + "\n"
			}
		}
	}
	if err != nil || c.Tree == "" {
		return nil, fmt.Errorf("commit %s is damaged; `git fsck` tells more", id)
	}
	return c, nil
}

// parseTime reads "1700000000 +0130". Like git, it takes a malformed part for zero.
func parseTime(text string) time.Time {
	first, second, _ := strings.Cut(strings.TrimSpace(text), " ")
	seconds, _ := strconv.ParseInt(first, 10, 64)
	zone, _ := strconv.Atoi(second)
	return time.Unix(seconds, 0).In(time.FixedZone("", zone/100*3600+zone%100*60))
}

// Shallow reports whether the clone's history is cut off.
func (r *Repo) Shallow() bool {
	boundary, _ := r.boundary()
	return len(boundary) > 0
}

// boundary returns the commits whose parents a shallow clone lacks.
func (r *Repo) boundary() (map[OID]bool, error) {
	return r.shallow.load(filepath.Join(r.CommonDir, "shallow"), func(data []byte) (map[OID]bool, error) {
		ids := map[OID]bool{}
		for hex := range strings.FieldsSeq(string(data)) {
			id, err := ParseOID(hex)
			if err != nil {
				return nil, fmt.Errorf("git's list of shallow commits is damaged: %w", err)
			}
			ids[id] = true
		}
		return ids, nil
	})
}

// treeOf returns a commit's tree; "" for no commit.
func (r *Repo) treeOf(commit OID) (OID, error) {
	if commit == "" {
		return "", nil
	}
	c, err := r.ReadCommit(commit)
	if err != nil {
		return "", err
	}
	return c.Tree, nil
}

// firstParents follows first parents from tip, and returns the commits before base, at most limit of them.
// reached reports whether it came to base. A base of "" is reached below the first commit.
func (r *Repo) firstParents(tip, base OID, limit int) (commits []*Commit, reached bool, err error) {
	for tip != base && tip != "" && len(commits) < limit {
		c, err := r.ReadCommit(tip)
		if err != nil {
			return nil, false, err
		}
		commits, tip = append(commits, c), c.firstParent()
	}
	return commits, tip == base, nil
}

func (c *Commit) firstParent() OID {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0]
}

// changesOf returns what a commit changed against its first parent.
func (r *Repo) changesOf(c *Commit) ([]FileDiff, error) {
	before, err := r.treeOf(c.firstParent())
	if err != nil {
		return nil, err
	}
	return r.Diff(before, c.Tree)
}
