// Package web serves one board over HTTP: MCP at /mcp, REST under /api/v1 and
// the live board at /. It finds out who is calling and translates; what a caller
// may do is decided by package board.
package web

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"baton/gitstore/board"
)

const (
	// callTimeout bounds a call that does not wait for a task or a claim.
	callTimeout = time.Minute
	// waitTimeout bounds one that may.
	waitTimeout = board.MaxWait + callTimeout
	// At shutdown, calls that may be waiting are cancelled after waitGrace and
	// all others after shutdownGrace. They have until shutdownLimit to say so.
	waitGrace     = 2 * time.Second
	shutdownGrace = 15 * time.Second
	shutdownLimit = 20 * time.Second
)

// Options configures a Server. Only Address is required.
type Options struct {
	// Address is the host and port to listen on; port 0 picks a free one.
	Address string
	// Certificate, if set, makes the server speak HTTPS.
	Certificate *tls.Certificate
	// Hosts are the names under which the server is reached, besides localhost,
	// IP addresses, and the names in Address and Certificate.
	Hosts []string
	// Version is the program's, for MCP clients.
	Version string
	// NoTLS allows an address that other machines can reach without a Certificate, as behind a proxy.
	NoTLS bool
	// NewLink, if set, is given each sign-in link after the first, and whether the one before was used.
	NewLink func(link string, used bool)
	// Now is the clock by which sign-in links expire; nil means time.Now.
	Now func() time.Time
	// Log receives failures of connections; nil means the standard logger.
	Log *log.Logger
}

// Server serves one board.
type Server struct {
	board    *board.Board
	opts     Options
	listener net.Listener
	address  netip.AddrPort // of listener
	link     signInLink
	changes  changes
	closing  chan struct{} // closed when shutdown begins
}

// ErrExposed is the error of Listen for an address at which tokens and tasks would cross a network unencrypted.
var ErrExposed = errors.New("this address can be reached from other machines, and without TLS anyone on the way could read tokens and tasks")

// Listen opens the server's port. The caller must then call Serve, which closes it.
// b should have been opened with Watch.
func Listen(b *board.Board, opts Options) (*Server, error) {
	address, err := net.ResolveTCPAddr("tcp", opts.Address)
	if err != nil {
		return nil, err
	}
	if !address.IP.IsLoopback() && opts.Certificate == nil && !opts.NoTLS {
		return nil, ErrExposed
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.NewLink == nil {
		opts.NewLink = func(string, bool) {}
	}
	s := &Server{board: b, opts: opts, listener: listener, address: listener.Addr().(*net.TCPAddr).AddrPort(), closing: make(chan struct{})}
	s.link.code, s.link.made = rand.Text(), opts.Now()
	return s, nil
}

// URL is where the server can be reached, without a closing slash.
func (s *Server) URL() string {
	scheme, host := "http", s.address.Addr().Unmap().String()
	given, _, _ := net.SplitHostPort(s.opts.Address)
	if s.address.Addr().IsUnspecified() {
		host = "localhost"
	} else if given != "" {
		host = given
	}
	if cert := s.opts.Certificate; cert != nil {
		scheme = "https"
		if cert.Leaf.VerifyHostname(host) != nil && len(cert.Leaf.DNSNames) > 0 && !strings.HasPrefix(cert.Leaf.DNSNames[0], "*") {
			host = cert.Leaf.DNSNames[0]
		}
	}
	return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(int(s.address.Port())))
}

// Serve answers requests until ctx is done, then lets those under way finish.
func (s *Server) Serve(ctx context.Context) error {
	calls, cancelCalls := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelCalls()
	server := &http.Server{
		Handler:           s.handler(),
		BaseContext:       func(net.Listener) context.Context { return calls },
		ErrorLog:          s.opts.Log,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       callTimeout,
		WriteTimeout:      waitTimeout + 10*time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	polled := make(chan struct{})
	go func() {
		defer close(polled)
		s.changes.poll(calls, s.board)
	}()
	defer func() { cancelCalls(); <-polled }()

	stopped := make(chan error, 1)
	go func() {
		if s.opts.Certificate == nil {
			stopped <- server.Serve(s.listener)
			return
		}
		server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{*s.opts.Certificate}}
		stopped <- server.ServeTLS(s.listener, "", "")
	}()
	select {
	case err := <-stopped:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}

	close(s.closing)
	defer time.AfterFunc(shutdownGrace, cancelCalls).Stop()
	limit, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownLimit)
	defer cancel()
	err := server.Shutdown(limit)
	<-stopped
	if err != nil {
		return errors.Join(fmt.Errorf("some requests had not finished after %s, and were cut off", shutdownLimit), server.Close())
	}
	return nil
}

// endingWaits keeps calls that wait for a task or a claim from holding up a shutdown.
func (s *Server) endingWaits(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		go func() {
			select {
			case <-s.closing:
				time.AfterFunc(waitGrace, cancel)
			case <-ctx.Done():
			}
		}()
		next.ServeHTTP(w, r.WithContext(ctx))
	}
}
