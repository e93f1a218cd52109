package clients

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"baton/mcp"
)

//go:embed opencode.js
var opencodePlugin string

// The events of `baton hook`.
const (
	Start    = "start"    // a conversation begins, or goes on after compaction
	Subagent = "subagent" // a subagent begins
	Tool     = "tool"     // one of Baton's tools is about to be called
	Stop     = "stop"     // an agent is about to stop
)

// hook has a client run `baton hook` with an event when its own event comes.
type hook struct{ theirs, ours string }

// The forms of a hook in a client's list. Each has a place for a matcher and one for the command.
const (
	groupedHook = `{%s"hooks": [{"type": "command", "command": %q}]}`
	typedHook   = `{%s"type": "command", "command": %q}`
	bareHook    = `{%s"command": %q}`
)

// hooksOf is some hooks of a client, in whose names for Baton's tools prefix comes first.
func hooksOf(client, form, prefix string, hooks ...hook) jsonLists {
	lists := jsonLists{key: "hooks", sign: "baton hook ", versioned: form == bareHook}
	for _, h := range hooks {
		command, matcher := "baton hook "+h.ours+" --client "+client, ""
		if h.ours == Tool {
			matcher = fmt.Sprintf(`"matcher": "%s.*", `, prefix)
		}
		// The user may have given the command a path, or the hook a time limit.
		lists.elements = append(lists.elements, element{h.theirs, command, fmt.Sprintf(form, matcher, command)})
	}
	return lists
}

// allowed is the tools that can destroy nothing, in a client's list of those that need no approval.
func allowed(key, list, prefix string) jsonLists {
	lists := jsonLists{key: key, sign: `"` + prefix}
	_, harmless := mcp.ToolNames()
	for _, tool := range harmless {
		name := `"` + prefix + tool + `"`
		lists.elements = append(lists.elements, element{list, name, name})
	}
	return lists
}

// dialect is how a client wants a hook to answer.
type dialect uint8

const (
	commonDialect dialect = iota
	claudeDialect
	copilotDialect
	cursorDialect
)

// Arguments are those of a tool's call, by name.
type Arguments map[string]json.RawMessage

// HookInput is what clients tell a hook, as far as Baton needs it.
type HookInput struct {
	Event   string `json:"hook_event_name"`
	Dir     string `json:"cwd"`
	Session string `json:"session_id"`
	// Chat is Cursor's name for the session, and Subagent is set within one.
	Chat     string `json:"conversation_id"`
	Subagent string `json:"agent_id"`

	Tool      string    `json:"tool_name"`
	Arguments Arguments `json:"tool_input"`

	// Continued and Loops say that the agent is only still working because a hook told it to.
	Continued bool `json:"stop_hook_active"`
	Loops     int  `json:"loop_count"`
	// Status is Cursor's, and tells a stop from an abort.
	Status string `json:"status"`
}

// Conversation is the id of the conversation that the hook is for. A subagent has one of its own.
func (in HookInput) Conversation() string { return cmp.Or(in.Subagent, in.Chat, in.Session) }

// SubagentName is the name under which a subagent acts unless it gives one. It shares its parent's server, and
// would otherwise be taken for its parent.
func (in HookInput) SubagentName() string {
	return "subagent-" + in.Subagent[max(0, len(in.Subagent)-6):]
}

// ToSubagent is what a subagent is told as it begins.
func (in HookInput) ToSubagent() string {
	return fmt.Sprintf("This project's tasks are kept in Baton; don't edit or stage .tasks/. To Baton's tools you are the agent %q: give that as agent in each call. ", in.SubagentName()) +
		"A task that your parent holds stays its own, so add notes to it with task_update, and leave finishing it to your parent. " +
		"If you take a task yourself, finish it or hand it back before you answer."
}

// geminisSubagent is the tool that starts one. Gemini CLI has no hook for that, and does not say which calls are a
// subagent's, so all that can be done is to add to its prompt.
const geminisSubagent = "invoke_agent"

// MayRemind reports whether the agent has stopped by itself, and has not just been reminded.
func (in HookInput) MayRemind() bool {
	return !in.Continued && in.Loops == 0 && (in.Status == "" || strings.EqualFold(in.Status, "completed"))
}

// HookOutput is a hook's answer. Its zero value says nothing. Each field is read by some clients only.
type HookOutput struct {
	Decision string      `json:"decision,omitempty"`
	Reason   string      `json:"reason,omitempty"`
	Specific *HookOutput `json:"hookSpecificOutput,omitempty"`
	Event    string      `json:"hookEventName,omitempty"`
	Context  string      `json:"additionalContext,omitempty"`

	Arguments        Arguments `json:"tool_input,omitempty"`
	ClaudeArguments  Arguments `json:"updatedInput,omitempty"`
	CopilotArguments Arguments `json:"modifiedArgs,omitempty"`
	Permission       string    `json:"permissionDecision,omitempty"`

	CursorContext string `json:"additional_context,omitempty"`
	FollowUp      string `json:"followup_message,omitempty"`
}

// AtStart is the answer that adds text to the context of an agent or a subagent.
func (c Client) AtStart(in HookInput, text string) HookOutput {
	specific := &HookOutput{Event: cmp.Or(in.Event, "SessionStart"), Context: text}
	switch c.dialect {
	case cursorDialect:
		return HookOutput{CursorContext: text}
	case copilotDialect: // which is at the top, but for older versions of VS Code
		return HookOutput{Context: text, Specific: specific}
	default:
		return HookOutput{Specific: specific}
	}
}

// AtStop is the answer that has the agent read text before it stops.
func (c Client) AtStop(in HookInput, text string) HookOutput {
	switch c.dialect {
	case cursorDialect:
		return HookOutput{FollowUp: text}
	case claudeDialect: // which shows a block as a problem
		return HookOutput{Specific: &HookOutput{Event: cmp.Or(in.Event, "Stop"), Context: text}}
	case copilotDialect:
		return HookOutput{Decision: "block", Reason: text, Specific: &HookOutput{Event: "Stop", Decision: "block", Reason: text}}
	default:
		return HookOutput{Decision: "block", Reason: text}
	}
}

// BeforeTool is the answer that adds to a call of one of Baton's tools what only the client knows: which
// conversation makes it, and in which folder. It says nothing of any other tool but [geminisSubagent].
func (c Client) BeforeTool(in HookInput) HookOutput {
	tools, harmless := mcp.ToolNames()
	tool, isOurs := strings.CutPrefix(in.Tool, c.toolPrefix)
	arguments := Arguments{}
	maps.Copy(arguments, in.Arguments)
	set := func(name, value string) { arguments[name], _ = json.Marshal(value) } // a text cannot fail
	var prompt string
	if in.Tool == geminisSubagent && json.Unmarshal(arguments["prompt"], &prompt) == nil {
		in.Subagent = fmt.Sprintf("%x", sha256.Sum256([]byte(in.Session+prompt)))
		set("prompt", prompt+"\n\n"+in.ToSubagent())
		return HookOutput{Specific: &HookOutput{Event: "BeforeTool", Arguments: arguments}}
	}
	if !isOurs || !slices.Contains(tools, tool) {
		return HookOutput{}
	}
	set("conversation", in.Conversation())
	set("directory", in.Dir)
	var agent string
	_ = json.Unmarshal(arguments["agent"], &agent) // what is no text is no name
	if agent == "" && in.Subagent != "" {
		set("agent", in.SubagentName())
	}
	switch c.dialect {
	case claudeDialect:
		return HookOutput{Specific: &HookOutput{Event: "PreToolUse", ClaudeArguments: arguments}}
	case copilotDialect: // whose project files have no list of allowed tools
		if slices.Contains(harmless, tool) {
			return HookOutput{CopilotArguments: arguments, Permission: "allow"}
		}
		return HookOutput{CopilotArguments: arguments}
	default:
		return HookOutput{Specific: &HookOutput{Event: "BeforeTool", Arguments: arguments}}
	}
}
