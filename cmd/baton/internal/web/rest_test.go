package web

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"baton/gitstore/board"
	"baton/schema"
)

const todos = apiRoot + "/todos"

func TestLifeOfATaskOverREST(t *testing.T) {
	s := newSite(t)
	token := s.issue(board.TokenRequest{Scopes: both, Agent: "ada"}).Token
	parent := s.add(board.Fields{Title: "Parent"})
	body := `{"content": "Rotate <the> key", "priority": 2, "due_at": "2026-09-04T18:00", "owner_timezone": "Europe/Paris", "labels": "[\"ops\"]",
		"parent": "` + parent + `", "scope": "s", "bucket": "b", "team": "t", "source": "mail:17", "description": "Soon."}`
	made := s.want(201, "POST "+todos, token, body, "Idempotency-Key", `"k1"`)
	it, path := made.Item, made.header.Get("Location")
	equal(t, "the task", fmt.Sprintf("%s|%s|%s|%s|%s%s%s|%s|%s", it.Content, it.Priority, it.DueAt, it.Labels, it.Scope, it.Bucket, it.Team, it.Source, it.CreatedBy),
		"Rotate <the> key|urgent|2026-09-04T16:00:00Z|[ops]|sbt|mail:17|ada")
	equal(t, "commit", made.Commit, s.repo.Head())
	equal(t, "a retry", s.want(200, "POST "+todos, token, body, "Idempotency-Key", "k1").Status, "replayed")
	equal(t, "another request", s.want(409, "POST "+todos, token, `{"title": "x"}`, "Idempotency-Key", "k1").Error.Code, board.IdempotencyConflict)
	equal(t, "children", fmt.Sprint(s.want(200, "GET "+todos+"/"+parent, token, "").Children), "["+it.ID+"]")

	tag := s.want(200, "GET "+path, token, "").header.Get("ETag")
	change := `{"status": "in_progress", "clear": ["bucket"], "team": null}`
	changed := s.want(200, "PATCH "+path, token, change, "If-Match", tag, "Idempotency-Key", "k2")
	equal(t, "after the update", fmt.Sprintf("%s|%s|%s|%s", changed.Item.Owner, changed.Item.Bucket, changed.Item.Team, changed.header.Get("ETag")), `ada||t|"2"`)
	equal(t, "a null points to clear", strings.Contains(fmt.Sprint(changed.Warnings), "clear"), true)
	equal(t, "a retry with the old tag", s.want(200, "PATCH "+path, token, change, "If-Match", tag, "Idempotency-Key", "k2").Status, "replayed")
	equal(t, "the task in a 412", s.want(412, "PATCH "+path, token, `{"note": "n"}`, "If-Match", tag).Item.Version, 2)
	equal(t, "expected_version", s.want(409, "PATCH "+path, token, `{"note": "n", "expected_version": "1"}`).Error.Code, board.VersionConflict)
	equal(t, "another agent", s.want(409, "POST "+path+"/complete", s.token(), "").Error.Code, board.Held)
	equal(t, "another name", s.want(403, "POST "+path+"/complete?agent=bob", token, "").Error.Field, "agent")

	for _, step := range [][3]string{
		{"POST " + path + "/complete", `{"note": "Done."}`, "completed"},
		{"POST " + path + "/complete", "", "unchanged"},
		{"DELETE " + path + "?reason=Not+needed", "", "deleted"},
		{"DELETE " + path, "", "unchanged"},
		{"POST " + path + "/restore", "", "restored"},
		{"POST " + path + "/restore", "", "unchanged"},
	} {
		equal(t, step[0], s.want(200, step[0], token, step[1]).Status, step[2])
	}
	var story []string
	for cursor, more := "", true; more; more = cursor != "" {
		page := s.want(200, "GET "+path+"/history?limit=2&cursor="+cursor, token, "")
		for _, e := range page.Events {
			story = append(story, strings.TrimSpace(string(e.Action)+" "+e.Reason))
		}
		cursor = page.NextCursor
	}
	equal(t, "history", strings.Join(story, ", "), "restored, deleted Not needed, finished, taken, filed")
	s.repo.Check()
}

func TestFiltersAndPaging(t *testing.T) {
	s := newSite(t)
	token := s.token()
	for _, body := range []string{
		`{"title": "a", "scope": "work", "labels": ["x", "y"], "agent": "ada", "source": "jira:1", "due_at": "2026-01-01"}`,
		`{"title": "b", "bucket": "later", "labels": ["x", "7"], "source": "jira:2", "description": "Café"}`,
		`{"title": "c", "team": "red", "status": "completed", "agent": "ada"}`,
	} {
		s.want(201, "POST "+todos, token, body)
	}
	for query, want := range map[string]string{
		"": "ab", "item_status=all": "abc", "status=completed": "c", "scope=work": "a", "bucket=later": "b", "team=red&status=all": "c",
		"created_by=ada&status=all": "ac", "source=jira": "ab", "source=jira:2": "b", "labels=x,y": "a", "labels=x&labels=y": "a", "labels=7": "b", "labels=7,x": "b",
		"labels=" + url.QueryEscape(`["x","y"]`): "a", "search=cafe": "b", "query=cafe&search=": "b", "due_before=2026-01-02": "a", "limit=0&labels=&scope=": "ab", "team=none": "",
	} {
		got := ""
		for _, it := range s.want(200, "GET "+todos+"?"+query, token, "").Items {
			got += it.Content
		}
		equal(t, query, got, want)
	}
	first := s.want(200, "GET "+todos+"?limit=1", token, "")
	second := s.want(200, "GET "+todos+"?limit=999&cursor="+first.NextCursor, token, "")
	equal(t, "pages", fmt.Sprint(*first.Total, first.Items[0].Content, second.Items[0].Content, second.NextCursor, len(second.Warnings)), "2ab1")
}

func TestBadRequestsNameTheCauseAndChangeNothing(t *testing.T) {
	s := newSite(t)
	token, path := s.token(), todos+"/"+s.add(board.Fields{Title: "A task"})
	before := s.repo.State()
	for _, c := range []struct {
		code                     int
		line, body, field, cause string
		headers                  []string
	}{
		{400, "POST " + todos, ``, "content", "needs a title", nil},
		{400, "POST " + todos, `title=x`, "", "JSON object", nil},
		{400, "POST " + todos, `null`, "", "JSON object", nil},
		{400, "POST " + todos, `{"title": "x"} {}`, "", "not valid JSON", nil},
		{400, "POST " + todos, "{\"title\": \"\xff\"}", "", "UTF-8", nil},
		{400, "POST " + todos, `{"title": "x", "colour": "red"}`, "colour", "no argument", nil},
		{400, "POST " + todos, `{"title": "x", "content": "y"}`, "title", "two names", nil},
		{400, "POST " + todos, `{"title": {}}`, "title", "must be text", nil},
		{400, "POST " + todos, `{"title": "x", "due_at": "03/04/2026"}`, "due_at", "ambiguous", nil},
		{400, "POST " + todos, `{"title": "x", "owner_timezone": "Mars/Base"}`, "owner_timezone", "Mars/Base", nil},
		{400, "POST " + todos, `{"title": "x", "project_id": "none"}`, "project_id", "no project", nil},
		{400, "POST " + todos + "?title=y", `{"title": "x"}`, "title", "twice", nil},
		{400, "POST " + todos, `{"title": "x", "client_mutation_id": "a"}`, "client_mutation_id", "differ", []string{"Idempotency-Key", "b"}},
		{413, "POST " + todos, `{"content": "` + strings.Repeat("x", schema.MaxTitle+1) + `"}`, "content", "characters", nil},
		{400, "PATCH " + path, `{"priority": "low"}`, "expected_version", "If-Match", nil},
		{400, "PATCH " + path, `{"note": "n"}`, "If-Match", "ETag", []string{"If-Match", `"0"`}},
		{400, "PATCH " + path, `{"note": "n", "expected_version": 2}`, "expected_version", "differ", []string{"If-Match", `"1"`}},
		{400, "GET " + todos + "?limit=many", "", "limit", "whole number", nil},
		{400, "GET " + todos + "?limit=-1", "", "limit", "negative", nil},
		{400, "GET " + todos + "?item_status=odd", "", "item_status", "unknown status", nil},
		{400, "GET " + todos + "?cursor=odd", "", "cursor", "not a cursor", nil},
		{400, "GET " + todos + "?search=%zz", "", "", "query", nil},
		{400, "GET " + todos + "?mount_capability=secret", "", "mount_capability", "header", nil},
		{400, "GET " + todos + "/%20/history", "", "id", "required", nil},
		{404, "GET " + path[:len(path)-1], "", "id", "no task", nil},
		{404, "GET " + todos + "/..%2Fconfig", "", "id", "no task", nil},
		{404, "GET /api/v2/todos", "", "", "no such route", nil},
		{405, "PUT " + path, "", "", "GET, PATCH, DELETE", nil},
	} {
		if e := s.want(c.code, c.line, token, c.body, c.headers...).Error; e.Field != c.field || !strings.Contains(e.Message, c.cause) {
			t.Errorf("%s %.60s: got %+v, want the field %q and %q", c.line, c.body, *e, c.field, c.cause)
		}
	}
	equal(t, "the repository", s.repo.State(), before)
	equal(t, "a body saved with a byte order mark", s.want(201, "POST "+todos, token, "\uFEFF{\"title\": \"x\"}\r\n").Item.Content, "x")
}

func TestMountCapabilityAsAHeader(t *testing.T) {
	s := newSite(t)
	must(s.board.AddProject(t.Context(), ownerCall(), apple))(t)
	token, capability := s.token(), s.issue(board.TokenRequest{Scopes: both, Project: apple}).Token
	line := "POST " + todos + "?project_id=" + apple
	equal(t, "without it", s.want(403, line, token, `{"title": "x"}`).Error.Field, "mount_capability")
	equal(t, "with it", s.want(201, line, token, `{"title": "x"}`, "Mount-Capability", capability).Item.Project, apple)
}

func TestANoteByItselfNeedsNoVersion(t *testing.T) {
	s := newSite(t)
	token := s.token()
	path := todos + "/" + s.want(201, "POST "+todos, token, `{"title": "A"}`).Item.ID
	s.want(200, "PATCH "+path, token, `{"note": "Seen"}`)
	s.want(400, "PATCH "+path, token, `{"note": "Seen", "priority": "high"}`)
}
