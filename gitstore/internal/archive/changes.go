package archive

import (
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
)

// Change is the files that hold one task, memory or other thing in two tasks folders. Either list may be empty.
type Change struct{ Old, New []File }

// Changes lists, by [layout.Key], those of the wanted files that differ between two tasks folders.
func (a *Archive) Changes(from, to git.OID, wanted func(file string) bool) (map[string]Change, error) {
	diff, err := a.Repo.Diff(from, to)
	changes := map[string]Change{}
	for _, d := range diff {
		if !wanted(d.Path) {
			continue
		}
		c := changes[layout.Key(d.Path)]
		if d.Old != "" {
			c.Old = append(c.Old, File{d.Path, d.Old})
		}
		if d.New != "" {
			c.New = append(c.New, File{d.Path, d.New})
		}
		changes[layout.Key(d.Path)] = c
	}
	return changes, err
}
