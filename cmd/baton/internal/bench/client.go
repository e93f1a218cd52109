package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
)

// server is a running MCP server. It is spoken to in bare lines, so that no
// client library's time is counted.
type server struct {
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Reader
	calls int
}

func startServer(dir, program string, args ...string) *server {
	s := &server{cmd: command(dir, program, args...)}
	s.in, s.out = must(s.cmd.StdinPipe()), bufio.NewReaderSize(must(s.cmd.StdoutPipe()), 1<<17)
	check(s.cmd.Start())
	s.request("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	must(io.WriteString(s.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"))
	return s
}

func (s *server) request(method, params string) []byte {
	s.calls++
	must(fmt.Fprintf(s.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.calls, method, params))
	for {
		line := must(s.out.ReadBytes('\n'))
		if bytes.Contains(line, []byte(`"isError":true`)) || bytes.Contains(line, []byte(`"error":{"code"`)) {
			panic(fmt.Errorf("%s %s: %s", method, params, line))
		}
		if bytes.Contains(line, []byte(`"result":`)) {
			return line
		}
	}
}

// call calls a tool, with the JSON arguments that format and args make.
func (s *server) call(tool, format string, args ...any) []byte {
	return s.request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, fmt.Sprintf(format, args...)))
}

// pull takes a task, and returns its id.
func (s *server) pull(agent string) string {
	var answer struct {
		Result struct {
			StructuredContent struct{ Task struct{ ID string } }
		}
	}
	line := s.call("task_pull", `{"agent":%q}`, agent)
	check(json.Unmarshal(line, &answer))
	if answer.Result.StructuredContent.Task.ID == "" {
		panic(fmt.Errorf("nothing was pulled: %s", line))
	}
	return answer.Result.StructuredContent.Task.ID
}

func (s *server) update(agent, id, status, note string) {
	if line := s.call("task_update", `{"agent":%q,"task_id":%q,"status":%q,"note":%q}`, agent, id, status, note); !bytes.Contains(line, []byte(`"commit":`)) {
		panic(fmt.Errorf("nothing was committed: %s", line))
	}
}

// residentMB is 0 where there is no /proc.
func (s *server) residentMB() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	match := regexp.MustCompile(`VmRSS:\s+(\d+)`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	return must(strconv.ParseFloat(string(match[1]), 64)) * 1024 / 1e6
}

func (s *server) stop() {
	_ = s.in.Close()
	_ = s.cmd.Process.Kill() // Backlog.md's server outlives its input
	_ = s.cmd.Wait()
}
