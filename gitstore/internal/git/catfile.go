package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// catFile is one long-lived `git cat-file --batch`, started on first use.
type catFile struct {
	mu     sync.Mutex
	cmd    *exec.Cmd
	kill   context.CancelFunc
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
}

func (c *catFile) read(r *Repo, id OID, limit int64) (object, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for fresh := false; ; {
		if c.cmd == nil {
			if err := c.start(r); err != nil {
				return object{}, startError(err)
			}
			fresh = true
		}
		timer := time.AfterFunc(r.timing.fetch, c.kill)
		o, err := c.ask(id, limit)
		inTime := timer.Stop()
		if err == nil || errors.Is(err, ErrNoObject) {
			return o, err
		}
		c.stop() // which also spares inflating a blob that is too large
		switch {
		case errors.Is(err, ErrTooLarge):
			return o, err
		case !inTime:
			return o, fmt.Errorf("git did not deliver it within %s; in a partial clone, check the remote", r.timing.fetch)
		case fresh:
			return o, fmt.Errorf("git cat-file: %w: %s", err, bytes.TrimSpace(c.stderr.Bytes()))
		}
	}
}

func (c *catFile) start(r *Repo) error {
	ctx, kill := context.WithCancel(context.Background())
	cmd := r.command(ctx, Command{Args: []string{"cat-file", "--batch"}})
	c.stderr.Reset()
	cmd.Stderr = &c.stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return err
	}
	c.cmd, c.kill, c.in, c.out = cmd, kill, in, bufio.NewReader(out)
	return nil
}

func (c *catFile) ask(id OID, limit int64) (object, error) {
	if _, err := fmt.Fprintln(c.in, id); err != nil {
		return object{}, err
	}
	line, err := c.out.ReadString('\n')
	if err != nil {
		return object{}, err
	}
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return object{}, ErrNoObject
	}
	kind, kindErr := plumbing.ParseObjectType(fields[1])
	size, sizeErr := strconv.ParseInt(fields[2], 10, 64)
	if err := errors.Join(kindErr, sizeErr); err != nil {
		return object{}, err
	}
	if size > limit {
		return object{}, ErrTooLarge
	}
	data := make([]byte, size+1) // with a line end
	_, err = io.ReadFull(c.out, data)
	return object{kind, data[:size]}, err
}

func (c *catFile) stop() {
	if c.cmd != nil {
		c.kill()
		discard(c.cmd.Wait)
		c.cmd = nil
	}
}

func (c *catFile) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stop()
}
