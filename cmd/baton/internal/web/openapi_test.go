package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

// part is a parameter, a request body or a response, or a reference to one.
type part struct {
	Ref      string `json:"$ref"`
	Name, In string
	Headers  map[string]struct{ Required bool }
	Content  map[string]struct{ Schema *jsonschema.Schema }
}

type operation struct {
	Parameters  []part
	RequestBody part
	Responses   map[string]part
}

type document struct {
	Paths      map[string]map[string]json.RawMessage
	Components struct {
		Parameters, Responses map[string]part
		Schemas               map[string]*jsonschema.Schema
	}
	operations map[string]operation // by the pattern of their route
	mux        http.ServeMux
	schemas    sync.Map // of *jsonschema.Resolved, by reference
}

var apiDocument = sync.OnceValue(func() *document {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	data, err := embedded.ReadFile("openapi.json")
	check(err)
	d := &document{operations: map[string]operation{}}
	check(json.Unmarshal(bytes.ReplaceAll(data, []byte("#/components/schemas/"), []byte("#/$defs/")), d))
	for route, item := range d.Paths {
		var shared []part
		if raw, ok := item["parameters"]; ok {
			check(json.Unmarshal(raw, &shared))
			delete(item, "parameters")
		}
		for method, raw := range item {
			var op operation
			check(json.Unmarshal(raw, &op))
			op.Parameters = append(op.Parameters, shared...)
			pattern := strings.ToUpper(method) + " " + apiRoot + route
			d.operations[pattern] = op
			d.mux.Handle(pattern, http.NotFoundHandler())
		}
	}
	return d
})

func (p part) in(components map[string]part) part {
	if p.Ref == "" {
		return p
	}
	return components[path.Base(p.Ref)]
}

func (d *document) validate(s *jsonschema.Schema, body string) error {
	resolved, ok := d.schemas.Load(s.Ref)
	if !ok {
		root := *s
		root.Defs = d.Components.Schemas
		var err error
		if resolved, err = root.CloneSchemas().Resolve(nil); err != nil {
			return err
		}
		d.schemas.Store(s.Ref, resolved)
	}
	var value any
	if err := json.Unmarshal([]byte(body), &value); err != nil {
		return err
	}
	return resolved.(*jsonschema.Resolved).Validate(value)
}

func (s *site) holdAgainstDocument(req *http.Request, r reply) {
	d := apiDocument()
	_, pattern := d.mux.Handler(req)
	op, ok := d.operations[pattern]
	if !ok {
		return
	}
	response := op.Responses[strconv.Itoa(r.code)].in(d.Components.Responses)
	media, ok := response.Content[r.header.Get("Content-Type")]
	if !ok {
		s.t.Errorf("%s: the document has no answer %d of type %s", pattern, r.code, r.header.Get("Content-Type"))
		return
	}
	if err := d.validate(media.Schema, r.body); err != nil {
		s.t.Errorf("%s: answer %d is not as documented: %v\n%.1000s", pattern, r.code, err, r.body)
	}
	for name, header := range response.Headers {
		if header.Required && r.header.Get(name) == "" {
			s.t.Errorf("%s: answer %d lacks the header %s", pattern, r.code, name)
		}
	}
	if s.answered != nil {
		s.answered(pattern, r.code)
	}
}

func TestDocumentListsTheRoutesAndTheirArguments(t *testing.T) {
	s, d := newSite(t), apiDocument()
	var routes []string
	for _, rt := range s.routes() {
		if strings.Contains(rt.pattern, apiRoot) {
			routes = append(routes, rt.pattern)
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(routes)), slices.Sorted(maps.Keys(d.operations))); diff != "" {
		t.Errorf("routes (-served +documented):\n%s", diff)
	}
	for pattern, op := range d.operations {
		if strings.HasSuffix(pattern, "openapi.json") {
			continue
		}
		documented := map[string]bool{"mount_capability": true} // a header stands for it
		for _, p := range op.Parameters {
			if p = p.in(d.Components.Parameters); p.In == "query" {
				documented[p.Name] = true
			}
		}
		for _, media := range op.RequestBody.Content {
			for name := range d.Components.Schemas[path.Base(media.Schema.Ref)].Properties {
				documented[name] = true
			}
		}
		refusal := s.want(400, strings.Replace(pattern, "{id}", "x", 1)+"?colour=red", s.token(), "").Error.Message
		_, taken, _ := strings.Cut(refusal, "it takes ")
		equal(t, "the arguments of "+pattern, taken, strings.Join(slices.Sorted(maps.Keys(documented)), ", "))
	}
}

// Real responses leave out what is empty, so they alone would miss a new field.
func TestDocumentHasEveryField(t *testing.T) {
	for name, typ := range map[string]reflect.Type{"Todo": reflect.TypeFor[wire.Standing](), "Event": reflect.TypeFor[board.Event]()} {
		var keys []string
		for _, f := range reflect.VisibleFields(typ) {
			if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
				keys = append(keys, key)
			}
		}
		if name == "Todo" {
			keys = append(keys, "content")
		}
		for _, f := range schema.Fields {
			if name == "Todo" && !slices.Contains(append(keys, "title", "lease", "met", "receipt", "receipts", "source_marks"), f.Key) {
				keys = append(keys, f.Key)
			}
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(keys)), slices.Sorted(maps.Keys(apiDocument().Components.Schemas[name].Properties))); diff != "" {
			t.Errorf("%s (-served +documented):\n%s", name, diff)
		}
	}
}

func TestEveryDocumentedAnswerIsGiven(t *testing.T) {
	s := newSite(t)
	given := map[string]bool{}
	s.answered = func(operation string, status int) { given[fmt.Sprint(operation, " ", status)] = true }
	token := s.token()
	other := map[bool]string{true: s.issue(board.TokenRequest{Scopes: access.Write}).Token, false: s.issue(board.TokenRequest{Scopes: access.Read}).Token}
	each := func(do func(line, body string, reads bool)) {
		for pattern := range apiDocument().operations {
			body := ""
			if pattern == "POST "+apiRoot+"/todos" || strings.HasPrefix(pattern, "PATCH") {
				body = `{"content": "Changed", "client_mutation_id": "key"}`
			}
			if !strings.HasSuffix(pattern, "openapi.json") {
				do(pattern, body, strings.HasPrefix(pattern, "GET"))
			}
		}
	}
	at := func(line, id string) string { return strings.Replace(line, "{id}", id, 1) }
	send := func(line, token, body, version string) { must(s.try(line, token, body, "If-Match", version))(t) }

	each(func(line, body string, reads bool) {
		id := s.add(board.Fields{Title: "A task"})
		s.want(401, at(line, id), "", body)
		s.want(403, at(line, id), other[reads], body, "If-Match", "*")
		s.want(400, at(line, id)+"?colour=red", token, body)
		s.want(413, at(line, id), token, strings.Repeat(" ", schema.MaxRequest+1))
		send(at(line, "nothing"), token, body, "*")
		send(at(line, id), token, body, `"9"`)
		send(at(line, id)+"?expected_version=9", token, body, "")
		send(at(line, id), token, body, "*")
	})
	s.want(409, "POST /api/v1/todos", token, `{"content": "Another", "client_mutation_id": "key"}`)
	s.want(200, "GET /api/v1/openapi.json", token, "")
	s.want(401, "GET /api/v1/openapi.json", "", "")
	s.want(413, "GET /api/v1/openapi.json", token, strings.Repeat(" ", schema.MaxRequest+1))
	s.want(403, "GET /api/v1/openapi.json", token, "", "Origin", "http://other.example")

	live, deleted := s.add(board.Fields{Title: "Live"}), s.add(board.Fields{Title: "Deleted"})
	s.want(200, "DELETE /api/v1/todos/"+deleted, token, "")
	s.repo.Write(".git/MERGE_HEAD", s.repo.Head()+"\n")
	each(func(line, body string, reads bool) {
		id := map[bool]string{true: deleted, false: live}[strings.HasSuffix(line, "restore")]
		s.want(map[bool]int{true: 200, false: 503}[reads], at(line, id), token, strings.Replace(body, "key", "other", 1), "If-Match", "*")
	})
	if err := os.Remove(s.repo.Path(".git/MERGE_HEAD")); err != nil {
		t.Fatal(err)
	}
	s.repo.Write(".tasks/config.yaml", "format: 99\n")
	each(func(line, body string, _ bool) { s.want(500, at(line, live), token, body, "If-Match", "*") })

	for pattern, op := range apiDocument().operations {
		for status := range op.Responses {
			// A read is answered 503 only if a shutdown or the time limit catches it.
			if !given[pattern+" "+status] && (status != "503" || !strings.HasPrefix(pattern, "GET")) {
				t.Errorf("%s never answered %s", pattern, status)
			}
		}
	}
}
