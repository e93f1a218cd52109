package mcp

import (
	"context"

	"baton/gitstore/board"
	"baton/mcp/wire"
)

func statusTool() tool {
	return tool{
		name:        "status",
		description: "See the lead, active agents and what they hold, claims, counts and unreadable files. For the tasks use task_list.",
		effects:     readOnly, shows: "agent",
		request: func() request { return statusRequest{} }, result: &statusResult{},
	}
}

type statusRequest struct{}

type statusResult struct {
	envelope
	Agent      string        `json:"agent" schema:"-"`
	Lead       string        `json:"lead"`
	Agents     []board.Agent `json:"agents"`
	Claims     []board.Claim `json:"claims"`
	Open       int           `json:"tasks_open"`
	Ready      int           `json:"tasks_ready" schema:"-"`
	Blocked    int           `json:"tasks_blocked" schema:"-"`
	Review     int           `json:"tasks_review,omitempty" schema:"-"`
	Done       int           `json:"tasks_done"`
	Cancelled  int           `json:"tasks_cancelled,omitempty" schema:"-"`
	Projects   []string      `json:"projects,omitempty" schema:"-"`
	LoadErrors []string      `json:"load_errors"`

	Remote *board.RemoteStatus `json:"remote,omitempty" schema:"-"`
}

func (statusRequest) params() []param { return nil }

func (statusRequest) run(ctx context.Context, c *call) (result, error) {
	st, err := c.board.Status(ctx, c.Call)
	return &statusResult{
		envelope: envelope{Branch: st.Branch, Warnings: st.Warnings},
		Agent:    st.Agent, Lead: st.Lead, Agents: wire.List(st.Agents), Claims: wire.List(st.Claims),
		Open: st.Open, Ready: st.Ready, Blocked: len(st.Blocked), Review: len(st.InReview), Done: st.Done, Cancelled: st.Cancelled,
		Projects: st.Projects, LoadErrors: wire.List(st.LoadErrors), Remote: st.Remote,
	}, err
}
