package clients

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

//go:embed opencode.js
var opencodePlugin string

// jsonHooks is one element in the list of each of two events, under the key "hooks" of a JSON file.
type jsonHooks struct {
	client      string
	start, stop string // the events
	element     string // with %q for the command
	versioned   bool   // the file needs "version": 1
}

func groupedHooks(client, stop string) jsonHooks {
	return jsonHooks{client, "SessionStart", stop, `{"hooks": [{"type": "command", "command": %q}]}`, false}
}

// commands has the command for each event.
func (h jsonHooks) commands() [][2]string {
	return [][2]string{{h.start, "baton hook start --client " + h.client}, {h.stop, "baton hook stop --client " + h.client}}
}

func (h jsonHooks) add(text []byte, eol string) ([]byte, error) {
	root, top, l, err := openJSON(text, eol)
	if err != nil {
		return nil, err
	}
	if h.versioned && len(top.Members) == 0 {
		l.add(top, 1, "version", hujson.Int(1))
	}
	events, err := childOf(l, top, 1, "hooks", &hujson.Object{})
	changed := false
	for i := 0; err == nil && i < len(h.commands()); i++ {
		event, command := h.commands()[i][0], h.commands()[i][1]
		var list *hujson.Array
		if list, err = childOf(l, events, 2, event, &hujson.Array{}); err != nil || bytes.Contains(hujson.Value{Value: list}.Pack(), []byte(command)) {
			continue // the user may have given it a path or a time limit
		}
		element, _ := hujson.Parse(fmt.Appendf(nil, h.element, command)) // it is Baton's own text
		element.BeforeExtra, list.AfterExtra = l.opening(list.AfterExtra, len(list.Elements), 3)
		if n := len(list.Elements); n > 0 && list.Elements[n-1].AfterExtra != nil {
			element.AfterExtra = hujson.Extra{}
		}
		list.Elements, changed = append(list.Elements, element), true
	}
	if err != nil || !changed {
		return nil, err
	}
	return root.Pack(), nil
}

func (h jsonHooks) remove(text []byte) ([]byte, error) {
	root, top, err := parseObject(text)
	if err != nil {
		return nil, err
	}
	events, _ := member(top, "hooks").(*hujson.Object)
	changed := false
	for _, hook := range h.commands() {
		list, ok := member(events, hook[0]).(*hujson.Array)
		if !ok {
			continue
		}
		i := slices.IndexFunc(list.Elements, func(v hujson.Value) bool { return sameJSON(v.Value, fmt.Sprintf(h.element, hook[1])) })
		if i < 0 {
			if bytes.Contains(hujson.Value{Value: list}.Pack(), []byte(hook[1])) {
				return nil, fmt.Errorf("the hook %q has been edited; take it out by hand", hook[1])
			}
			continue
		}
		next := &list.AfterExtra
		if i+1 < len(list.Elements) {
			next = &list.Elements[i+1].BeforeExtra
		}
		keepComments(list.Elements[i].BeforeExtra, next)
		if i > 0 && list.Elements[i-1].AfterExtra == nil {
			list.Elements[i-1].AfterExtra = list.Elements[i].AfterExtra // a trailing comma stays
		}
		if list.Elements, changed = slices.Delete(list.Elements, i, i+1), true; len(list.Elements) == 0 && list.AfterExtra.IsStandard() {
			removeMember(events, hook[0])
		}
	}
	if !changed {
		return nil, nil
	}
	dropIfEmpty(top, "hooks")
	if h.versioned && len(top.Members) == 1 {
		removeMember(top, "version")
	}
	return packRest(root, top), nil
}

// isIn leaves it to remove to tell an edited hook from the others.
func (h jsonHooks) isIn(text []byte) bool { return bytes.Contains(text, []byte("baton hook ")) }

func (h jsonHooks) hollow() string {
	if h.versioned {
		return `{"version": 1, "hooks": {}}` + "\n"
	}
	return "{}\n"
}

// dialect is how a client wants a hook to answer.
type dialect uint8

const (
	commonDialect dialect = iota
	cursorDialect
	vscodeDialect
)

// HookInput is what clients tell a hook, as far as Baton needs it.
type HookInput struct {
	Dir string `json:"cwd"`
	// Reminded and Loops say that the agent is only still working because a hook told it to.
	Reminded bool `json:"stop_hook_active"`
	Loops    int  `json:"loop_count"`
	// Status is Cursor's, and tells a stop from an abort.
	Status string `json:"status"`
}

// MayRemind reports whether the agent has stopped by itself, and has not just been reminded.
func (in HookInput) MayRemind() bool {
	return !in.Reminded && in.Loops == 0 && (in.Status == "" || strings.EqualFold(in.Status, "completed"))
}

// HookOutput is a hook's answer. Its zero value says nothing.
type HookOutput struct {
	Decision string      `json:"decision,omitempty"`
	Reason   string      `json:"reason,omitempty"`
	Specific *HookOutput `json:"hookSpecificOutput,omitempty"`
	Event    string      `json:"hookEventName,omitempty"`
	Context  string      `json:"additionalContext,omitempty"`

	CursorContext string `json:"additional_context,omitempty"`
	FollowUp      string `json:"followup_message,omitempty"`
}

// AtStart is the answer that adds text to the agent's context.
func (c Client) AtStart(text string) HookOutput {
	if c.dialect == cursorDialect {
		return HookOutput{CursorContext: text}
	}
	return HookOutput{Specific: &HookOutput{Event: "SessionStart", Context: text}}
}

// AtStop is the answer that has the agent read text before it stops.
func (c Client) AtStop(text string) HookOutput {
	switch c.dialect {
	case cursorDialect:
		return HookOutput{FollowUp: text}
	case vscodeDialect:
		return HookOutput{Specific: &HookOutput{Event: "Stop", Decision: "block", Reason: text}}
	default:
		return HookOutput{Decision: "block", Reason: text}
	}
}
