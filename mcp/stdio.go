package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
	"baton/schema/phrase"
)

// ServeStdio serves one client, a message to a line, until in or ctx ends.
//
// At the end of in, calls that are waiting for a task or a path are cancelled,
// and all others are answered first. The end of ctx cancels every call.
//
// open is called when a tool first needs the board, and again for as long as it
// fails; meanwhile its error is each call's answer. The board is not closed.
func ServeStdio(ctx context.Context, in io.Reader, out io.Writer, open func() (*board.Board, error), caller access.Caller, opts Options) error {
	// The connection outlives ctx, so that a commit under way is finished and reported.
	connected, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	gone, stop := until(connected, ctx)
	defer stop()
	leaving, leave := context.WithCancel(gone)
	defer leave()
	conn := &lineConn{out: out, incoming: make(chan jsonrpc.Message), unanswered: map[jsonrpc.ID]bool{}, leaving: leaving, leave: leave, connected: connected, hangUp: hangUp}
	readErr := make(chan error, 1)
	go func() {
		defer close(conn.incoming)
		readErr <- conn.readLines(bufio.NewReaderSize(in, 64<<10))
	}()

	caller.Attached = true
	session, err := newServer(open, caller.DefaultAgent, opts).Connect(peer{caller, gone, leaving}.in(context.WithoutCancel(ctx)), conn, nil)
	if err != nil {
		return err
	}
	err = cmp.Or(session.Wait(), conn.writeFailure())
	select {
	case failure := <-readErr:
		return errors.Join(err, failure)
	default:
		return err
	}
}

// lineConn stands in for the SDK's stdio transport, which ends the connection
// at the first bad line and drops the answers that are due when input ends.
type lineConn struct {
	// incoming is closed at the end of input. The end so reaches Read after the last message, which may be a cancellation.
	incoming  chan jsonrpc.Message
	leaving   context.Context
	leave     context.CancelFunc
	connected context.Context // ends when nothing more can be written
	hangUp    context.CancelFunc

	writing  sync.Mutex
	out      io.Writer
	writeErr error

	mu         sync.Mutex
	unanswered map[jsonrpc.ID]bool // whether the client still wants the answer
	due        sync.WaitGroup      // counts unanswered, until each answer is written
}

func (c *lineConn) Connect(context.Context) (sdk.Connection, error) { return c, nil }

func (c *lineConn) SessionID() string { return "" }

func (c *lineConn) Close() error {
	c.hangUp()
	return nil
}

func (c *lineConn) Read(context.Context) (jsonrpc.Message, error) {
	for {
		select {
		case msg, open := <-c.incoming:
			if !open {
				c.leave()
			} else if c.admit(msg) {
				return msg, nil
			}
		case <-c.leaving.Done():
			go func() {
				c.due.Wait()
				c.hangUp()
			}()
			<-c.connected.Done()
			return nil, io.EOF
		}
	}
}

// admit notes that msg is owed an answer, or refuses it if its id is in use.
func (c *lineConn) admit(msg jsonrpc.Message) bool {
	req, ok := msg.(*jsonrpc.Request)
	if ok && req.Method == "notifications/cancelled" {
		c.withdraw(req.Params)
	}
	// A subscription is answered only when the connection ends.
	if !ok || !req.IsCall() || req.Method == "subscriptions/listen" {
		return true
	}
	c.mu.Lock()
	_, inUse := c.unanswered[req.ID]
	if !inUse {
		c.unanswered[req.ID] = true
	}
	c.mu.Unlock()
	if inUse {
		c.refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the id %s belongs to a request that is still running; give each its own", encode(req.ID.Raw())))
		return false
	}
	c.due.Add(1)
	return true
}

// withdraw notes that the client has cancelled a request, which then gets no answer.
func (c *lineConn) withdraw(params json.RawMessage) {
	var cancelled sdk.CancelledParams
	_ = json.Unmarshal(params, &cancelled) // what cannot be read cancels nothing
	id, _ := jsonrpc.MakeID(cancelled.RequestID)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unanswered[id] {
		c.unanswered[id] = false
	}
}

func (c *lineConn) Write(_ context.Context, msg jsonrpc.Message) error {
	if res, ok := msg.(*jsonrpc.Response); ok {
		c.mu.Lock()
		wanted, owed := c.unanswered[res.ID]
		delete(c.unanswered, res.ID)
		c.mu.Unlock()
		if owed {
			defer c.due.Done()
		}
		if owed && !wanted {
			return nil
		}
	}
	data, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	return c.writeLine(data)
}

func (c *lineConn) writeLine(data []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(data, '\n'))
	if err != nil {
		c.writeErr = err
		c.hangUp()
	}
	return err
}

// writeFailure is why a line could not be written. The SDK drops that error if it sees the hang-up first.
func (c *lineConn) writeFailure() error {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.writeErr
}

// refuse answers a line that cannot be passed on. A nil id is written as null.
func (c *lineConn) refuse(id json.RawMessage, code int64, message string) {
	_ = c.writeLine(encode(struct { // a failed write hangs up, which is all there is to do
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   jsonrpc.Error   `json:"error"`
	}{"2.0", id, jsonrpc.Error{Code: code, Message: message}}))
}

// readLines passes on each line that is a message, and answers the others itself.
func (c *lineConn) readLines(in *bufio.Reader) error {
	for {
		line, tooLarge, err := readLine(in)
		// PowerShell starts what it pipes with a byte order mark.
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		if tooLarge {
			c.refuse(idOf(line), jsonrpc.CodeInvalidRequest, tooLargeMessage())
		} else if msg := c.parse(line); msg != nil {
			select {
			case c.incoming <- msg:
			case <-c.leaving.Done():
				return nil
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading requests: %w", err)
		}
	}
}

func tooLargeMessage() string {
	return fmt.Sprintf("too_large: a request may have at most %d MiB; send less at a time", schema.MaxRequest>>20)
}

func (c *lineConn) parse(line []byte) jsonrpc.Message {
	switch {
	case len(line) == 0:
	case !json.Valid(line):
		c.refuse(nil, jsonrpc.CodeParseError, "that line is not JSON; send one JSON-RPC message on each line")
	case line[0] == '[':
		c.refuse(nil, jsonrpc.CodeInvalidRequest, "batches are not supported; send one JSON-RPC message on each line")
	default:
		msg, err := jsonrpc.DecodeMessage(line)
		if err == nil {
			return msg
		}
		c.refuse(idOf(line), jsonrpc.CodeInvalidRequest, "that line is not a JSON-RPC 2.0 message: "+phrase.Clip(err.Error(), 200))
	}
	return nil
}

// idOf returns the id of a message, or nil if it has none that can be answered.
func idOf(message []byte) json.RawMessage {
	var head struct{ ID json.RawMessage }
	if json.Unmarshal(message, &head) != nil || wire.Empty(head.ID) {
		return nil
	}
	if _, err := wire.Read("id", head.ID, new(string)); err != nil {
		return nil
	}
	return head.ID
}

// readLine returns the next line or, if that is too large, only its outline.
func readLine(in *bufio.Reader) (line []byte, tooLarge bool, err error) {
	var o outline
	for {
		chunk, err := in.ReadSlice('\n')
		if tooLarge {
			o.add(chunk)
		} else {
			line = append(line, chunk...)
		}
		if !tooLarge && len(line) > schema.MaxRequest+len("\r\n") {
			tooLarge = true
			o.add(line)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if tooLarge {
			line = o.kept
		}
		return line, tooLarge, err
	}
}

// outline keeps the top level of a JSON object and empties what is nested in
// it. The id of a request of any size can so be found, also where it comes last.
type outline struct {
	kept              []byte
	depth             int
	inString, escaped bool
}

func (o *outline) add(data []byte) {
	const most = 4096
	for _, b := range data {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.inString:
			o.escaped, o.inString = b == '\\', b != '"'
		case b == '"':
			o.inString = true
		case b == '{' || b == '[':
			o.depth++
		case b == '}' || b == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.kept) < most {
			o.kept = append(o.kept, b)
		}
	}
}
