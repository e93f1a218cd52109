package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"baton/gitstore/gittest"
)

// TestMain puts baton on the PATH of every test in this package.
func TestMain(m *testing.M) {
	// The test binary is also the baton that scripts run, which must see the environment they set.
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") != "baton" {
		gittest.Isolate()
		_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // or each run of baton under -race idles for a second
	}
	testscript.Main(m, map[string]func(){"baton": main})
}

// TestScript runs the transcripts in testdata/script. Besides testscript's own commands they have:
//
//	repo [DIR]             make a repository with one commit on main in DIR ("repo"), and enter it
//	baton ARGS...          run baton
//	git ARGS...            run git
//	exits N PROGRAM ARGS   run a program that must end with exit code N
//	capture NAME [REGEXP]  set $NAME to the first word of the last output, or to REGEXP's last group in it
func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   filepath.Join("testdata", "script"),
		Setup: setUpScript,
		Condition: func(name string) (bool, error) { // [git:2.54] holds from that version on
			least, ok := strings.CutPrefix(name, "git:")
			out, err := exec.Command("git", "version").Output()
			if !ok || err != nil {
				return false, fmt.Errorf("no condition %q: %w", name, err)
			}
			return strings.TrimPrefix(string(out), "git version ") >= least, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"repo": scriptRepo, "git": scriptGit, "exits": scriptExits, "capture": scriptCapture,
		},
	})
}

func setUpScript(env *testscript.Env) error {
	config := filepath.Join(env.WorkDir, ".gitconfig")
	env.Setenv("GIT_CONFIG_GLOBAL", config)
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
	env.Setenv("GIT_EDITOR", "true")
	env.Setenv("TZ", "UTC")
	return os.WriteFile(config, []byte(`[user]
	name = Test
	email = test@example.com
[init]
	defaultBranch = main
[gc]
	auto = 0
[maintenance]
	auto = false
`), 0o666)
}

func scriptRepo(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) > 1 {
		ts.Fatalf("usage: repo [DIR]")
	}
	dir := append(args, "repo")[0]
	ts.Check(ts.Exec("git", "init", "-q", dir))
	ts.Check(ts.Chdir(dir))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "Start"))
}

func scriptGit(ts *testscript.TestScript, neg bool, args []string) {
	if err := ts.Exec("git", args...); (err != nil) != neg {
		ts.Fatalf("git ended with error %v", err)
	}
}

func scriptExits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits N PROGRAM ARGS...")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, not %s", code, args[0])
	}
}

func scriptCapture(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 1 || len(args) > 2 {
		ts.Fatalf("usage: capture NAME [REGEXP]")
	}
	pattern, err := regexp.Compile("(?m)" + append(args, `\S+`)[1])
	ts.Check(err)
	match := pattern.FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("the output has no match for %s", pattern)
	}
	ts.Setenv(args[0], match[len(match)-1])
}
