//go:build npm

package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"baton/gitstore/gittest"
)

// turn is what the model does next: call a tool, or without one, stop. ID stands for the task's, and under a run
// TASK does, and PLACE for its worktree. A tool whose name begins with an exclamation mark is the client's own, and any other is Baton's.
type turn struct{ tool, arguments string }

func (t turn) name(prefix string) string {
	if own, ok := strings.CutPrefix(t.tool, "!"); ok {
		return own
	}
	return prefix + t.tool
}

// model answers each request that offers Baton's tools with its next turn.
type model struct {
	repo   *gittest.Repo
	encode func(w io.Writer, n int, next turn)

	mu       sync.Mutex
	turns    []turn
	requests []string
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a request that is cut offers nothing
	m.mu.Lock()
	defer m.mu.Unlock()
	var next turn
	if strings.Contains(string(body), "Take the best ready task") {
		if m.requests = append(m.requests, string(body)); len(m.turns) > 0 {
			next, m.turns = m.turns[0], m.turns[1:]
		}
	}
	if id := regexp.MustCompile(`task: add (\w+)`).FindStringSubmatch(m.repo.Git("log", "--format=%s")); id != nil {
		next.arguments = strings.ReplaceAll(next.arguments, "ID", id[1])
	}
	if brief := regexp.MustCompile(`## Task (\w+):`).FindStringSubmatch(string(body)); brief != nil {
		next.arguments = strings.NewReplacer("TASK", brief[1], "PLACE", m.worktreeOf(brief[1])).Replace(next.arguments)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	m.encode(w, len(m.requests), next)
}

func (m *model) worktreeOf(task string) string {
	found, _ := filepath.Glob(m.repo.Dir + ".worktrees/" + task + "*") // the pattern is sound
	return cmp.Or(found...)
}

func asResponses(w io.Writer, n int, next turn) {
	item := `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"That is all."}]}`
	if own, isOwn := strings.CutPrefix(next.tool, "!"); isOwn {
		item = fmt.Sprintf(`{"type":"function_call","call_id":"c%d","name":%q,"arguments":%q}`, n, own, next.arguments)
	} else if next.tool != "" {
		item = fmt.Sprintf(`{"type":"function_call","call_id":"c%d","namespace":"mcp__baton","name":%q,"arguments":%q}`, n, next.tool, next.arguments)
	}
	fmt.Fprintf(w, "data: {\"type\":\"response.output_item.done\",\"item\":%s}\n\ndata: {\"type\":\"response.completed\",\"response\":{\"id\":\"r%d\",\"usage\":{\"input_tokens\":1,\"output_tokens\":1,\"total_tokens\":2}}}\n\n", item, n)
}

func asGemini(w io.Writer, _ int, next turn) {
	part := `{"text":"That is all."}`
	if next.tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, next.name("mcp_baton_"), next.arguments)
	}
	fmt.Fprintf(w, "data: {\"candidates\":[{\"content\":{\"role\":\"model\",\"parts\":[%s]},\"finishReason\":\"STOP\"}],\"usageMetadata\":{\"promptTokenCount\":1,\"candidatesTokenCount\":1,\"totalTokenCount\":2}}\n\n", part)
}

func asChat(prefix string) func(io.Writer, int, turn) {
	return func(w io.Writer, n int, next turn) {
		choice := `{"index":0,"delta":{"role":"assistant","content":"That is all."},"finish_reason":"stop"}`
		if next.tool != "" {
			choice = fmt.Sprintf(`{"index":0,"delta":{"role":"assistant","tool_calls":[{"index":0,"id":"c%d","type":"function","function":{"name":%q,"arguments":%q}}]},"finish_reason":"tool_calls"}`, n, next.name(prefix), next.arguments)
		}
		fmt.Fprintf(w, "data: {\"id\":\"r%d\",\"choices\":[%s],\"usage\":{\"prompt_tokens\":1,\"completion_tokens\":1,\"total_tokens\":2}}\n\ndata: [DONE]\n\n", n, choice)
	}
}

func asMessages(w io.Writer, n int, next turn) {
	block, delta, reason := `{"type":"text","text":""}`, `{"type":"text_delta","text":"That is all."}`, "end_turn"
	if next.tool != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, n, next.name("mcp__baton__"))
		delta, reason = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, next.arguments), "tool_use"
	}
	for _, event := range [][2]string{
		{"message_start", fmt.Sprintf(`,"message":{"id":"m%d","type":"message","role":"assistant","model":"script","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`, n)},
		{"content_block_start", `,"index":0,"content_block":` + block}, {"content_block_delta", `,"index":0,"delta":` + delta}, {"content_block_stop", `,"index":0`},
		{"message_delta", `,"delta":{"stop_reason":"` + reason + `"},"usage":{"output_tokens":1}`}, {"message_stop", ""},
	} {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event[0], event[1])
	}
}
