package neighbour

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"baton/gitstore/internal/git"
)

// node is a commit, with as much as has been needed of it.
type node struct {
	id      git.OID
	time    int64 // orders the walk, and decides nothing
	parents []*node
	loaded  bool

	walk  uint32 // the walk that side and count belong to
	side  side
	count uint8 // of its places in the queue
}

// graph is the part of the history that has been read.
type graph struct {
	repo  *git.Repo
	nodes map[git.OID]*node
	walks uint32
	reads int // commits read
}

func (g *graph) load(n *node) error {
	if n.loaded {
		return nil
	}
	c, err := g.repo.ReadCommit(n.id)
	if err != nil {
		return err
	}
	g.reads++
	n.time, n.loaded = c.Time.Unix(), true
	for _, p := range c.Parents {
		n.parents = append(n.parents, g.node(p))
	}
	return nil
}

// run returns the commits after from up to to, if they are few and none is a merge.
func (g *graph) run(from, to git.OID) (commits []*node, ok bool) {
	for n := g.node(to); n.id != from; n = n.parents[0] {
		if len(commits) == 500 || g.load(n) != nil || len(n.parents) != 1 {
			return nil, false
		}
		commits = append(commits, n)
	}
	return commits, true
}

func (g *graph) node(id git.OID) *node {
	n := g.nodes[id]
	if n == nil {
		n = &node{id: id}
		g.nodes[id] = n
	}
	return n
}

// side says from where a commit has been reached.
type side uint8

const (
	ours side = 1 << iota
	theirs
	behindBase
)

// split is where two sets of commits parted, and what each has that the other lacks.
type split struct {
	// bases are their best common ancestors, the newest first; none if they share no history.
	bases []*node
	// ours and theirs are the commits that only one side reaches.
	ours, theirs []*node
}

// diverge walks down from both sides, newest first, until all that is left lies behind a base.
func (g *graph) diverge(our, their []git.OID) (split, error) {
	g.walks++
	w := &walk{graph: g}
	for from, ids := range [...][]git.OID{ours: our, theirs: their} {
		for _, id := range ids {
			if err := w.reach(g.node(id), side(from)); err != nil {
				return split{}, err
			}
		}
	}
	for w.open > 0 {
		if err := w.step(); err != nil {
			return split{}, err
		}
	}
	// Among equal times the walk may have passed a commit before it learnt that both sides reach it.
	for oldest := w.oldestInDoubt(); w.queue.Len() > 0 && w.queue.places[0].time >= oldest; {
		if err := w.step(); err != nil {
			return split{}, err
		}
	}
	s := split{bases: w.onSide(ours | theirs), ours: w.onSide(ours), theirs: w.onSide(theirs)}
	slices.SortFunc(s.bases, func(a, b *node) int { return cmp.Or(cmp.Compare(b.time, a.time), cmp.Compare(a.id, b.id)) })
	if len(s.bases) < 2 {
		return s, nil
	}
	// A clock that was wrong can let an ancestor of the true base through as well.
	inner, err := g.diverge([]git.OID{s.bases[0].id}, idsOf(s.bases[1:]))
	if len(inner.ours) == 0 {
		s.bases = s.bases[1:]
	}
	return s, err
}

// walk is one diverge.
type walk struct {
	*graph
	queue byTime
	seen  []*node
	open  int // places in the queue that are not behind a base
}

func (w *walk) reach(n *node, from side) error {
	if n.walk != w.walks {
		n.walk, n.side, n.count, w.seen = w.walks, 0, 0, append(w.seen, n)
	}
	if n.side&from == from {
		return nil
	}
	if err := w.load(n); err != nil {
		return err
	}
	if from&behindBase != 0 && n.side&behindBase == 0 {
		w.open -= int(n.count)
	}
	n.side |= from
	if n.side&behindBase == 0 {
		w.open++
	}
	n.count++
	w.queue.turn++
	heap.Push(&w.queue, place{n, w.queue.turn})
	return nil
}

// step passes the sides of the newest commit in the queue on to its parents.
func (w *walk) step() error {
	n := heap.Pop(&w.queue).(place).node
	n.count--
	if n.side&behindBase == 0 {
		w.open--
	}
	from := n.side
	if from == ours|theirs {
		from |= behindBase
	}
	for _, p := range n.parents {
		if err := w.reach(p, from); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) onSide(s side) []*node {
	return slices.DeleteFunc(slices.Clone(w.seen), func(n *node) bool { return n.side != s })
}

// oldestInDoubt is the time of the oldest commit that may yet turn out to lie behind a
// base. One that descends from the only base cannot.
func (w *walk) oldestInDoubt() int64 {
	oldest, sole := int64(math.MaxInt64), len(w.onSide(ours|theirs)) == 1
	for _, n := range w.seen {
		above := slices.ContainsFunc(n.parents, func(p *node) bool { return p.side&behindBase == 0 })
		certain := sole && (above || n.side == ours|theirs)
		if n.side&behindBase == 0 && !certain {
			oldest = min(oldest, n.time)
		}
	}
	return oldest
}

func idsOf(nodes []*node) []git.OID {
	ids := make([]git.OID, len(nodes))
	for i, n := range nodes {
		ids[i] = n.id
	}
	return ids
}

type place struct {
	*node
	turn int
}

// byTime is a heap of commits: the newest first, and among equals the first to come.
type byTime struct {
	places []place
	turn   int
}

func (q *byTime) Len() int      { return len(q.places) }
func (q *byTime) Swap(i, j int) { q.places[i], q.places[j] = q.places[j], q.places[i] }
func (q *byTime) Push(x any)    { q.places = append(q.places, x.(place)) }

func (q *byTime) Less(i, j int) bool {
	a, b := q.places[i], q.places[j]
	return a.time > b.time || a.time == b.time && a.turn < b.turn
}

func (q *byTime) Pop() any {
	last := q.places[len(q.places)-1]
	q.places = q.places[:len(q.places)-1]
	return last
}
