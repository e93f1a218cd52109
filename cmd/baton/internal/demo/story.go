package demo

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"baton/cmd/baton/internal/terminal"
)

// project is the folder of the lead's checkout.
const project = "shortener"

const workerNames = "ada bob cy dee eli fay gus hal ivy jo kai lu max ned oz"

// job is a task of the plan, with the work that it stands for.
type job struct {
	Key       string   `json:"key"`
	Title     string   `json:"title"`
	DependsOn []string `json:"depends_on,omitempty"`
	Paths     []string `json:"paths"`
	Criteria  []string `json:"criteria,omitempty"`

	commit, code, note string
}

func plan() []job {
	return []job{
		{"store", "Store short links", nil, []string{"store.go"}, nil, "Look links up by slug", "func Find(slug string) (string, bool)", "Find is false for an unknown slug."},
		{"slug", "Generate slugs", nil, []string{"slug.go"}, nil, "Generate random slugs", "func NewSlug() string", "Slugs are 7 letters, lower case."},
		{"serve", "Serve redirects", []string{"store", "slug"}, []string{"serve.go"}, []string{"An unknown slug gets a 404"}, "Redirect short links", "func Redirect(slug string)", "Unknown slugs get a 404."},
	}
}

// story is the state of the play.
type story struct {
	*stage
	*clones
	lead *agent
	ids  map[string]string // of the plan's tasks, by key
}

func (s *stage) playMachines(where *clones) {
	s.out.Printf("%s\n", terminal.Bold.Of(fmt.Sprintf("%d scripted agents build a link shortener in a scratch git repository.", 1+where.workers())))
	s.out.Printf("Each talks to its own `baton mcp` process. There is no daemon and no database.\n")
	st := &story{stage: s, clones: where, lead: s.newAgent("lead", terminal.Magenta, project)}
	var workers []*agent
	for i, name := range strings.Fields(workerNames)[:where.workers()] {
		workers = append(workers, s.newAgent(name, []terminal.Style{terminal.Cyan, terminal.Blue, terminal.Yellow}[i%3], name))
	}

	st.filePlan()
	st.open(st.lead)
	first, second, idle := st.race(workers)
	if !s.ok() {
		return
	}
	st.inspect(st)
	file := st.handOff(first, idle)
	s.heading("They finish. The last task waits until their code is merged")
	st.finish(idle, plan()[0])
	st.finish(second, plan()[1])
	st.lastTask(first, idle, second)
	st.showRepository(file)
}

func (a *agent) startProject() {
	a.check(os.Mkdir(a.dir, 0o777))
	a.git("init", "-q", "-b", "main")
	a.commit("README.md", "A link shortener.", "Start the project")
}

func (s *story) filePlan() {
	s.heading("The lead files a plan, in one commit")
	s.lead.startProject()
	s.lead.start()
	s.ids = s.lead.call("task_create", arguments{Tasks: plan()}, "ok").IDs
	who, did := s.lead, "task_create"
	for _, j := range plan() {
		line := s.ids[j.Key] + " " + j.Title
		if len(j.DependsOn) > 0 {
			line += ", which needs the other two"
		}
		s.say(who, did, terminal.Plain.Of(line))
		who, did = nil, ""
	}
}

// race returns who got the plan's first task, who its second, and who none.
func (s *story) race(workers []*agent) (first, second, idle *agent) {
	s.heading(fmt.Sprintf("%d agents, with the lead on %d machines, race for two ready tasks", len(workers), s.count))
	for _, w := range workers {
		s.settle(s.lead, w)
		w.start()
	}
	answers := make([]answer, len(workers))
	var pulls sync.WaitGroup
	for i, w := range workers {
		pulls.Go(func() { answers[i] = w.call("task_pull", arguments{}, "ok", "none") })
	}
	pulls.Wait()
	holders := map[string]*agent{}
	for i, w := range workers {
		holders[answers[i].Task.ID] = w
		s.sayPull(w, answers[i])
	}
	first, second, idle = holders[s.ids["store"]], holders[s.ids["slug"]], holders[""]
	if s.expect(first != nil && second != nil && idle != nil, "the two ready tasks did not go to one agent each") {
		refusal := idle.call("task_update", arguments{TaskID: s.ids["store"], Status: "in_progress"}, "conflict")
		s.say(idle, "task_update", terminal.Red.Of(fmt.Sprintf("tries %s anyway: %s, %s holds it", s.ids["store"], refusal.Status, refusal.Owner)))
	}
	return first, second, idle
}

// handOff returns the file of the task that changed hands.
func (s *story) handOff(from, to *agent) string {
	s.heading(fmt.Sprintf("%s runs out of context, and %s carries on from a note", from.name, to.name))
	const note = "Save works. Find is still to do."
	from.commit("store.go", "func Save(slug, url string)", "Save links")
	from.call("task_update", arguments{TaskID: s.ids["store"], Status: "todo", Note: note}, "ok")
	s.say(from, "task_update", terminal.Plain.Of("hands back "+s.ids["store"]+" with a note"))
	s.merge(to, from)
	got := to.call("task_pull", arguments{}, "ok")
	s.expect(len(got.Task.Notes) == 1 && got.Task.Notes[0].Text == note, "the note did not come with the task")
	s.sayPull(to, got)
	return got.Task.File
}

func (s *story) finish(a *agent, j job) {
	a.commit(j.Paths[0], j.code, j.commit)
	finish, how := arguments{TaskID: s.ids[j.Key], Status: "done", Note: j.note}, ""
	if j.Criteria != nil {
		refusal := a.call("task_update", finish, "conflict")
		s.expect(strings.Contains(refusal.Message, j.Criteria[0]), "the refusal does not name the criterion")
		s.say(a, "task_update", terminal.Red.Of(fmt.Sprintf("done is refused: %q is unmet", j.Criteria[0])))
		finish.Met, how = []int{1}, ", with that met"
	}
	done := a.call("task_update", finish, "ok").Task
	s.say(a, "task_update", terminal.Green.Of("done "+done.ID+" "+done.Title+how))
}

func (s *story) lastTask(a *agent, finished ...*agent) {
	s.sayPull(a, a.call("task_pull", arguments{}, "none"))
	s.merge(s.lead, finished...)
	s.merge(a, s.lead)
	got := a.call("task_pull", arguments{}, "ok")
	s.expect(len(got.Handoff) == len(finished), "the notes of its dependencies did not come with the task")
	s.sayPull(a, got)
	s.finish(a, plan()[2])
	s.merge(s.lead, a)
	status := s.lead.call("status", arguments{}, "ok")
	s.expect(status.TasksOpen == 0 && status.TasksDone == len(plan()), "not every task is done")
	s.say(s.lead, "status", terminal.Green.Of(fmt.Sprintf("%d done, %d open", status.TasksDone, status.TasksOpen)))
}

func (s *story) merge(into *agent, from ...*agent) {
	var branches []string
	for _, other := range from {
		branch := s.fetch(into, other)
		into.git("merge", "-q", "-m", "Merge "+branch, branch)
		branches = append(branches, branch)
	}
	s.say(into, "git merge", terminal.Plain.Of(strings.Join(branches, ", ")))
}

func (s *story) sayPull(a *agent, got answer) {
	if got.Status != "ok" {
		lines := strings.Split(strings.NewReplacer(". ", ".\n", "; ", ";\n", " review on ", " review on\n").Replace(got.Message), "\n")
		s.say(a, "task_pull", terminal.Plain.Of(lines[0]))
		for _, more := range lines[1:] {
			s.say(nil, "", terminal.Plain.Of(more))
		}
		return
	}
	s.say(a, "task_pull", terminal.Plain.Of("takes "+got.Task.ID+" "+got.Task.Title))
	for _, t := range slices.Concat(got.Handoff, []task{got.Task}) {
		if n := len(t.Notes); n > 0 {
			s.say(nil, "", terminal.Plain.Of(fmt.Sprintf("note from %s: %q", t.Notes[n-1].By, t.Notes[n-1].Text)))
		}
	}
}

func (s *story) showRepository(file string) {
	s.heading("All of it is plain files and commits, on main")
	s.show("git ls-files '*.yaml'", s.lead.git("ls-files", "*.yaml"))
	text, err := os.ReadFile(filepath.Join(s.lead.dir, file))
	s.check(err)
	s.show("cat "+file, string(text))
	why := s.lead.cli("why", "serve.go:1")
	s.expect(strings.HasPrefix(why, s.ids["serve"]), "the line does not lead to its task")
	title, _, _ := strings.Cut(why, "\n")
	_, rest, _ := strings.Cut(why, "\nCriteria")
	s.show("baton why serve.go:1", strings.ReplaceAll(title+"\nCriteria"+rest, "\n\n", "\n"))
	s.show("git log --graph", s.lead.git("log", "--graph", "--format=%h %<(4)%an  %s"))
}

func (s *stage) show(command, output string) {
	if s.ok() {
		s.out.Printf("\n   %s\n", terminal.Dim.Of("$ "+command))
		for line := range strings.Lines(output) {
			s.out.Printf("   %s\n", terminal.Truncate(strings.TrimRight(line, " \n"), 76))
		}
	}
}
