package demo

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"baton/cmd/baton/internal/terminal"
)

// AgentFlag has `baton demo` play one agent of the run, with [PlayAgent].
const AgentFlag = "play-agent"

const (
	unfinished = "not implemented"
	question   = "Should a redirect be permanent (301) or temporary (302)?"
	theAnswer  = "302, so that we can count the visits."
)

// playRun is the story of a person who hands a plan to `baton run`.
func (s *stage) playRun() {
	s.out.Printf("%s\n", terminal.Bold.Of("Scripted agents build a link shortener in a scratch git repository."))
	you := s.newAgent("you", terminal.Magenta, project)
	you.startProject()

	s.heading("You file a plan, and say what must pass before a task is done")
	you.cli("init")
	you.commit(".tasks/config.yaml", "checks:\n  no stubs: if git grep -n '"+unfinished+"' -- '*.go'; then exit 1; fi", "Add a check")
	s.show("cat .tasks/config.yaml", you.git("show", "HEAD:.tasks/config.yaml"))
	ids := map[string]string{}
	for _, j := range plan() {
		args := []string{"add", j.Title}
		for _, key := range j.DependsOn {
			args = append(args, "--depends-on", ids[key])
		}
		for _, criterion := range j.Criteria {
			args = append(args, "--criterion", criterion)
		}
		ids[j.Key], _, _ = strings.Cut(you.cli(args...), "\n")
	}
	s.show("baton graph", you.cli("graph"))

	s.heading("A run gives each task a worktree and a fresh agent")
	first := you.watchRun(4)
	s.expect(strings.Contains(first, "retrying") && strings.Contains(first, question), "the run had no retry, or no question")

	s.heading("You answer the question, and the run goes on")
	s.show("baton reopen "+ids["serve"]+` --note "`+theAnswer+`"`, you.cli("reopen", ids["serve"], "--note", theAnswer))
	you.watchRun(0)

	s.heading("You review the work once, and land it")
	s.show("baton diff main..baton/run", you.cli("diff", "main..baton/run"))
	s.show("baton land baton/run", you.cli("land", "baton/run"))
	s.show("git log --oneline -- '*.go'", you.git("log", "--oneline", "--", "*.go"))
	s.expect(strings.Count(you.cli("list", "--status", "done"), "\tdone\t") == len(plan()), "not every task has landed")
}

// watchRun shows a run as it goes, and returns its output. It must end with an exit code.
func (a *agent) watchRun(code int) string {
	cmd := a.command(a.baton, "run", "-j", "2", "--", a.baton, "demo", "--"+AgentFlag)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it ends its agents
	out, err := cmd.StdoutPipe()
	if cmd.Stderr = cmd.Stdout; !a.check(err) || !a.check(cmd.Start()) {
		return ""
	}
	a.show("baton run -j 2 -- AGENT", "")
	var all strings.Builder
	for lines := bufio.NewScanner(out); lines.Scan(); {
		a.out.Printf("%s\n", terminal.Truncate(strings.TrimRight("   "+lines.Text(), " "), 79))
		all.WriteString(lines.Text() + "\n")
	}
	_ = cmd.Wait() // the code tells
	a.expect(cmd.ProcessState.ExitCode() == code, fmt.Sprint("the run ended with the code ", cmd.ProcessState.ExitCode()))
	return all.String()
}

// PlayAgent does the task that a briefing gives it, in the working directory. One task it first leaves unfinished,
// and about one it asks. baton is the path of this program.
func PlayAgent(baton string, input io.Reader) error {
	text, err := io.ReadAll(input)
	if err != nil {
		return err
	}
	briefing, id := string(text), os.Getenv("BATON_TASK")
	for _, j := range plan() {
		if !strings.Contains(briefing, "## Task "+id+": "+j.Title) {
			continue
		}
		body, end := "{}", []string{"done", id, "--note", j.note}
		switch {
		case j.Key == "serve" && !strings.Contains(briefing, theAnswer):
			return exec.Command(baton, "block", id, question).Run()
		case j.Key == "serve":
			end = append(end, "--met", "1")
		case j.Key == "slug" && !strings.Contains(briefing, unfinished+`")`):
			body, end = `{ panic("`+unfinished+`") }`, []string{"done", id, "--note", "All done!"}
		}
		if err := os.WriteFile(j.Paths[0], []byte(j.code+" "+body+"\n"), 0o666); err != nil {
			return err
		}
		return exec.Command(baton, end...).Run()
	}
	return errors.New("the briefing has none of the demo's tasks")
}
