package board

import (
	"context"
	"slices"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/store"
	"baton/schema"
	"baton/schema/phrase"
)

// Verified is what came of the checks.
type Verified struct {
	// Checks are the default branch's. Without any, nothing was run.
	Checks []CheckRun `json:"checks"`
	// Recorded means that all passed, so that tasks can be finished until a file changes.
	Recorded bool `json:"recorded"`
	// Unclean says why a pass could not count.
	Unclean  string   `json:"unclean,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// CheckRun is one check with its result.
type CheckRun struct {
	schema.Check
	Passed bool `json:"passed"`
}

// Verify has run run each configured check, and remembers how they ended on the files that the worktree then
// has. It holds no lock meanwhile. The board itself starts no command, so only a front end that brings run can verify.
func (b *Board) Verify(ctx context.Context, call Call, run func(schema.Check) (passed bool)) (Verified, error) {
	if err := requireOwner(call, "run the checks"); err != nil {
		return Verified{}, err
	}
	s, v, err := b.look(ctx, call, access.Read|access.Write)
	if err != nil {
		return Verified{}, err
	}
	checks, err := v.Snap.Checks()
	if err != nil {
		return Verified{}, answer.AsError(err)
	}
	res := Verified{Checks: []CheckRun{}, Warnings: checkWarnings(v.Snap, checks)}
	if checks == nil {
		return res, nil
	}
	before, err := v.Snap.Code(ctx)
	if err != nil {
		return Verified{}, answer.AsError(err)
	}
	passed := true
	for _, check := range checks {
		result := CheckRun{check, run(check)}
		res.Checks, passed = append(res.Checks, result), passed && result.Passed
	}
	// What the checks leave behind is still there at the finish, so the pass is for the files as they are now.
	after, err := v.Snap.Code(ctx)
	if err != nil {
		return Verified{}, answer.AsError(err)
	}
	runs := []live.Run{{Key: after.Key(checks), Passed: passed, At: s.Live.Now(), Root: v.Root, Unstaged: after.Unstaged()}}
	switch changed := before.TrackedChanges(after); {
	case !passed: // which takes back an earlier pass, also once the output has been cleared away
		runs = slices.Insert(runs, 0, live.Run{Key: before.Key(checks), At: runs[0].At, Root: v.Root})
	case changed != nil:
		res.Unclean = "tracked files changed while they ran: " + phrase.Some(changed) + "; verify again, and if a check changes them each time, stop tracking them"
		return res, nil
	}
	if err := s.Live.RecordRuns(v.Root, runs...); err != nil {
		return Verified{}, answer.Within("the result of the checks could not be saved", err)
	}
	res.Recorded = passed
	return res, nil
}

// checkWarnings says why the checks that count may not be those that the caller expects.
func checkWarnings(snap *store.Snapshot, checks []schema.Check) (warnings []string) {
	_, host := snap.Heads.Defaults()
	if host.Name == "" {
		warnings = append(warnings, store.NoDefaultBranch)
	}
	if slices.ContainsFunc(snap.Config.Checks, func(own schema.Check) bool { return !slices.Contains(checks, own) }) {
		warnings = append(warnings, "this checkout's config has other checks than the default branch has committed, and only those of that branch count")
	}
	return warnings
}
