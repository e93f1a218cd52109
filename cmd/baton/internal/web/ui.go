package web

import (
	"cmp"
	"net/http"
	"path/filepath"
	"time"

	"baton/cmd/baton/internal/work"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
	"baton/schema/phrase"
)

// ui serves what a page reads.
func ui[T any](s *Server, read func(*request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		req := newRequest(r)
		req.call.Prefixes = true
		result, err := read(req)
		if err != nil {
			s.fail(w, err)
			return
		}
		writeJSON(w, http.StatusOK, result)
	}
}

// card is as much of a task as a column shows.
type card = wire.Task

// newCard has the start of the task's reason.
func newCard(it board.Item) card { return cardWith(it, phrase.Clip(it.Reason, 240)) }

func cardWith(it board.Item, reason string) card {
	const mostLabels, mostObstacles = 8, 3
	short := *it.Task
	short.Title, short.Labels = phrase.Clip(it.Title, 240), it.Labels[:min(len(it.Labels), mostLabels)]
	it.Task, it.Revised = &short, func() []schema.FieldChange { return nil } // only its page shows that
	all := it.Obstacles()
	named := all[:min(len(all), mostObstacles)]
	for i := range named {
		named[i].Title = phrase.Clip(named[i].Title, 80)
	}
	return wire.NewTask(it).With(struct {
		Priority      string           `json:"priority"`
		Notes         int              `json:"notes,omitempty"`
		Reason        string           `json:"reason_html,omitempty"`
		Obstacles     []board.Obstacle `json:"obstacles,omitempty"`
		MoreObstacles int              `json:"more_obstacles,omitempty"`
	}{it.Priority.Name(), len(it.Notes), renderMarkdown(reason), named, len(all) - len(named)},
		"priority", "notes", "reason", "description", "criteria", "dropped_criteria", "paths", "depends_on", "receipt", "receipts", "source_marks")
}

func newCards(items []board.Item) []card {
	cards := make([]card, len(items))
	for i, it := range items {
		cards[i] = newCard(it)
	}
	return cards
}

type cardList struct {
	Cards []card `json:"cards"`
	Total int    `json:"total"`
}

func (s *Server) cards(r *request) (cardList, error) {
	var req board.ListRequest
	if err := r.read(filterArguments(&req.Filter), arguments{"limit": &req.Limit}); err != nil {
		return cardList{}, err
	}
	req.Limit, req.LabelsInPart = cmp.Or(req.Limit, defaultLimit), true
	switch req.Status {
	case "ended": // work in review has a column of its own
		req.Order, req.NotInReview = board.ByRecency, true
	case "review":
		req.Order = board.ByRecency
	case "deleted":
		req.Order = board.ByDeletion
	}
	page, err := s.board.List(r.Context(), r.call, req)
	return cardList{newCards(page.Items), page.Total}, err
}

type taskPage struct {
	Task         *schema.Task         `json:"task"`
	Card         card                 `json:"card"`
	File         string               `json:"file"`
	Description  string               `json:"description_html"`
	Revised      []schema.FieldChange `json:"revised,omitempty"`
	Notes        []shownNote          `json:"notes"`
	Parent       *card                `json:"parent,omitempty"`
	Dependencies []card               `json:"dependencies"`
	Dependents   []card               `json:"dependents"`
	Children     []card               `json:"children"`
	// Land is the command that lands a task in review, and HasLog means that a run has made an attempt at it.
	Land   string `json:"land_command,omitempty"`
	HasLog bool   `json:"has_log,omitempty"`
}

type shownNote struct {
	At     time.Time `json:"at,omitzero"`
	By     string    `json:"by,omitempty"`
	HTML   string    `json:"html"`
	Branch string    `json:"branch,omitempty"`
}

func (s *Server) task(r *request) (taskPage, error) {
	notes := defaultLimit // how many of the latest to render
	if err := r.read(arguments{"notes": &notes}); err != nil {
		return taskPage{}, err
	}
	d, err := s.board.Get(r.Context(), r.call, r.PathValue("id"))
	if err != nil {
		return taskPage{}, err
	}
	task := *d.Item.Task
	page := taskPage{
		Task: &task, Card: cardWith(d.Item, task.Reason), HasLog: s.board.Logs().Of(task.ID) != nil, File: d.Item.File, Description: renderMarkdown(task.Description), Revised: d.Item.Revised(), Notes: []shownNote{},
		Dependencies: newCards(d.Dependencies), Dependents: newCards(d.Dependents), Children: newCards(d.Children),
	}
	for _, n := range task.Notes[max(0, len(task.Notes)-max(0, notes)):] {
		page.Notes = append(page.Notes, shownNote{n.At, n.By, renderMarkdown(n.Text), n.Branch})
	}
	task.Notes = nil
	if d.Item.Review() != nil {
		if site, err := s.board.Site(r.Context(), r.call); err == nil { // a bad setting is among the page's warnings
			page.Land = work.LandCommand(site, d.Item)
		}
	}
	if d.Parent != nil {
		page.Parent = new(newCard(*d.Parent))
	}
	return page, nil
}

// merge merges two edits of a text for the form, which then asks only about the lines that clash.
func merge(r *request) ([]schema.Piece, error) {
	var base, mine, theirs string
	err := r.read(arguments{"base": &base, "mine": &mine, "theirs": &theirs})
	return schema.MergePieces(base, mine, theirs), err
}

type restored struct {
	Count    int      `json:"count"`
	Warnings []string `json:"warnings,omitempty"`
}

func (s *Server) restoreDeletion(r *request) (restored, error) {
	req := board.RestoreRequest{DeletionID: r.PathValue("id")}
	if err := r.read(arguments{"dry_run": &req.DryRun}); err != nil {
		return restored{}, err
	}
	m, err := s.board.Restore(r.Context(), r.call, req)
	return restored{m.Count, s.public(m.Warnings)}, err
}

type statusPage struct {
	Repository string         `json:"repository"`
	Branch     string         `json:"branch"`
	Lead       string         `json:"lead,omitempty"`
	Agents     []board.Agent  `json:"agents,omitempty"`
	Claims     []board.Claim  `json:"claims,omitempty"`
	Workers    []board.Worker `json:"workers,omitempty"`
	Held       []card         `json:"held"`
	Unread     int            `json:"unread"`
	// Waiting counts the questions and the stalled holds.
	Waiting  int      `json:"waiting"`
	Projects []string `json:"projects,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

func (s *Server) status(r *request) (statusPage, error) {
	if err := r.read(); err != nil {
		return statusPage{}, err
	}
	st, err := s.board.Status(r.Context(), r.call)
	return statusPage{
		Waiting: len(st.Questions) + len(st.Stalled), Repository: filepath.Base(s.board.Root()), Branch: st.Branch, Lead: st.Lead, Agents: st.Agents, Claims: st.Claims, Workers: st.Workers,
		Held: newCards(st.Held[:min(len(st.Held), maxLimit)]), Unread: st.Unread, Projects: st.Projects,
		Warnings: s.public(append(st.LoadErrors, st.Warnings...)),
	}, err
}

type messageList struct {
	Messages []shownMessage `json:"messages,omitempty"`
	Total    int            `json:"total"`
	Warnings []string       `json:"warnings,omitempty"`
}

type shownMessage struct {
	board.Message
	HTML string `json:"html"`
}

func showMessages(messages ...board.Message) (shown []shownMessage) {
	for _, m := range messages {
		shown = append(shown, shownMessage{m, renderMarkdown(m.Text)})
	}
	return shown
}

// readMessages marks as read exactly those that it returns, which is why it is a POST.
func (s *Server) readMessages(r *request) (messageList, error) {
	var req board.MessagesRequest
	if err := r.read(arguments{"with": &req.With, "limit": &req.Limit}); err != nil {
		return messageList{}, err
	}
	page, err := s.board.Messages(r.Context(), r.call, req)
	return messageList{Messages: showMessages(page.Messages...), Total: page.Total}, err
}

func (s *Server) send(r *request) (messageList, error) {
	var req board.SendRequest
	if err := r.read(arguments{"to": &req.To, "text": &req.Text, "reply_to": &req.ReplyTo, "client_mutation_id": &req.Key, "allow_secret": &r.call.AllowSecret}); err != nil {
		return messageList{}, err
	}
	sent, err := s.board.Send(r.Context(), r.call, req)
	return messageList{showMessages(sent.Message), 1, s.public(sent.Warnings)}, err
}
