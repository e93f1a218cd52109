package mcp

import (
	"context"
	"reflect"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/gitstore/board"
)

// group is a set of tools that is served or not as a whole.
type group struct {
	name  string
	tools []tool
}

func groups() []group {
	return []group{
		{"todo", []tool{todoTool(), forgetTool()}},
		{"tasks", []tool{taskPullTool(), taskUpdateTool(), taskCreateTool(), taskListTool()}},
		{"swarm", []tool{claimTool(), renewTool(), releaseTool(), claimsListTool(), messageSendTool(), messageListTool(), statusTool(), guideTool()}},
		{"memory", []tool{rememberTool(), recallTool()}},
	}
}

// tool is one tool's definition. Its schemas are derived from request and
// result, so they cannot drift from what is decoded and encoded.
type tool struct {
	name        string
	description string
	family      family
	effects     effects
	// shows lists the common arguments that the schema has room for, with * after
	// one that is required. The others are accepted all the same.
	shows string
	// lean is set in the lean profile, as leanTool.shows.
	lean []string
	// boardless tools also work outside a repository.
	boardless bool
	request   func() request
	result    result
}

// request is the arguments of one call.
type request interface {
	// params binds each argument's name to the field that receives it.
	params() []param
	run(ctx context.Context, c *call) (result, error)
}

// effects says what a tool does to the world. The zero value adds to it.
type effects uint8

const (
	readOnly effects = 1 << iota
	idempotent
	destructive
)

// params lists the arguments of req, then those that every tool takes.
func (t tool) params(req request, c *board.Call) []param {
	common := []param{
		{name: "agent", into: &c.Agent},
		{name: "worktree", into: &c.Worktree},
		{name: "project_id", into: &c.Project, field: "project"},
		{name: "mount_capability", into: &c.Capability, field: "capability"},
		{name: "owner_timezone", into: &c.Timezone, field: "timezone"},
		// A client's hook adds these two.
		{name: "conversation", into: &c.Conversation},
		{name: "directory", into: &c.Directory},
	}
	shown := strings.Fields(t.shows)
	for i := range common {
		p := &common[i]
		p.required = slices.Contains(shown, p.name+"*")
		p.hidden = !p.required && !slices.Contains(shown, p.name)
		p.common = true
		// Clients pay for every byte of the list, so each family explains these once.
		if t.name == "todo" || t.name == "task_pull" && (p.name == "agent" || p.name == "worktree") {
			p.doc = commonDoc(p.name)
		}
	}
	if t.lean != nil {
		return thin(append(req.params(), common...), t.lean)
	}
	return append(req.params(), common...)
}

func commonDoc(name string) string {
	switch name {
	case "agent":
		return "Your name; keep the same one in every call"
	case "worktree":
		return "Path or branch of your git worktree, if not the server's; remembered"
	case "project_id":
		return "Only if you were given a project"
	case "mount_capability":
		return "The token that allows changes in that project"
	}
	return "IANA zone for times without an offset"
}

func (t tool) definition() *sdk.Tool {
	hints := &sdk.ToolAnnotations{ReadOnlyHint: t.effects&readOnly != 0, IdempotentHint: t.effects&(idempotent|readOnly) != 0, OpenWorldHint: new(false)}
	if !hints.ReadOnlyHint {
		hints.DestructiveHint = new(t.effects&destructive != 0)
	}
	def := &sdk.Tool{Name: t.name, Description: t.description, Annotations: hints, InputSchema: objectSchema(t.params(t.request(), &board.Call{}))}
	if t.lean == nil {
		def.OutputSchema = t.outputSchema()
	}
	return def
}

// jsonSchema is the part of JSON Schema that every client and model provider accepts.
type jsonSchema struct {
	Type        string      `json:"type"`
	Description string      `json:"description,omitempty"`
	Enum        []string    `json:"enum,omitempty"`
	Items       *jsonSchema `json:"items,omitempty"`
	Properties  properties  `json:"properties,omitempty"`
	Required    []string    `json:"required,omitempty"`
}

// properties keep their order, because models write arguments in the order of the schema.
type properties []property

type property struct {
	name   string
	schema jsonSchema
}

func (ps properties) MarshalJSON() ([]byte, error) {
	members := make([]string, len(ps))
	for i, p := range ps {
		members[i] = string(encode(p.name)) + ":" + string(encode(p.schema))
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func objectSchema(params []param) *jsonSchema {
	s := &jsonSchema{Type: "object"}
	for _, p := range params {
		if p.hidden {
			continue
		}
		s.Properties = append(s.Properties, property{p.name, p.schema()})
		if p.required {
			s.Required = append(s.Required, p.name)
		}
	}
	return s
}

// outputSchema names the fields that are the tool's own. It requires only what
// a failure has too, since clients check failures against it as well.
func (t tool) outputSchema() *jsonSchema {
	s := &jsonSchema{Type: "object", Properties: properties{{"status", jsonSchema{Type: "string"}}}, Required: []string{"status"}}
	for _, f := range ownFields(reflect.TypeOf(t.result).Elem()) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && f.Tag.Get("schema") != "-" {
			s.Properties = append(s.Properties, property{name, typeSchema(f.Type)})
		}
	}
	if t.family == todoFamily {
		s.Properties = append(s.Properties, property{"error", jsonSchema{Type: "object"}})
	}
	return s
}

// ownFields lists the fields of a result, but for those of the envelope that every result has.
func ownFields(result reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(result), func(f reflect.StructField) bool {
		return result.Field(f.Index[0]).Type == reflect.TypeFor[envelope]()
	})
}

func typeSchema(t reflect.Type) jsonSchema {
	switch t.Kind() {
	case reflect.String:
		return jsonSchema{Type: "string"}
	case reflect.Int:
		return jsonSchema{Type: "integer"}
	case reflect.Bool:
		return jsonSchema{Type: "boolean"}
	case reflect.Pointer:
		return typeSchema(t.Elem())
	case reflect.Slice:
		return jsonSchema{Type: "array", Items: new(typeSchema(t.Elem()))}
	}
	return jsonSchema{Type: "object"}
}
