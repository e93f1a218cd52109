package share

import (
	"cmp"
	"slices"

	"baton/gitstore/internal/live"
	"baton/gitstore/internal/repopath"
)

// published lists this machine's claims as the remote has them.
func published(known *Known) []live.Claim {
	return slices.DeleteFunc(slices.Clone(known.Claims), func(c live.Claim) bool { return c.Machine != known.Ledger.Machine })
}

// ownClaims lists this machine's live claims as the remote should have them. A
// claim that calls have extended is published again once a third of its TTL has passed.
func ownClaims(known *Known, c Clone) (claims []live.Claim) {
	before := map[[2]string]live.Claim{}
	for _, there := range published(known) {
		before[[2]string{there.ID, there.Path}] = there
	}
	for _, here := range c.Presence.Claims {
		there, ok := before[[2]string{here.ID, here.Path}]
		stale := c.Now.Sub(there.Renewed) >= here.TTL/3 || there.Expires.Sub(c.Now) < here.TTL/3
		if !ok || stale && here.Expires.After(there.Expires) {
			there = here
			there.Machine, there.Renewed = known.Ledger.Machine, c.Now
		}
		if here.Expires.After(c.Now) {
			claims = append(claims, there)
		}
	}
	return sortClaims(claims)
}

func sortClaims(claims []live.Claim) []live.Claim {
	slices.SortFunc(claims, func(a, b live.Claim) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.ID, b.ID)) })
	return claims
}

// claims publishes this machine's claims. A new one is dropped if another machine has claimed an overlapping
// path meanwhile.
func (s *step) claims() {
	others := slices.DeleteFunc(slices.Clone(s.known.Claims), func(c live.Claim) bool {
		return c.Machine == s.known.Ledger.Machine || !s.known.expires(c).After(s.Now)
	})
	own := slices.DeleteFunc(ownClaims(s.known, s.Clone), func(c live.Claim) bool {
		i := slices.IndexFunc(others, func(theirs live.Claim) bool { return repopath.Overlap(c.Path, theirs.Path) })
		if i < 0 || slices.ContainsFunc(s.known.Claims, c.Is) {
			return false
		}
		taker := others[i].Owner
		if c.Project != "" && others[i].Project != c.Project {
			taker = "another agent"
		}
		s.news.Taken = append(s.news.Taken, TakenClaim{c, taker})
		return true
	})
	s.next.Claims = sortClaims(slices.Concat(others, own))
}
