package mcp

import (
	"context"
	"errors"
	"time"

	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

func claimTool() tool {
	return tool{
		name: "claim",
		description: "Reserve files or folders before editing them, all or none, so that other agents keep out. " +
			"Claim .tasks/lead to be the lead. To take a task use task_pull.",
		shows:   "agent*",
		request: func() request { return &claimRequest{} }, result: &claimResult{},
	}
}

type claimRequest struct{ board.ClaimRequest }

type claimResult struct {
	envelope
	ID           string           `json:"claim_id"`
	NewPaths     []string         `json:"new_paths"`
	RenewedPaths []string         `json:"renewed_paths"`
	ExpiresAt    string           `json:"expires_at"`
	Memory       []*schema.Memory `json:"memory"`
}

func (r *claimRequest) params() []param {
	return []param{
		{name: "paths", into: &r.Paths, required: true, doc: "Relative to the repository"},
		{name: "reason", into: &r.Reason, required: true, doc: "Shown to other agents"},
		{name: "ttl_secs", into: &r.TTL, field: "ttl", doc: "1 to 3600; default 600"},
		waitParam(&r.Wait),
	}
}

func (r *claimRequest) run(ctx context.Context, c *call) (result, error) {
	if c.arg("ttl_secs").given && r.TTL == 0 {
		r.TTL = -1 // out of range too; to the board, 0 is the default
	}
	var got board.Claimed
	err := c.await(ctx, r.Wait, func(ctx context.Context, wait time.Duration) (done bool, err error) {
		req := r.ClaimRequest
		req.Wait = wait
		got, err = c.board.Claim(ctx, c.Call, req)
		refusal, refused := errors.AsType[*board.Error](err)
		return !refused || refusal.Code != board.Conflict, err
	})
	if err != nil {
		return nil, err
	}
	return &claimResult{envelope{Warnings: got.Warnings}, got.ID, wire.List(got.NewPaths), wire.List(got.RenewedPaths), stamp(got.ExpiresAt), wire.List(got.Memories)}, nil
}

func renewTool() tool {
	return tool{
		name:        "renew",
		description: "During long work, keep your path claims and tasks from lapsing. For more paths use claim.",
		shows:       "agent*",
		request:     func() request { return renewRequest{} }, result: &renewResult{},
	}
}

type renewRequest struct{}

type renewResult struct {
	envelope
	Count     int    `json:"count"`
	ExpiresAt string `json:"expires_at,omitempty"`
}

func (renewRequest) params() []param { return nil }

func (renewRequest) run(ctx context.Context, c *call) (result, error) {
	count, expires, err := c.board.Renew(ctx, c.Call)
	return &renewResult{Count: count, ExpiresAt: stamp(expires)}, err
}

func releaseTool() tool {
	return tool{
		name:        "release",
		description: "End your path claims when you have finished editing. To hand back a task use task_update.",
		effects:     idempotent, shows: "agent*",
		request: func() request { return &releaseRequest{} }, result: &releaseResult{},
	}
}

type releaseRequest struct{ paths []string }

type releaseResult struct {
	envelope
	Released []string `json:"released"`
}

func (r *releaseRequest) params() []param {
	return []param{{name: "paths", into: &r.paths, doc: "Default: all"}}
}

func (r *releaseRequest) run(ctx context.Context, c *call) (result, error) {
	released, err := c.board.Release(ctx, c.Call, r.paths)
	return &releaseResult{Released: wire.List(released)}, err
}

func claimsListTool() tool {
	return tool{
		name:        "claims_list",
		description: "See who has reserved a path: lists your claims and those overlapping path, or all. To reserve one use claim.",
		effects:     readOnly, shows: "agent*",
		request: func() request { return &claimsRequest{} }, result: &claimsResult{},
	}
}

type claimsRequest struct {
	path  string
	all   bool
	limit int
}

type claimsResult struct {
	envelope
	Claims    []board.Claim `json:"claims"`
	Total     int           `json:"total"`
	Truncated bool          `json:"truncated,omitempty" schema:"-"`
}

func (r *claimsRequest) params() []param {
	return []param{{name: "path", into: &r.path, field: "paths"}, {name: "all", into: &r.all}, limitParam(&r.limit)}
}

func (r *claimsRequest) run(ctx context.Context, c *call) (result, error) {
	if r.limit < 0 {
		return nil, wire.Invalid("limit", "limit cannot be negative")
	}
	claims, err := c.board.Claims(ctx, c.Call, r.path, r.all)
	shown := claims[:min(len(claims), c.limit(r.limit))]
	return &claimsResult{Claims: wire.List(shown), Total: len(claims), Truncated: len(shown) < len(claims)}, err
}
