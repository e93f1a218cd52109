package board

import (
	"cmp"
	"context"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/live"
	"baton/schema"
	"baton/schema/phrase"
)

// Verified is what came of the checks.
type Verified struct {
	// Checks are the default branch's. Without any, nothing was run.
	Checks []CheckRun `json:"checks"`
	// Recorded means that all passed on a clean tree, so that tasks can be finished on it.
	Recorded bool `json:"recorded"`
	// Unclean says why a pass could not count.
	Unclean string `json:"unclean,omitempty"`
}

// CheckRun is one check with its result.
type CheckRun struct {
	schema.Check
	Passed bool `json:"passed"`
}

// Verify has run run each configured check, and remembers the code on which all passed. It holds no
// lock meanwhile. The board itself starts no command, so only a front end that brings run can verify.
func (b *Board) Verify(ctx context.Context, call Call, run func(schema.Check) (passed bool)) (Verified, error) {
	if err := requireOwner(call, "run the checks"); err != nil {
		return Verified{}, err
	}
	s, v, err := b.look(ctx, call, access.Read|access.Write)
	if err != nil {
		return Verified{}, err
	}
	if err := v.Snap.RequireTeams("checks"); err != nil {
		return Verified{}, answer.AsError(err)
	}
	if v.Snap.Checks() == nil {
		return Verified{Checks: []CheckRun{}}, nil
	}
	key, keyErr := v.Snap.PassKey()
	before, err := v.Snap.Uncommitted(ctx)()
	if err = cmp.Or(keyErr, err); err != nil {
		return Verified{}, answer.AsError(err)
	}
	res, passed := Verified{}, true
	for _, check := range v.Snap.Checks() {
		res.Checks = append(res.Checks, CheckRun{check, run(check)})
		passed = passed && res.Checks[len(res.Checks)-1].Passed
	}
	if v, err = s.Look(ctx); err != nil {
		return Verified{}, err
	}
	keyNow, keyErr := v.Snap.PassKey()
	after, err := v.Snap.Uncommitted(ctx)()
	// Files that the checks leave behind are their output, and not what they tested.
	switch files := before.All(); {
	case cmp.Or(ctx.Err(), keyErr, err) != nil:
		return Verified{}, answer.AsError(cmp.Or(ctx.Err(), keyErr, err))
	case files != nil:
		res.Unclean = "these are not committed: " + phrase.Some(files) + "; commit or ignore them, and verify again"
	case after.Changed != nil || keyNow != key:
		res.Unclean = "the code changed while the checks ran; commit it, and verify again"
	default:
		res.Recorded = passed
		if err := s.Live.Passes.Update(func(p *live.Passes) error { p.Record(key, passed); return nil }); err != nil {
			return Verified{}, answer.AsError(err)
		}
	}
	return res, nil
}
