//go:build unix

package main

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// guides are in the order in which a reader follows them.
var guides = []string{"first-task", "run", "review", "team", "undo"}

// fakeGh plays the host. Its repository takes no push to main after the first, and squashes with no merge driver.
const fakeGh = `#!/bin/sh -e
host=$HOME/host
case "$1 $2" in
"repo create")
	git clone -q . "$host"
	git remote add origin "$host"
	git fetch -q
	git branch -qu origin/main
	printf '#!/bin/sh\n! grep -q " refs/heads/main$"\n' >"$host/.git/hooks/pre-receive"
	chmod +x "$host/.git/hooks/pre-receive" ;;
"pr list") echo '[]' ;;
"pr create") echo https://github.com/ada/shop/pull/2 ;;
"pr merge")
	case $3 in -*) branch=$(git branch --show-current) ;; *) branch=$3 ;; esac
	git -C "$host" merge -q --squash "$branch"
	git -C "$host" commit -qm "Squash $branch" ;;
esac
`

// step is a command of a guide, with what the guide says that it prints.
type step struct{ command, prints string }

func stepsOf(block string) (steps []step) {
	inDocument := false
	for line := range strings.Lines(block) {
		command, isTyped := strings.CutPrefix(line, "$ ")
		switch last := len(steps) - 1; {
		case inDocument:
			steps[last].command, inDocument = steps[last].command+line, line != "END\n"
		case isTyped:
			steps, inDocument = append(steps, step{command: command}), strings.Contains(command, "<<")
		default:
			steps[last].prints += line
		}
	}
	return steps
}

// reader follows the guides in a terminal.
type reader struct {
	t         *testing.T
	home, dir string
	// ids has the real id for each that the guides show.
	ids map[string]string
}

var (
	shownID = regexp.MustCompile(`\b(?:[a-z]\d){2}[a-z]\d[a-z]{2}\b`)
	// varying are the other things that differ each time: hashes, times, durations, and what a guide leaves out.
	varying = regexp.MustCompile(`\b[0-9a-f]{7,40}\b|\d{4}-\d\d-\d\dT[\d:.]+Z|(?:today|yesterday) \d\d:\d\d|\b[\d.]+m?s\b|…`)
	redrawn = regexp.MustCompile(`\r\x1b\[(\d+)A\x1b\[J`)
)

func (r *reader) run(command string) (printed string, err error) {
	command = shownID.ReplaceAllStringFunc(command, func(id string) string { return cmp.Or(r.ids[id], id) })
	cmd := exec.CommandContext(r.t.Context(), "sh", "-c", `trap 'pwd >"$HOME/.dir"' EXIT`+"\n"+command)
	cmd.Dir = r.dir
	cmd.Env = append(os.Environ(), "HOME="+r.home, "GIT_CONFIG_GLOBAL="+r.home+"/.gitconfig", "PATH="+r.home+"/bin:"+os.Getenv("PATH"), "NO_COLOR=1", "TERM=xterm")
	if !strings.Contains(command, "$(baton") { // whose output goes to a pipe
		cmd.Env = append(cmd.Env, "BATON_FORCE_TTY=100")
	}
	out, err := cmd.CombinedOutput()
	dir, dirErr := os.ReadFile(r.home + "/.dir")
	r.dir, printed = strings.TrimSpace(string(dir)), strings.ReplaceAll(string(out), r.home, "/home/ada")
	for at := redrawn.FindStringSubmatchIndex(printed); at != nil; at = redrawn.FindStringSubmatchIndex(printed) {
		wiped, _ := strconv.Atoi(printed[at[2]:at[3]]) // which is digits
		lines := strings.SplitAfter(printed[:at[0]], "\n")
		printed = strings.Join(lines[:max(0, len(lines)-1-wiped)], "") + printed[at[1]:]
	}
	return printed, errors.Join(err, dirErr)
}

// fits reports whether printed is what a guide shows, however its lines are wrapped. It learns the ids that are new.
func (r *reader) fits(shown, printed string) bool {
	var fresh []string
	pattern := varying.ReplaceAllString(strings.Join(strings.Fields(shown), " "), "\x00")
	pattern = strings.NewReplacer("\x00", ".*?", " ", " ?").Replace(regexp.QuoteMeta(pattern))
	pattern = shownID.ReplaceAllStringFunc(pattern, func(id string) string {
		if r.ids[id] != "" {
			return r.ids[id]
		}
		fresh = append(fresh, id)
		return `(\w{8})`
	})
	found := regexp.MustCompile("^" + pattern + "$").FindStringSubmatch(strings.Join(strings.Fields(printed), " "))
	for i := 1; i < len(found); i++ {
		r.ids[fresh[i-1]] = found[i]
	}
	return found != nil
}

func TestTheGuidesCanBeFollowed(t *testing.T) {
	t.Parallel()
	pages := readManual(t)
	for name, followed := range map[string][]string{"all": guides, "without a host": {"first-task", "run", "review", "undo"}} {
		t.Run(name, func(t *testing.T) {
			home, _ := filepath.EvalSymlinks(t.TempDir()) // the folder exists
			r := &reader{t: t, home: home, dir: home, ids: map[string]string{}}
			if err := errors.Join(os.Mkdir(home+"/bin", 0o777), os.WriteFile(home+"/bin/gh", []byte(fakeGh), 0o777),
				os.WriteFile(home+"/.gitconfig", []byte("[user]\nname = Ada\nemail = ada@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"), 0o666)); err != nil {
				t.Fatal(err)
			}
			for _, guide := range followed {
				steps := stepsOf(strings.Join(pages[filepath.Join("../../docs/guides", guide+".md")].sessions, ""))
				if len(steps) < 5 {
					t.Fatalf("%s has only %d steps", guide, len(steps))
				}
				for _, s := range steps {
					printed, err := r.run(s.command)
					mayFail := strings.HasPrefix(s.prints, "error:") || strings.Contains(s.prints, "Waiting for you")
					if !r.fits(s.prints, printed) || err != nil && !mayFail {
						t.Fatalf("in %s, `%s` ended with the error %v, and printed:\n%s\nThe guide shows:\n%s", guide, strings.TrimSpace(s.command), err, printed, s.prints)
					}
				}
			}
		})
	}
}
