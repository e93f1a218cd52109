package board

import (
	"context"

	"baton/gitstore/board/internal/view"
)

// Detail is one task with the tasks around it, each in list order.
type Detail struct {
	Item         Item
	Parent       *Item
	Dependencies []Item
	Dependents   []Item
	Children     []Item
	// Commits, from Trace, are its code commits, newest first.
	Commits []CodeCommit
	// Strays are the commits of no task that would land with it, if it is in review and Trace was asked for them.
	Strays   []CodeCommit
	Warnings []string
	// MergeAdvice ends a sentence about a dependency that has landed, and that this checkout lacks. It may be "".
	MergeAdvice string
}

// Get returns one task, which may be in the trash.
func (b *Board) Get(ctx context.Context, call Call, id string) (Detail, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return Detail{}, err
	}
	e, err := v.Find("id", id)
	if err != nil {
		return Detail{}, err
	}
	return detailOf(ctx, v, e), nil
}

func detailOf(ctx context.Context, v *view.View, e view.Entry) Detail {
	d := Detail{Item: v.ItemWithCode(ctx, e), Dependencies: v.ItemsByID(e.DependsOn...), Warnings: append(v.Problems(), v.RemarksOn(e)...)}
	d.MergeAdvice = v.Advice("; merge that first")
	if parent := v.ItemsByID(e.Parent); len(parent) > 0 {
		d.Parent = &parent[0]
	}
	d.Dependents, d.Children = v.Items(v.Dependents(e)), v.Items(v.Shown(v.ChildrenOf(e.ID)))
	return d
}
