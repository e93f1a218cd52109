//go:build unix

package shell_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"baton/cmd/baton/internal/shell"
)

func TestAnyFailingCommandFailsAScript(t *testing.T) {
	for script, passes := range map[string]bool{
		"true":                      true,
		"false\ntrue":               false,
		"false; true":               false,
		"false | tail -1":           false,
		"! true\ntrue":              false,
		"false && true\ntrue":       false,
		"! cat <<EOF\na\nEOF\ntrue": false,
		"for d in nope .; do cd $d && true; done":                                           false,
		"(cd nope && true; true)":                                                           false,
		"if true; then\n! true\necho finished\nfi":                                          false,
		"f() { false && true; true; }\nf":                                                   false,
		"test -f a && test -d .\ntrue":                                                      false,
		"[ -f Makefile ] && make\ntrue":                                                     true,
		"grep -q a /dev/null && { echo found; exit 1; }\ntrue":                              true,
		"if false && true; then false; fi # none\ntrue && test \"$(echo 'a  b')\" = 'a  b'": true,
		"f() { false && true; }\nf || true":                                                 true,
		"out=$(false; true)":                                                                false,
		"test -z \"$(echo unformatted.go)\" && true\ntrue":                                  false,
		"command -v nope >/dev/null && nope\ntrue":                                          true,
		"bad=0; grep -q a /dev/null && bad=1; exit $bad":                                    true,
		"-c":                                 false,
		"if":                                 false,
		"! false\ntrue":                      true,
		"false || true\ntrue":                true,
		"if false; then false; fi\ntrue":     true,
		"set +e\nfalse && true\ntest $? = 1": true,
		"true && cat <<EOF\n! a\nEOF\ntrue":  true,
	} {
		if err := shell.Run(t.Context(), t.TempDir(), script, io.Discard, io.Discard); (err == nil) != passes {
			t.Errorf("%q gave %v, want it to pass: %v", script, err, passes)
		}
	}
}

func TestAScriptThatOnlyBatonStopsSaysWhere(t *testing.T) {
	var said strings.Builder
	if err := shell.Run(t.Context(), t.TempDir(), "true\nfalse && true\ntrue", io.Discard, &said); err == nil || !strings.Contains(said.String(), "line 2 failed") {
		t.Errorf("it gave %v, and said %q", err, &said)
	}
}

func TestAChildThatIsLeftRunningKeepsNoReaderWaiting(t *testing.T) {
	dir := t.TempDir()
	// Each child lives until this pipe is opened for writing, which the test does only at its end.
	gate := filepath.Join(dir, "gate")
	if err := syscall.Mkfifo(gate, 0o600); err != nil {
		t.Fatal(err)
	}
	script := "cat gate & echo passed"
	if _, err := exec.LookPath("setsid"); err == nil {
		script = "setsid cat gate & " + script
	}
	t.Cleanup(func() {
		if f, err := os.OpenFile(gate, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
			_ = f.Close()
		}
	})
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := shell.Run(t.Context(), dir, script, w, w); err != nil {
		t.Fatal(err)
	}
	_ = w.Close()
	if out, _ := io.ReadAll(r); strings.TrimSpace(string(out)) != "passed" {
		t.Errorf("the output is %q", out)
	}
}
