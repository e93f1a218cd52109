package schema

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Merge is [MergeTasks] on files. base is empty when both sides added the file;
// one that can't be read counts as that. Unknown keys merge like other values,
// and comments that either side added are kept. A side that can't be read
// gives a *ParseError. A side that is another task than base stays as it is: see [MistakenFor].
func Merge(id string, base, ours, theirs []byte) ([]byte, error) {
	winner, err := readTask(id, ours)
	if err != nil {
		return nil, fmt.Errorf("our side: %w", err)
	}
	loser, err := readTask(id, theirs)
	if err != nil {
		return nil, fmt.Errorf("their side: %w", err)
	}
	switch {
	case bytes.Equal(ours, theirs), bytes.Equal(theirs, base):
		return ours, nil
	case bytes.Equal(ours, base):
		return theirs, nil
	}
	ancestor, err := readTask(id, base)
	if err != nil {
		ancestor = &taskFile{doc: &document{}}
	}
	switch oursIsNew, theirsIsNew := winner.isAnotherThan(ancestor, loser), loser.isAnotherThan(ancestor, winner); {
	case oursIsNew && !theirsIsNew:
		return ours, nil
	case theirsIsNew && !oursIsNew:
		return theirs, nil
	}
	for _, s := range redactedSince(ancestor.task, winner.task, loser.task) {
		if err := cmp.Or(ancestor.redact(s), winner.redact(s), loser.redact(s)); err != nil {
			return nil, err
		}
	}
	if cmp.Or(rank(winner.task, loser.task), bytes.Compare(winner.data, loser.data)) < 0 {
		winner, loser = loser, winner
	}
	unknown, lost := mergeUnknown(ancestor.doc.unknown(), winner.doc.unknown(), loser.doc.unknown())
	merged := mergeRanked(ancestor.task, winner.task, loser.task, lost)
	if yielded := append(winner.yield(merged, unknown), loser.yield(merged, unknown)...); yielded != nil {
		merged = mergeRanked(ancestor.task, winner.task, loser.task, append(lost, yielded...))
	}
	carrier, other, isSide := winner, loser, merged == winner.task || merged == loser.task
	if merged == loser.task {
		carrier, other = loser, winner
	}
	if other.stored.inZones && !ancestor.doc.inZones() { // laying out is a change like any other
		if err := carrier.become(LayOut(carrier.data)); err != nil {
			return nil, err
		}
	}
	start := carrier.stored
	if !isSide {
		start = start.beside(ancestor.stored, other.stored)
	}
	out, err := carrier.render(start.with(merged))
	if err != nil {
		return nil, err
	}
	return graft(id, out, unknown, ancestor.doc, other.doc)
}

// yield takes out of unknown, and returns, those of f's entries in it that contradict merged.
func (f *taskFile) yield(merged *Task, unknown map[string]string) (lost []overruled) {
	own := f.task.fields()
	for i, now := range merged.fields() {
		for _, e := range f.doc.entries {
			if value, kept := unknown[e.name]; kept && e.yieldsTo(now) && !now.equal(own[i]) && value == flowText(e.value) {
				delete(unknown, e.name)
				lost = append(lost, overruled{e.name, value})
			}
		}
	}
	return lost
}

func (f *taskFile) redact(s Secret) error {
	if f.task == nil {
		return nil
	}
	return f.become(s.FromFile(f.data, func() Record { return &Task{ID: f.task.ID} }))
}

// become makes f the file data, unless err is set.
func (f *taskFile) become(data []byte, err error) error {
	if err != nil {
		return err
	}
	next, err := readTask(f.task.ID, data)
	if err == nil {
		*f = *next
	}
	return err
}

// mergeUnknown merges the values of unknown keys, each as a whole.
func mergeUnknown(base, winner, loser map[string]string) (merged map[string]string, lost []overruled) {
	same := func(a, b map[string]string, key string) bool {
		x, inA := a[key]
		y, inB := b[key]
		return inA == inB && x == y
	}
	keys := maps.Clone(base)
	maps.Copy(keys, loser)
	merged = maps.Clone(winner)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		value, present := loser[key]
		switch {
		case same(loser, base, key), same(loser, winner, key):
		case !same(winner, base, key):
			lost = append(lost, overruled{key, value})
		case present:
			merged[key] = value
		default:
			delete(merged, key)
		}
	}
	return merged, lost
}

// graft brings into data, a task's file, the unknown keys and the comments that other changed since base.
func graft(id string, data []byte, unknown map[string]string, base, other *document) ([]byte, error) {
	f, err := readTask(id, data)
	if err != nil {
		return nil, err
	}
	from, before := newLayout(other), newLayout(base).commentSet()
	change := func(l *layout) {
		l.graftComments(from, before, l.graftKeys(from, unknown))
	}
	probe := newLayout(f.doc)
	change(probe)
	if len(probe.splices) == 0 {
		return data, nil
	}
	return f.doc.edit(f.data, f.stored.fields(), unknown, taskReader(id), change)
}

// graftKeys makes l's unknown keys those of want, taking their lines from
// other. It returns the comments that came along.
func (l *layout) graftKeys(other *layout, want map[string]string) map[string]bool {
	have, carried := l.unknown(), map[string]bool{}
	spans := l.spansByName()
	for name := range have {
		if _, wanted := want[name]; !wanted {
			l.replace(spans[name], "")
		}
	}
	place, comments := l.spans[0].start, other.comments()
	for i, e := range other.entries {
		s, present := spans[e.name]
		if present {
			place = s.end
		}
		value, wanted := want[e.name]
		if e.known || !wanted || present && have[e.name] == value {
			continue
		}
		text := flowEntry(l.indent, e)
		// The lines as typed are tried first, and only where they would mean the same.
		if !l.noBlocks && !l.flat && !other.isFlow() && other.indent == l.indent {
			own := other.spans[i]
			text = strings.ReplaceAll(strings.Join(other.lines[own.start:own.end], ""), other.eol, "\n")
			for _, c := range other.commentsIn(own) {
				carried[strings.TrimSpace(c.text)] = true
			}
		}
		if present {
			l.replace(s, commentLines(l.indent, unseen(l.commentsIn(s), carried))+text)
		} else {
			l.insert(place, commentLines(l.indent, unseen(comments[i], carried, l.commentSet()))+text)
		}
	}
	return carried
}

// graftComments adds the comments that other added since base, each above its
// key, and drops the lines of those that other removed.
func (l *layout) graftComments(other *layout, base, carried map[string]bool) {
	spans := l.spansByName()
	for i, comments := range other.comments() {
		place := l.end
		if i < len(other.entries) {
			if s, ok := spans[other.entries[i].name]; ok {
				place = s.start
			}
		}
		if added := unseen(comments, carried, base, l.commentSet()); len(added) > 0 {
			l.insert(place, commentLines(l.indent, added))
		}
	}
	for _, c := range slices.Concat(l.comments()...) {
		if c.alone && base[c.text] && !other.commentSet()[c.text] {
			l.replace(span{c.line, c.line + 1}, "")
		}
	}
}

// unseen returns the comments that are neither in seen nor in any of the other sets, and adds them to seen.
func unseen(comments []comment, seen map[string]bool, others ...map[string]bool) []comment {
	var found []comment
	for _, c := range comments {
		text := strings.TrimSpace(c.text)
		if !seen[text] && !slices.ContainsFunc(others, func(set map[string]bool) bool { return set[text] }) {
			found, seen[text] = append(found, c), true
		}
	}
	return found
}

func (l *layout) commentSet() map[string]bool {
	if l.allComments == nil {
		l.allComments = map[string]bool{}
		unseen(slices.Concat(l.comments()...), l.allComments)
	}
	return l.allComments
}

func (l *layout) spansByName() map[string]span {
	spans := make(map[string]span, len(l.entries))
	for i, e := range l.entries {
		spans[e.name] = l.spans[i]
	}
	return spans
}
