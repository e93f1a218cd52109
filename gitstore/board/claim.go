package board

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"baton/gitstore/access"
	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/permit"
	"baton/gitstore/board/internal/session"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/repopath"
	"baton/gitstore/internal/share"
	"baton/gitstore/internal/store"
	"baton/schema"
	"baton/schema/phrase"
)

const (
	defaultTTL = 10 * time.Minute
	maxTTL     = time.Hour
	maxReason  = 500  // characters
	maxClaims  = 5000 // paths in a clone
)

// ClaimRequest reserves paths, all or none.
type ClaimRequest struct {
	Paths  []string
	Reason string
	// TTL is from a second to an hour. 0 means ten minutes, or the lease for the lead.
	TTL time.Duration
	// Wait is how long to wait for the paths to become free.
	Wait time.Duration
}

// Claimed is a granted claim.
type Claimed struct {
	ID           string
	NewPaths     []string
	RenewedPaths []string
	ExpiresAt    time.Time
	Memories     []*schema.Memory // for the paths
	Warnings     []string
}

// Claim reserves paths for the agent. It makes no commit. If others are in the
// way, the error is a Conflict that lists them.
func (b *Board) Claim(ctx context.Context, call Call, req ClaimRequest) (Claimed, error) {
	s, v, err := b.look(ctx, call, access.Write)
	if err != nil {
		return Claimed{}, err
	}
	if req.Paths, err = readClaimPaths(s.Root(), req.Paths); err != nil {
		return Claimed{}, err
	}
	if err := cmp.Or(checkClaim(v, req), v.Snap.RequireTeams(store.RemoteSettings...)); err != nil {
		return Claimed{}, answer.AsError(err)
	}
	var res Claimed
	var refusal *Error
	err = s.Await(ctx, req.Wait, func() (done bool, err error) {
		if v.Remote != nil {
			res, err = claimShared(ctx, s, v.Snap.Remote, req, refusal != nil)
		} else {
			err = s.Live.UpdatePresence(func(p *live.Presence, now time.Time) (err error) {
				res, err = grantClaim(v, p, req, now)
				return err
			})
		}
		if refusal = nil; errors.As(err, &refusal) && refusal.Code == Conflict {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return Claimed{}, answer.AsError(err)
	}
	if refusal != nil {
		return Claimed{}, refusal
	}
	if i := slices.IndexFunc(req.Paths, func(p string) bool { return strings.Contains(p, "*") }); i >= 0 {
		res.Warnings = []string{fmt.Sprintf("there are no wildcards, so %q keeps nobody out of the files that it matches; claim their folder", req.Paths[i])}
	}
	if s.MayRead() {
		res.Memories = v.MemoriesFor(req.Paths, nil)
	}
	return res, nil
}

// claimShared is claim among machines: the remote has the claim before this
// clone does. A call that is waiting leaves the fetching to its polls.
func claimShared(ctx context.Context, s *session.Session, setting store.Remote, req ClaimRequest, waiting bool) (res Claimed, err error) {
	try := func() (granted []live.Claim) {
		var v *view.View
		if v, err = s.Look(ctx); err != nil {
			return nil
		}
		p := &live.Presence{Claims: slices.DeleteFunc(slices.Clone(v.Presence.Claims), func(c live.Claim) bool { return !c.Expires.After(v.Now) })}
		if res, err = grantClaim(v, p, req, v.Now); err != nil {
			return nil
		}
		return slices.DeleteFunc(p.Claims, func(c live.Claim) bool { return c.ID != res.ID })
	}
	if waiting && try() == nil {
		return res, err
	}
	failure := s.Agree(ctx, setting, func(offer share.Offer) share.Ask {
		if granted := offer.Granted; granted != nil {
			err = s.Live.UpdatePresence(func(p *live.Presence, _ time.Time) error {
				p.Claims = append(slices.DeleteFunc(p.Claims, func(c live.Claim) bool { return s.Owns(c) && slices.Contains(req.Paths, c.Path) }), granted.Claims...)
				return nil
			})
			return share.Ask{Used: err == nil}
		}
		claims := try()
		mayBeOver := func(c ClaimConflict) bool { return c.Machine != "" || s.Confined() }
		return share.Ask{Claims: claims, Fetch: err != nil && !offer.Fetched && slices.ContainsFunc(answer.AsError(err).Conflicts, mayBeOver)}
	})
	return res, cmp.Or(failure, err)
}

func readClaimPaths(root string, paths []string) ([]string, error) {
	paths, err := view.ReadPaths(root, paths)
	for i, p := range paths {
		paths[i] = repopath.Bare(p)
	}
	return phrase.Names(paths), err
}

func checkClaim(v *view.View, req ClaimRequest) error {
	switch {
	case len(req.Paths) == 0:
		return answer.Errorf(Invalid, "paths", "give the paths to claim, relative to the top of the repository")
	case phrase.Blank(req.Reason):
		return answer.Errorf(Invalid, "reason", "give a reason: it is what other agents see when they meet the claim")
	case utf8.RuneCountInString(req.Reason) > maxReason:
		return answer.PastLimit("reason", maxReason, "characters")
	case schema.Credential(req.Reason, v.Now, nil) != "":
		return answer.Errorf(Invalid, "reason", "the reason holds what looks like a credential, and others see it; leave that out")
	case req.TTL != 0 && (req.TTL < time.Second || req.TTL > maxTTL):
		return answer.Errorf(Invalid, "ttl", "a claim lasts from 1 to %d seconds", int(maxTTL.Seconds()))
	case v.Confined() && slices.Contains(req.Paths, repopath.Lead):
		return answer.Errorf(Forbidden, "paths", "the holder of a mount capability cannot be the lead")
	case req.TTL == 0 && slices.Contains(req.Paths, repopath.Lead):
		return v.Snap.Require("lease")
	}
	return nil
}

func grantClaim(v *view.View, p *live.Presence, req ClaimRequest, now time.Time) (Claimed, error) {
	if err := claimConflicts(v.Permit, p, req.Paths); err != nil {
		return Claimed{}, err
	}
	res := Claimed{ID: schema.NewID()}
	for _, path := range req.Paths {
		ttl := cmp.Or(req.TTL, defaultTTL)
		if path == repopath.Lead {
			ttl = cmp.Or(req.TTL, v.Lease())
		}
		c := live.Claim{ID: res.ID, Path: path, Owner: v.Agent, Reason: req.Reason, Project: v.Caller.Project, TTL: ttl, Renewed: now, Expires: now.Add(ttl)}
		if i := slices.IndexFunc(p.Claims, func(old live.Claim) bool { return v.Owns(old) && old.Path == path }); i >= 0 {
			p.Claims[i], res.RenewedPaths = c, append(res.RenewedPaths, path)
		} else {
			p.Claims, res.NewPaths = append(p.Claims, c), append(res.NewPaths, path)
		}
		res.ExpiresAt = schema.Earlier(res.ExpiresAt, c.Expires)
	}
	if len(p.Claims) > maxClaims {
		return Claimed{}, answer.PastLimit("paths", maxClaims, "claimed paths in all")
	}
	return res, nil
}

func claimConflicts(s *permit.Permit, p *live.Presence, paths []string) error {
	const most = 50
	err := &Error{Code: Conflict, Field: "paths"}
	var owners []string
	for _, path := range paths {
		for _, c := range p.Claims {
			if s.Owns(c) || !repopath.Overlap(path, c.Path) || len(err.Conflicts) == most {
				continue
			}
			conflict := ClaimConflict{Path: path, Overlaps: c.Path, Owner: c.Owner, Reason: c.Reason, ExpiresAt: c.Expires, Machine: c.Machine}
			if !s.MayRead() {
				conflict.Reason = ""
			}
			if s.Hides(c.Project) {
				conflict.Overlaps, conflict.Owner, conflict.Reason, conflict.Machine = path, s.NameIn(c.Project, c.Owner), "", ""
			}
			err.Conflicts, owners = append(err.Conflicts, conflict), append(owners, conflict.Owner)
		}
	}
	if len(owners) == 0 {
		return nil
	}
	err.Message = fmt.Sprintf("nothing was claimed: these paths overlap claims of %s; wait, send a message, or work elsewhere", phrase.Some(phrase.Names(owners)))
	return err
}

// Renew gives all of the agent's claims their full TTL again. It returns how
// many paths that is, and when the first of them runs out.
func (b *Board) Renew(ctx context.Context, call Call) (count int, expiresAt time.Time, err error) {
	s, err := b.clone.Begin(call, access.Write)
	if err != nil {
		return 0, expiresAt, err
	}
	err = s.Live.UpdatePresence(func(p *live.Presence, now time.Time) error {
		count, expiresAt = 0, time.Time{}
		for i := range p.Claims {
			if c := &p.Claims[i]; s.Owns(*c) {
				c.Renewed, c.Expires = now, now.Add(c.TTL)
				count, expiresAt = count+1, schema.Earlier(expiresAt, c.Expires)
			}
		}
		return nil
	})
	if err != nil {
		return 0, time.Time{}, answer.AsError(err)
	}
	_ = s.TellRemote(ctx) // the agent is told if its claims run out on the remote
	return count, expiresAt, nil
}

// Release ends the agent's claims on or under paths, or all of them if there
// are no paths, and returns those that it ended.
func (b *Board) Release(ctx context.Context, call Call, paths []string) ([]string, error) {
	s, err := b.clone.Begin(call, access.Write)
	if err != nil {
		return nil, err
	}
	if paths, err = readClaimPaths(s.Root(), paths); err != nil {
		return nil, err
	}
	var released []string
	err = s.Live.UpdatePresence(func(p *live.Presence, _ time.Time) error {
		released = nil
		p.Claims = slices.DeleteFunc(p.Claims, func(c live.Claim) bool {
			named := slices.ContainsFunc(paths, func(path string) bool { return repopath.Overlap(path, c.Path) && repopath.Contains(path, c.Path) })
			if !s.Owns(c) || len(paths) > 0 && !named {
				return false
			}
			released = append(released, c.Path)
			return true
		})
		return nil
	})
	if err != nil {
		return nil, answer.AsError(err)
	}
	_ = s.TellRemote(ctx) // at worst the other machines wait for the claims to run out
	return released, nil
}

// Claim is one claimed path.
type Claim struct {
	ID        string    `json:"claim_id"`
	Path      string    `json:"path"`
	Owner     string    `json:"owner"`
	Reason    string    `json:"reason"`
	ExpiresAt time.Time `json:"expires_at"`
	Machine   string    `json:"machine,omitempty"` // if the owner works in another clone
}

// Claims lists, by path, the agent's own claims and those that overlap path, or all.
func (b *Board) Claims(ctx context.Context, call Call, path string, all bool) ([]Claim, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return nil, err
	}
	paths, err := readClaimPaths(v.Snap.Root(), []string{path})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(liveClaims(v), func(c Claim) bool {
		return !all && (c.Owner != v.Agent || c.Machine != "") && !repopath.OverlapsAny(c.Path, paths)
	}), nil
}

func liveClaims(v *view.View) []Claim {
	var claims []Claim
	for _, c := range v.Presence.Claims {
		if c.Expires.After(v.Now) && !v.Hides(c.Project) {
			claims = append(claims, Claim{c.ID, c.Path, c.Owner, c.Reason, c.Expires, c.Machine})
		}
	}
	slices.SortFunc(claims, func(a, b Claim) int { return strings.Compare(a.Path, b.Path) })
	return claims
}
