package gitstore

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sync/atomic"

	"baton/gitstore/internal/cache"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

// Record is a task or a memory as this checkout has it. It is shared, and must
// not be changed. Where a merge has left one id in several files, it is their merge.
type Record struct {
	Task    *schema.Task // one of these two is set
	Memory  *schema.Memory
	Trashed bool

	files []*cache.File // the one that the next write keeps comes first
	links uint64        // the linkBit of its parent and of each dependency
	memo  atomic.Pointer[[]byte]
}

func newRecord(files []*cache.File) *Record {
	slices.SortFunc(files, func(a, b *cache.File) int {
		switch {
		case a.Trashed == b.Trashed:
			return cmp.Compare(a.Path, b.Path)
		case a.Trashed:
			return 1
		}
		return -1
	})
	first := files[0]
	r := &Record{Task: first.Task, Memory: first.Memory, Trashed: first.Trashed, files: files}
	for _, other := range files[1:] {
		if r.Task != nil {
			r.Task = schema.MergeTasks(nil, r.Task, other.Task)
		}
	}
	if r.Task != nil {
		r.links = linkBit(r.Task.Parent)
		for _, id := range r.Task.DependsOn {
			r.links |= linkBit(id)
		}
	}
	return r
}

var linkSeed = maphash.MakeSeed()

// linkBit lets a search for links to id pass over most records without fetching their tasks from memory.
func linkBit(id string) uint64 {
	if id == "" {
		return 0
	}
	return 1 << (maphash.String(linkSeed, id) % 64)
}

// Path is the record's file, relative to the top of the worktree.
func (r *Record) Path() string { return repoPath(r.files[0].Path) }

// Memo returns derive(r.Task), computed once for as long as the file stays the
// same. Every caller must pass the same function, and leave the result as it is.
func (r *Record) Memo(derive func(*schema.Task) []byte) []byte {
	if text := r.memo.Load(); text != nil {
		return *text
	}
	text := derive(r.Task)
	r.memo.Store(&text)
	return text
}

func repoPath(path string) string { return layout.Dir + "/" + path }
