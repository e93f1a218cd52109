//go:build browser

package web

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
)

// browse runs a file of testdata/npm/served against s, in the Chromium on PATH.
func (s *site) browse(script string, env ...string) {
	s.t.Helper()
	s.t.Log(node(s.t, append(env,
		"CHROMIUM="+must(exec.LookPath("chromium"))(s.t),
		"BATON_URL="+s.URL(), "BATON_SIGN_IN="+s.SignInLink(), "BATON_TOKEN="+s.token(), "BATON_REPO="+s.repo.Dir,
	), "--test-reporter=spec", "served/"+script))
}

func TestBoardInChromium(t *testing.T) {
	s := newSite(t)
	s.browse("board.js")
	s.repo.Check()
}

func TestSteeringInChromium(t *testing.T) {
	s := newSite(t)
	s.browse("steering.js")
	s.repo.Check()
}

func TestReviewInChromium(t *testing.T) {
	program := filepath.Join(t.TempDir(), "baton")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "baton/cmd/baton").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	s := newSite(t)
	s.browse("review.js", "BATON="+program)
	s.repo.Check()
}

func TestTenThousandTasksInChromium(t *testing.T) {
	s := newSite(t)
	s.repo.Git("switch", "-qc", "work") // so that the finished tasks are in review
	for i := range 10_000 {
		s.repo.Write(fmt.Sprintf(".tasks/%c/task-%d.yaml", 'a'+i%20, i), fmt.Sprintf("title: Task number %05d\nstatus: %s\n", i, []string{"open", "done"}[i%2]))
	}
	s.repo.Commit("Tasks")
	s.browse("large.js")
}
