package remote

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Git fetches from a remote's url and pushes to each of its pushurls. A compare-and-swap
// holds only if it reads where it writes, so the ref is pushed to one of them alone.

// route is where the ref is read and written.
type route struct {
	fetch, push string
	several     bool // git would push to more than one place
}

func (l *Link) findRoute(ctx context.Context) (route, error) {
	if l.route != nil {
		return *l.route, nil
	}
	out, err := l.run(ctx, l.repo, "remote", "--verbose")
	if err != nil {
		return route{}, l.failed(err)
	}
	var r route
	var pushes []string
	for line := range strings.Lines(string(out)) {
		rest, ours := strings.CutPrefix(line, l.Name+"\t")
		if url, isPush := strings.CutSuffix(rest, " (push)\n"); ours && isPush {
			pushes = append(pushes, url)
		} else if ours {
			r.fetch, _, _ = strings.Cut(rest, " (fetch)")
		}
	}
	r.push, r.several = r.fetch, len(pushes) > 1
	if len(pushes) > 0 && !slices.Contains(pushes, r.fetch) {
		r.push = pushes[0]
	}
	l.route = &r
	return r, nil
}

// Detour is "" if pushes go to the URL that is fetched from. Otherwise it stands for the
// two URLs, which may be one repository, as over HTTPS and SSH, or two.
func (l *Link) Detour(ctx context.Context) (string, error) {
	r, err := l.findRoute(ctx)
	if r.push == r.fetch {
		return "", err
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(r.fetch+"\n"+r.push))), nil
}

// TwoPlaces is the error for a Detour that does not lead to the place that is fetched from.
func (l *Link) TwoPlaces() error {
	return fmt.Errorf("%s is fetched from %s, which does not show what is pushed to %s, so machines could not agree on a holder; "+
		"remove the pushurl, or add a remote for the one repository that all machines share and name it as remote in .tasks/config.yaml",
		l.Name, excerpt(l.route.fetch), excerpt(l.route.push))
}
