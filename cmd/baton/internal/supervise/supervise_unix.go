//go:build unix

package supervise

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

// grace is how long processes have to end by themselves. Git needs it to remove its lock files.
const grace = 3 * time.Second

// prepare gives the process in between a pipe, the lifeline. Its other end closes when ctx ends or Baton dies.
func (c Command) prepare(ctx context.Context) (cmd *exec.Cmd, ended func(), err error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	cmd = exec.CommandContext(ctx, c.Baton, append([]string{Word}, c.Argv...)...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirs, c.Lock}, &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel, cmd.WaitDelay = ours.Close, 3*grace
	return cmd, func() { _, _ = theirs.Close(), ours.Close() }, nil
}

// Main is the process in between. It returns the program's exit code, as a shell would give it.
func Main(argv []string) int {
	const lifeline, notStarted = 3, 127
	syscall.CloseOnExec(lifeline)
	stop, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer cancel()
	go func() {
		_, _ = os.NewFile(lifeline, "lifeline").Read(make([]byte, 1)) // nothing is ever written
		cancel()
	}()

	runtime.LockOSThread() // the program is tied to the thread that starts it
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stdin, os.Stdout, os.Stderr, adoptOrphans()
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return notStarted
	}
	var code int
	reaped := make(chan struct{})
	go func() {
		defer close(reaped)
		reap(cmd.Process.Pid, func(exitCode int) { code = exitCode; cancel() })
	}()
	<-stop.Done()
	endAll(cmd.Process.Pid, reaped)
	return code
}

// reap waits for each child until none is left, and reports the end of the one that is the program.
func reap(program int, ended func(code int)) {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return
		case pid == program && status.Signaled():
			ended(128 + int(status.Signal()))
		case pid == program:
			ended(status.ExitStatus())
		}
	}
}

// endAll signals the program's group and this process's children until all have been reaped. The children of
// each that ends become this one's, and so have their turn.
func endAll(group int, reaped <-chan struct{}) {
	defer func() { _ = syscall.Kill(-group, syscall.SIGKILL) }() // for the systems on which orphans go elsewhere
	asked, deadline := map[int]bool{}, time.Now().Add(grace)
	for pause := time.Millisecond; ; pause = 20 * time.Millisecond {
		select {
		case <-reaped:
			return
		case <-time.After(pause):
		}
		for _, target := range append(orphans(group), -group) {
			if time.Now().After(deadline) {
				_ = syscall.Kill(target, syscall.SIGKILL) // which fails if it has ended
			} else if !asked[target] {
				asked[target] = true
				_ = syscall.Kill(target, syscall.SIGTERM)
			}
		}
	}
}
