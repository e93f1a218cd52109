package board

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/brief"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/schema"
	"baton/schema/phrase"
)

// UpdateRequest changes the fields that it names, and no others. Taking,
// blocking, finishing, cancelling and handing back are changes of Status.
type UpdateRequest struct {
	ID string
	Fields
	// Clear names the fields to empty, by their keys in the task file.
	Clear []string
	// AddLabels and RemoveLabels change the labels that the task has, whatever their letter case.
	AddLabels, RemoveLabels []string
	// AddCriteria come after the criteria that the task has.
	AddCriteria []string
	// Met and Unmet tick and untick criteria. Each entry is a number from 1, a criterion's text, or "all".
	// Any other status unticks all of a finished task's, unless one of the two is given.
	Met, Unmet []string
	// DuplicateOf cancels the task in favour of that one.
	DuplicateOf string
	// Blank names fields that the caller sent without a value. They stay as they
	// are, with a warning if the caller may have meant to clear them.
	Blank []string
	// ExpectedVersion, unless 0, must be the task's version.
	ExpectedVersion int
	// Key makes the call safe to retry. It is unique within the task.
	Key string
	// Once leaves out a note that is the caller's last, as a call with a Status always does.
	Once bool
	// Reserve makes a take what a pull with Reserve is: it claims the paths, and the result has a Briefing.
	Reserve bool
	// Base, if set, is the task as the caller saw it, which unlike the version also tells of other
	// branches. The fields are then merged with what has changed since, and a change of status
	// needs the state to be the same. What collides is a VersionConflict.
	Base *schema.Task
	// Force gets past another agent's hold, which if there is a lead only the lead may, and past
	// missing proof, which marks the finish.
	Force bool
}

// Update changes one task. Setting the status that it has, with the note that
// the caller left last, changes nothing, so such a call is safe to repeat even
// without a key. The change is committed in the task's home, if it has one.
func (b *Board) Update(ctx context.Context, call Call, req UpdateRequest) (Result, error) {
	status, _ := schema.ParseStatus(req.Status) // the write says what is wrong with it
	var held bool
	var before view.Entry
	v, res, err := b.writeOne(ctx, call, func(c *change.Change) (string, error) {
		e, err := c.Find("id", req.ID)
		if err != nil {
			return "", err
		}
		held, before = c.OwnHold(e), e
		if err := goHome(c, req, e); err != nil {
			return "", err
		}
		_, err = applyUpdate(c, e, req)
		return e.ID, err
	})
	if err == nil && status == schema.InProgress {
		e, _ := v.Entry(res.Item.ID)
		res.PartOf, res.Checks = v.PartOf(e), v.ChecksToTell()
		if !held {
			res.Earlier = brief.EarlierWorkOn(ctx, v, e, before)
		}
		if !held && req.Reserve {
			res.Briefing = new(brief.For(v, &b.told, e, res.Earlier))
			res.Warnings = append(res.Warnings, b.reserve(ctx, call, e.Task)...)
		}
	}
	return res, err
}

// Updated is the result of changing several tasks.
type Updated struct {
	Outcome
	Items []Item
}

// UpdateAll makes one change to the tasks with those ids, in the place of req.ID. It is one commit, for all or none.
func (b *Board) UpdateAll(ctx context.Context, call Call, ids []string, req UpdateRequest) (Updated, error) {
	var whole []string
	v, out, err := b.write(ctx, call, func(c *change.Change) error {
		var verbs []string
		var changed []*schema.Task
		var entries []view.Entry
		whole = nil
		for _, id := range ids {
			e, err := c.Find("id", id)
			if err != nil {
				return err
			} else if !slices.Contains(whole, e.ID) {
				whole, entries = append(whole, e.ID), append(entries, e)
			}
		}
		c.Together = whole
		if err := goHome(c, req, entries...); err != nil {
			return err
		}
		for _, e := range entries {
			verb, err := applyUpdate(c, e, req)
			if err != nil {
				return err
			} else if verb != "" {
				verbs, changed = append(verbs, verb), append(changed, e.Task)
			}
		}
		if len(changed) > 1 {
			c.Describe(verbs[0], "", changed...)
		}
		return nil
	})
	if err != nil {
		return Updated{}, err
	}
	return Updated{out, v.ItemsByID(whole...)}, nil
}

// goHome has the write run on the branch where req, made to those tasks, is to be committed.
func goHome(c *change.Change, req UpdateRequest, entries ...view.Entry) error {
	val, err := readUpdate(c.View, req)
	if err != nil {
		return err
	}
	branches := map[string]string{}
	for _, e := range entries {
		if err := cmp.Or(c.RequireChange(e.Project), c.RequireLiving("id", e)); err != nil && !c.Away() {
			return nil // the update refuses it, or finds that it is a retry
		}
		branches[e.ID] = c.BranchFor(e, val.Values.State)
	}
	return c.CommitOn(branches)
}

// draftFor returns the copy of e from which an update starts. moves means that it asks for a new state.
func draftFor(c *change.Change, e view.Entry, status schema.Status) (draft *schema.Task, moves bool) {
	switch {
	case status == "", status == schema.InProgress && c.OwnHold(e):
		return c.Draft(e), false
	case status == schema.InProgress:
		return c.DraftToTake(e), true
	}
	return c.DraftToMove(e), true
}

// applyUpdate returns the verb for what it has staged, or "" if that is nothing.
func applyUpdate(c *change.Change, e view.Entry, req UpdateRequest) (verb string, err error) {
	if err := c.RequireChange(e.Project); err != nil {
		return "", err
	}
	val, err := readUpdate(c.View, req)
	if err != nil {
		return "", err
	}
	receipt, err := change.ReceiptFor(req.Key, val)
	if err != nil {
		return "", err
	}
	if receipt != "" {
		if old, ok := c.ChangedWith(e, receipt); ok {
			c.Replayed = true
			return "", change.SameRequest(old, receipt, e.ID)
		}
	}
	if err := c.RequireLiving("id", e); err != nil {
		return "", err
	}
	if err := checkVersion(c.View, e, req.ExpectedVersion); err != nil {
		return "", err
	}

	if val.Values.Status != "" {
		if err := cmp.Or(checkState(c.View, e, req.Base), findOriginal(c.View, e, val)); err != nil {
			return "", err
		}
	}

	task, moves := draftFor(c, e, val.Values.Status)
	before := task.Clone()
	endsFinish := e.Achieved() && val.Values.Status != "" && !val.Values.Achieved()
	if endsFinish && e.Criteria != nil && val.Met == nil && val.Unmet == nil {
		val.Unmet = []string{"all"}
	}
	wanted, err := editFields(c.View, e, task, val, req.Base, moves)
	if err != nil {
		return "", err
	}
	c.ChangeCriteria(e, task, wanted.Criteria)
	if c.Person && (val.Input.Criteria != nil || slices.Contains(val.Clear, "criteria")) {
		c.AcceptCriteria(e, task)
	}
	c.Unlink(e, wanted)
	for _, key := range req.Blank {
		if a := view.Clearable(key); a != nil && !a.Field.Same(c.Masked(wanted), new(schema.Task)) {
			c.Warnf("%s was empty, which counts as not given, so it stays as it was; to empty it, name it in clear", key)
		}
	}
	moved := false
	if val.Values.Status != "" {
		edited := e
		edited.Task = wanted
		if moved, err = c.SetStatus(edited, task, val.Values.State, val.Input.Note, req.Force); err != nil {
			return "", withWhatWasNotSaved(err, val)
		}
	}
	// Over MCP, notes and other fields stay open to all. A command's agent has had no result in between to tell it.
	if status := val.Values.Status; status != schema.InProgress && (status != "" || c.Command) {
		if err := c.StopIfLost(e); err != nil {
			return "", err
		}
	}
	if !moved && !c.Person && c.OwnHold(e) && !c.Seen.Agents[c.Agent][e.ID].Holding {
		c.SeeHold(e, e.Task)
	}
	repeat := (val.Values.Status != "" || req.Once) && receipt == "" && task.Equal(before) && saidLast(c.View, e, val.Input.Note)
	if !repeat {
		c.AddNote(task, val.Input.Note)
	}
	if task.Equal(before) {
		return "", nil
	}
	if val.Input.Note != "" && !moved && c.OwnHold(e) && len(e.Paths) > 0 {
		c.WarnIfUncommitted("the note", e.Paths...)
	}
	change.AddReceipt(task, receipt)
	return describeUpdate(c, e, before, task, moved), c.Save(e, task)
}

// withWhatWasNotSaved adds to the refusal of a new status that the note and the ticks which came with it must be sent again.
func withWhatWasNotSaved(err error, val *schema.Request) error {
	refusal := answer.AsError(err)
	switch {
	case val.Input.Note != "" && val.Met != nil:
		refusal.Message += ". Your note and ticks were not saved; send them again"
	case val.Input.Note != "":
		refusal.Message += ". Your note was not saved; send it again"
	case val.Met != nil:
		refusal.Message += ". Your ticks were not saved; send them again"
	}
	return refusal
}

func readUpdate(v *view.View, req UpdateRequest) (*schema.Request, error) {
	if original := strings.TrimSpace(req.DuplicateOf); original != "" && (req.Status == "" || schema.ResolutionOf(req.Status) != "") {
		req.Status = schema.Duplicate
	} else if original != "" || schema.ResolutionOf(req.Status) == schema.Duplicate {
		return nil, answer.Errorf(Invalid, "duplicate_of", "a duplicate has the status cancelled, and the id of its original as duplicate_of")
	}
	val, err := v.ReadFields(req.Fields)
	if err != nil {
		return nil, err
	}
	added, err := v.ReadFields(Fields{Labels: req.AddLabels, Criteria: req.AddCriteria})
	if err != nil {
		return nil, err
	}
	val.AddLabels, val.RemoveLabels = added.Values.Labels, phrase.Names(req.RemoveLabels)
	val.AddCriteria = added.Values.Criteria
	val.Met, val.Unmet, val.DuplicateOf = view.SplitNumbers(req.Met), view.SplitNumbers(req.Unmet), phrase.Names([]string{req.DuplicateOf})
	return val, view.ReadClear(val, req.Clear)
}

// findOriginal gives the state that val asks for the task of which e is to be a duplicate, if there is one.
func findOriginal(v *view.View, e view.Entry, val *schema.Request) error {
	if val.DuplicateOf == nil {
		return nil
	}
	original, err := v.Find("duplicate_of", val.DuplicateOf[0])
	if err == nil {
		err = v.RequireLiving("duplicate_of", original)
	}
	if err != nil {
		return err
	}
	// What waited for e will wait for the original.
	if v.CheckCycles(&schema.Task{ID: e.ID, DependsOn: []string{original.ID}}) != nil {
		return answer.Errorf(Invalid, "duplicate_of", "%s is %s or waits for it, and would then wait for itself; remove that link first, or cancel the other", original.ID, e.ID)
	}
	val.Values.DuplicateOf = original.ID
	return nil
}

func saidLast(v *view.View, e view.Entry, note string) bool {
	for _, n := range slices.Backward(e.Notes) {
		if n.By == v.Agent {
			return n.Text == note
		}
	}
	return false
}

// describeUpdate names the commit after the weightiest thing that happened, and returns that verb.
func describeUpdate(c *change.Change, e view.Entry, before, after *schema.Task, moved bool) string {
	var edited []string
	stateless := *after
	stateless.State = before.State
	for _, change := range schema.Changes(before, &stateless) {
		edited = append(edited, change.Field)
	}
	verb, body := "note", ""
	if len(edited) > 0 {
		verb, body = "edit", "Changed: "+strings.Join(edited, ", ")
	}
	if moved {
		verb = transitionVerb(e.Status, after.State)
	}
	c.Describe(verb, body, after)
	return verb
}

func transitionVerb(from schema.Status, next schema.State) string {
	switch to := next.Status; {
	case next.Resolution != "":
		return "cancel"
	case to == schema.InProgress:
		return "take"
	case to == schema.Blocked:
		return "block"
	case to == schema.Done:
		return "finish"
	case from == schema.InProgress:
		return "release"
	}
	return "reopen"
}
