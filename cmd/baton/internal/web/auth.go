package web

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board"
)

// recheckEvery is how soon a call that waits or streams notices that its token has ended.
const recheckEvery = 250 * time.Millisecond

var errNoToken = errors.New("this needs a token, sent as `Authorization: Bearer TOKEN`")

type grantKey struct{}

// grantOf is what the request's token allows. Without one it allows nothing.
func grantOf(r *http.Request) access.Grant {
	grant, _ := r.Context().Value(grantKey{}).(access.Grant)
	return grant
}

// admit passes on the requests of one audience, each with its grant.
func (s *Server) admit(who audience, next http.HandlerFunc) http.HandlerFunc {
	if who == anyone {
		return next
	}
	return func(w http.ResponseWriter, r *http.Request) {
		token := tokenOf(r)
		grant, err := s.verify(token)
		switch {
		case err != nil:
			unauthorized(w, who, err)
		case who == ownerAlone && !grant.Owner:
			refuse(w, http.StatusForbidden, board.Forbidden, "this route is for the board's own pages; use "+apiRoot+" or /mcp")
		default:
			ctx, cancel := context.WithCancel(context.WithValue(r.Context(), grantKey{}, grant))
			defer cancel()
			go s.cancelWhenEnded(ctx, cancel, token)
			next(w, r.WithContext(ctx))
		}
	}
}

// tokenOf reads no cookie: a browser would send that to every other port of the host too.
func tokenOf(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func (s *Server) verify(token string) (access.Grant, error) {
	if token == "" {
		return access.Grant{}, errNoToken
	}
	return s.board.VerifyToken(token)
}

func (s *Server) cancelWhenEnded(ctx context.Context, cancel context.CancelFunc, token string) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(recheckEvery):
		}
		if _, err := s.verify(token); err != nil {
			cancel()
		}
	}
}

func unauthorized(w http.ResponseWriter, who audience, why error) {
	challenge := `Bearer realm="baton"`
	if !errors.Is(why, errNoToken) {
		challenge += `, error="invalid_token"`
	}
	w.Header().Set("WWW-Authenticate", challenge)
	message := why.Error() + "; the repository's owner makes one with `baton token create`"
	if who == ownerAlone {
		message = "this browser is not signed in; open the link that `baton serve` printed last"
	}
	refuse(w, http.StatusUnauthorized, board.Forbidden, message)
}
