package view

import (
	"cmp"
	"context"
	"fmt"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/code"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/store"
	"baton/schema"
	"baton/schema/phrase"
)

// Judge says what a finish is worth, by its proof and its criteria. It returns nil if t is no finish, or if
// all is well and the project has no checks.
func (v *View) Judge(t *schema.Task) *answer.Finish {
	if !t.Achieved() {
		return nil
	}
	proof := cmp.Or(t.Proof, new(schema.Proof))
	f := &answer.Finish{Verdict: answer.NotChecked, Checks: proof.Checks, Imported: IsImported(t)}
	switch checks, err := v.Snap.Checks(); {
	case proof.Forced:
		f.Verdict = answer.Forced
	case proof.Lowered, t.DroppedCriteria != nil, t.FallsShort():
		f.Verdict = answer.CriteriaChanged
	case t.Unmet() != nil:
	case proof.Code != "":
		f.Verdict = answer.Checked
	case checks == nil && err == nil:
		return nil
	}
	return f
}

// finishOf is Judge for an entry. Machines share a finish without its ticks, so another's is judged by its proof alone.
func (v *View) finishOf(e Entry) *answer.Finish {
	if e.Remote() {
		return v.Judge(&schema.Task{State: e.State})
	}
	return v.Judge(e.Task)
}

// IsImported reports whether t's finish came from another tracker. An older release has left no proof that says so.
func IsImported(t *schema.Task) bool {
	if t.Proof != nil {
		return t.Proof.Imported
	}
	return IsAsImported(t)
}

// WithCodeOf returns f, which may be nil, with how the code at tip differs from that which proof was made on.
// It has not changed if the checks have passed on it for a later task. branch has that tip, or is "". What git
// cannot tell is left out.
func (v *View) WithCodeOf(ctx context.Context, f *answer.Finish, proof *schema.Proof, branch string, tip git.OID) *answer.Finish {
	if f == nil || proof == nil || proof.Code == "" || tip == "" {
		return f
	}
	at, err := v.codeAt(ctx, tip)
	if err != nil {
		return f
	}
	f = new(*f)
	for _, passed := range []*schema.Proof{proof, at.lastProof} {
		if passed != nil && at.IsThatOf(passed) {
			f.Untracked = at.Lacks(passed)
			return f
		}
	}
	if root, _ := v.Snap.RootOf(branch); root != "" && branch != "" {
		onDisk, err := store.CodeIn(ctx, root)
		f.Uncommitted = err == nil && onDisk.IsThatOf(proof)
	}
	f.CodeChanged = !f.Uncommitted
	return f
}

// tipCode is the code of a commit. lastProof is that of the latest checked finish on a side branch which is there, or nil.
type tipCode struct {
	code.Version
	tip       git.OID
	lastProof *schema.Proof
}

// codeAt remembers its last answer, since all the tasks of a diff ask for the same.
func (v *View) codeAt(ctx context.Context, tip git.OID) (tipCode, error) {
	if v.lastCode.tip == tip {
		return v.lastCode, nil
	}
	version, err := v.Snap.CodeAt(ctx, tip)
	if err != nil {
		return tipCode{}, err
	}
	var last schema.State
	for branch := range v.Snap.Heads.Branches() {
		if v.Snap.Heads.TipOf(branch.Name) != tip {
			continue
		}
		for id := range branch.Changed {
			if t := branch.Read(id).Subject(); t != nil && t.Proof != nil && t.Proof.Code != "" && t.Since.After(last.Since) {
				last = t.State
			}
		}
	}
	v.lastCode = tipCode{version, tip, last.Proof}
	return v.lastCode, nil
}

// ItemWithCode is Item, and for a task in review also compares its branch's code with that which was checked.
func (v *View) ItemWithCode(ctx context.Context, e Entry) answer.Item {
	it := v.Item(e)
	if it.Finish != nil && !e.Remote() && v.InReview(e) {
		branch := v.AllHeads(e).Bearer.Name
		it.Finish = v.WithCodeOf(ctx, it.Finish, e.Proof, branch, v.Snap.Heads.TipOf(branch))
	}
	return it
}

// ChecksToTell lists the checks that whoever takes a task must run. If they cannot be known, the finish says why.
func (v *View) ChecksToTell() []schema.Check {
	checks, _ := v.Snap.Checks()
	if !v.MayRead() || v.InRun() {
		return nil
	}
	return checks
}

// DescribeUnmet is a clause that names t's unmet criteria, or "".
func (v *View) DescribeUnmet(t *schema.Task) string {
	var named []string
	for _, n := range t.Unmet() {
		name := fmt.Sprint(n)
		if v.MayRead() {
			name += " (" + phrase.Clip(phrase.OneLine(v.Snap.Secrets().From(t.Criteria[n-1])), 120) + ")"
		}
		named = append(named, name)
	}
	switch len(named) {
	case 0:
		return ""
	case 1:
		return "criterion " + named[0] + " is not met"
	}
	return "criteria " + phrase.Some(named) + " are not met"
}
