package exchange

import (
	"cmp"
	"path"
	"strings"

	"baton/gitstore/importer"
	"baton/schema"
)

// readGitHub reads what `gh issue list --json` prints, and the issues and comments of the REST API.
func (l *list) readGitHub(objects []object) {
	byURL := map[string]item{}
	var comments []object
	l.eachRecord(objects, func(where string, r record) {
		switch {
		case r.has("issueurl") && !r.has("title"):
			comments = append(comments, object{where, r})
		case r["pullrequest"].value != nil || r.has("head", "headrefname") || strings.EqualFold(r.peek("state"), "merged") || path.Base(path.Dir(r.peek("url"))) == "pull":
			l.skip(importer.NotATask, where, "the pull request #%s", r.peek("number"))
		case !r.hasAll("number", "title"):
			l.skip(importer.Unreadable, where, "it needs a number and a title")
		default:
			url, it := r.peek("url"), l.add(where, r.word("number"))
			it.readIssue(r)
			byURL[url] = it
		}
	})
	for _, c := range comments {
		r := c.value.(record)
		if it, ok := byURL[r.peek("issueurl")]; ok { // the others are on pull requests
			it.readComment(r)
		}
	}
}

// readIssue keeps only what people wrote: the API has dozens of other keys.
func (it item) readIssue(r record) {
	it.Title = r.word("title")
	it.section("", r.text("body"))
	switch state, reason := r.word("state"), r.word("statereason"); {
	case strings.EqualFold(state, "closed") || r.flag("closed"):
		it.Status, it.Since = schema.Done, it.time("closed_at", r.word("closedat"))
		it.Resolution = schema.ResolutionOf(reason)
	case state == "" && !r.has("closed"):
		it.Remark(importer.Guessed, "it has no state, and is taken to be open; add state to the fields of --json")
	default:
		it.setStatus(state)
	}
	it.setOriginal(name(r.take("duplicateof"), "number"))
	it.setAssignees(names(r.take("assignees", "assignee"), "login"))
	it.Labels = names(r.take("labels"), "name")
	it.addType(name(r.take("type", "issuetype"), "name"))
	it.DependsOn = names(r.take("blockedby"), "number")
	it.Parent = name(r.take("parent"), "number")
	if r.peek("parentissueurl") != "" && path.Dir(r.peek("parentissueurl")) == path.Dir(r.peek("url")) {
		it.Parent = path.Base(r.peek("parentissueurl"))
	}
	it.CreatedAt, it.CreatedBy = it.time("created_at", r.word("createdat")), name(r.take("author", "user"), "login")
	it.UpdatedAt = it.time("updated_at", r.word("updatedat"))
	for _, comment := range r.list("comments") {
		if c, ok := asRecord(comment); ok { // the REST API has only their number here
			it.readComment(c)
		}
	}
	it.Keep("milestone", name(r.take("milestone"), "title"))
	it.Keep("url", r.word("htmlurl", "url"))
}

func (it item) readComment(r record) {
	it.Notes = append(it.Notes, schema.Note{At: it.time("comment's time", r.word("createdat")), By: name(r.take("author", "user"), "login"), Text: r.text("body")})
}

// name is an object's value for key, or the value itself if it is no object.
func name(value any, key string) string {
	if r, ok := asRecord(value); ok {
		return cmp.Or(r.word(key), r.word("name"))
	}
	return trim(show(value))
}

// names is name for a list, which GraphQL may have put under "nodes".
func names(value any, key string) (all []string) {
	r, _ := asRecord(value)
	if !r.has("nodes") {
		r = record{"nodes": {value: value}}
	}
	for _, entry := range r.list("nodes") {
		if n := name(entry, key); n != "" {
			all = append(all, n)
		}
	}
	return all
}
