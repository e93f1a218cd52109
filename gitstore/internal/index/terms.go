package index

import (
	"hash/crc32"

	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/search"
	"baton/schema"
)

// Term is a hash of one fact about a file, by which the index finds that file. Two facts may have the same
// hash, so whoever searches tests each result.
type Term uint32

func termOf(kind, value string) Term { return Term(crc32.ChecksumIEEE([]byte(kind + " " + value))) }

// PartOf finds the tasks that have a parent.
func PartOf(parent string) Term { return termOf("parent", parent) }

// DependsOn finds the tasks that have a dependency.
func DependsOn(id string) Term { return termOf("dependency", id) }

// FiledWith finds the tasks that were filed under the key of a receipt.
func FiledWith(r schema.Receipt) Term { return termOf("receipt", r.KeyHash()) }

// Word finds the tasks that have one of [search.TitleWords].
func Word(word string) Term { return termOf("word", word) }

// InProgress finds the tasks whose file has that status.
var InProgress = termOf("in progress", "")

var (
	edited     = termOf("edited", "")
	unfinished = termOf("unfinished", "")
	toMend     = termOf("to mend", "")
)

func named(id string) Term         { return termOf("id", id) }
func inFolder(prefix string) Term  { return termOf("folder", prefix) }
func ofKind(kind layout.Kind) Term { return termOf("kind", string(rune(kind))) }

// termsOf lists the terms of one entry. doubled means that another has the same id.
func (d *disk) termsOf(e entry, doubled bool) []Term {
	terms := []Term{named(idOf(e.file))}
	if e.isEdited() {
		terms = append(terms, edited)
	}
	r := d.recordOf(e)
	if r == nil {
		return terms
	}
	terms = append(terms, inFolder(prefixOf(e.file)))
	if doubled || r.Problems() != nil {
		terms = append(terms, toMend)
	}
	terms = append(terms, ofKind(r.Kind))
	t := r.Task
	if t == nil {
		return terms
	}
	if t.Status != schema.Done && !r.Trashed {
		terms = append(terms, unfinished)
	}
	if t.Parent != "" {
		terms = append(terms, PartOf(t.Parent))
	}
	if t.Receipt != "" {
		terms = append(terms, FiledWith(t.Receipt))
	}
	if t.Status == schema.InProgress {
		terms = append(terms, InProgress)
	}
	for _, id := range t.DependsOn {
		terms = append(terms, DependsOn(id))
	}
	for _, word := range search.TitleWords(t.Title) {
		terms = append(terms, Word(word))
	}
	return terms
}
