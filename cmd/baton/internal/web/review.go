package web

import (
	"strings"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
)

// What a task's page shows of the work that has been done for it.

type commitList struct {
	Commits     []board.CodeCommit `json:"commits,omitempty"`
	Total       int                `json:"total"`
	Strays      []board.CodeCommit `json:"strays,omitempty"`
	TotalStrays int                `json:"total_strays"`
}

// commits lists a task's latest commits.
func (s *Server) commits(r *request) (commitList, error) {
	if err := r.read(); err != nil {
		return commitList{}, err
	}
	d, err := s.board.Trace(r.Context(), r.call, board.TraceRequest{ID: r.PathValue("id"), IfWorkedOn: true, Strays: true})
	return commitList{d.Commits[:min(len(d.Commits), maxLimit)], len(d.Commits), d.Strays[:min(len(d.Strays), maxLimit)], len(d.Strays)}, err
}

type commitPage struct {
	board.CommitDetail
	// LinesLeftOut counts those at the end of the diff for which there was no room.
	LinesLeftOut int `json:"lines_left_out,omitempty"`
}

// commit gives a commit's message and all its files, or the diff of the one file that path names.
func (s *Server) commit(r *request) (commitPage, error) {
	const longestPatch = 200_000 // bytes
	var path, from string
	if err := r.read(arguments{"path": &path, "from": &from}); err != nil {
		return commitPage{}, err
	}
	req := board.CommitRequest{Commit: r.PathValue("commit")}
	for _, name := range []string{path, from} {
		if name != "" {
			req.Paths = append(req.Paths, name)
		}
	}
	d, err := s.board.ShowCommit(r.Context(), r.call, req)
	page := commitPage{CommitDetail: d}
	if len(d.Patch) > longestPatch {
		page.Patch = d.Patch[:strings.LastIndexByte(d.Patch[:longestPatch], '\n')+1]
		page.LinesLeftOut = strings.Count(d.Patch[len(page.Patch):], "\n")
	}
	return page, err
}

type logEnd struct {
	Text string `json:"text"`
	Cut  bool   `json:"cut,omitempty"`
}

// log gives the end of the latest attempt's output.
func (s *Server) log(r *request) (logEnd, error) {
	if err := r.read(); err != nil {
		return logEnd{}, err
	}
	text, isCut, err := s.board.Logs().End(r.PathValue("id"))
	return logEnd{terminal.Output(text), isCut}, err
}
