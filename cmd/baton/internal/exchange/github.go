package exchange

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"baton/gitstore/importer"
	"baton/schema"
)

// readGitHub reads what `gh issue list --json` prints, and the issues and comments of the REST API.
func (l *list) readGitHub(objects []object) {
	byURL := map[string]item{}
	var comments []object
	// An export has only the keys that were asked for. These are the ones that tell each field.
	untold := map[string][]string{
		"status": {"state", "closed"}, "description": {"body"}, "criteria": {"body"}, "met": {"body"}, "labels": {"labels"}, "assignee": {"assignees", "assignee"},
		"parent": {"parent", "parentissueurl", "subissuessummary"}, "depends_on": {"blockedby"},
	}
	home := homeOf(objects)
	l.eachRecord(objects, func(where string, r record) {
		switch {
		case r.has("issueurl") && !r.has("title"):
			comments = append(comments, object{where, r})
		case r["pullrequest"].value != nil || r.has("head", "headrefname") || strings.EqualFold(r.peek("state"), "merged") || path.Base(path.Dir(r.peek("url"))) == "pull":
			l.skip(importer.NotATask, where, "the pull request #%s", r.peek("number"))
		case !r.hasAll("number", "title"):
			l.skip(importer.Unreadable, where, "it needs a number and a title")
		default:
			maps.DeleteFunc(untold, func(_ string, keys []string) bool { return r.has(keys...) })
			url, it := r.peek("url"), l.add(where, r.word("number"))
			it.readIssue(r, cmp.Or(repositoryOf(r), home))
			byURL[url] = it
		}
	})
	l.Lacks = slices.Sorted(maps.Keys(untold))
	for _, c := range comments {
		r := c.value.(record)
		if it, ok := byURL[r.peek("issueurl")]; ok { // the others are on pull requests
			it.readComment(r)
		}
	}
}

// readIssue keeps only what people wrote: the API has dozens of other keys. home is the issue's repository.
func (it item) readIssue(r record, home string) {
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
	it.setOriginal(issueName(r.take("duplicateof"), home))
	it.setAssignees(names(r.take("assignees", "assignee"), "login"))
	it.Labels = names(r.take("labels"), "name")
	it.addType(name(r.take("type", "issuetype"), "name"))
	for _, blocker := range nodes(r.take("blockedby")) {
		it.DependsOn = append(it.DependsOn, issueName(blocker, home))
	}
	it.Parent = issueName(r.take("parent", "parentissueurl"), home)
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

// names is name for a list.
func names(value any, key string) (all []string) {
	for _, entry := range nodes(value) {
		if n := name(entry, key); n != "" {
			all = append(all, n)
		}
	}
	return all
}

// nodes returns a list, which GraphQL may have put under that key.
func nodes(value any) []any {
	r, _ := asRecord(value)
	if !r.has("nodes") {
		r = record{"nodes": {value: value}}
	}
	return r.list("nodes")
}

var issueURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([^/]+/[^/]+)/(?:issues|pull)/\d+$`) })

// repositoryOf returns an issue's OWNER/NAME, or "" if it does not say.
func repositoryOf(issue record) string {
	if m := issueURL().FindStringSubmatch(cmp.Or(issue.peek("htmlurl"), issue.peek("url"))); m != nil {
		return m[1]
	} else if _, repository, ok := strings.Cut(issue.peek("repositoryurl"), "/repos/"); ok {
		return repository
	}
	repository, _ := asRecord(issue["repository"].value)
	return cmp.Or(repository.peek("namewithowner"), repository.peek("fullname"))
}

// homeOf tells the repository of issues that do not say theirs. It is that of a link whose number and title one of
// them has, or else "".
func homeOf(objects []object) string {
	titles := map[string]string{}
	var links []any
	for _, o := range objects {
		r, _ := asRecord(o.value)
		if repositoryOf(r) != "" {
			return ""
		}
		titles[r.peek("number")], links = r.peek("title"), append(append(links, r.take("parent")), nodes(r.take("blockedby"))...)
	}
	for _, link := range links {
		if r, _ := asRecord(link); r.has("title") && r.peek("title") == titles[r.peek("number")] {
			return repositoryOf(r)
		}
	}
	return ""
}

// issueName is the number of an issue that is given as an object or by its URL. If it is in another repository
// than home, that comes first, as in OWNER/NAME#12.
func issueName(value any, home string) string {
	issue, isObject := asRecord(value)
	if !isObject {
		issue = record{"url": {value: value}}
	}
	_, last := path.Split(issue.peek("url"))
	number := cmp.Or(issue.peek("number"), last)
	if repository := repositoryOf(issue); repository != "" && !strings.EqualFold(repository, home) {
		return repository + "#" + number
	}
	return number
}
