// Package layout says what each path under the tasks folder is.
package layout

import (
	"path"
	"slices"
	"strings"
)

// Dir is the tasks folder. The other paths here are relative to it.
const Dir = ".tasks"

// The fixed paths.
const (
	ConfigFile = "config.yaml"
	MemoryDir  = "memory/"
	TrashDir   = "trash/"
	LogDir     = TrashDir + "log/"
)

// Attributes is the folder's .gitattributes. It must stay the same bytes for ever, so that two branches which both create it merge.
const Attributes = `# Baton commits these files byte for byte, and merges tasks by field.
* -text -filter -ident
*.yaml merge=baton
*.yml merge=baton
/config.yaml !merge
**/memory/** !merge
/trash/log/** !merge
`

// RedactionsDir has one file for each redaction, by which other clones know to look for what it took out.
const RedactionsDir = ".redactions/"

// LocalDir has what a worktree must keep while the git folder is read-only. It has git ignore all that is in it.
const LocalDir = ".local"

// Kind is what a file holds.
type Kind uint8

// The kinds.
const (
	Other Kind = iota // not Baton's to read
	Task
	Memory
	Deletion
	Config
)

// Place is what a path says about its file.
type Place struct {
	Kind    Kind
	ID      string
	Trashed bool
}

// HasRecord reports whether the file holds a task or a memory.
func (p Place) HasRecord() bool { return p.Kind == Task || p.Kind == Memory }

// Of classifies a path. Names that begin with a dot are editors' and git's.
func Of(p string) Place {
	name := p[strings.LastIndexByte(p, '/')+1:]
	ext := path.Ext(name)
	if !IsYAML(ext) || p[0] == '.' || strings.Contains(p, "/.") {
		return Place{}
	}
	place := Place{Kind: Task, ID: name[:len(name)-len(ext)]}
	live, trashed := strings.CutPrefix(p, TrashDir)
	switch {
	case p == name && strings.EqualFold(place.ID, "config"):
		place.Kind = Config
	case strings.HasPrefix(p, LogDir):
		place.Kind = Deletion
	case strings.HasPrefix(live, MemoryDir):
		place.Kind, place.Trashed = Memory, trashed
	default:
		place.Trashed = trashed
	}
	return place
}

// IsTask reports whether the file at p holds a task.
func IsTask(p string) bool { return Of(p).Kind == Task }

// ToTrash is where the file at p goes when it is deleted.
func ToTrash(p string) string {
	if strings.HasPrefix(TrashDir+p, LogDir) {
		return TrashDir + Sharded(path.Base(p))
	}
	return TrashDir + p
}

// FromTrash is where the file at p goes when it is restored.
func FromTrash(p string) string {
	live := strings.TrimPrefix(p, TrashDir)
	if place := Of(live); place.Trashed || place.Kind == Config || place.Kind == Deletion {
		return Sharded(path.Base(p))
	}
	return live
}

// Sharded is the path of a file in the folder named by its first letter.
func Sharded(name string) string {
	if first := name[0]; first >= 'a' && first <= 'z' {
		return string(first) + "/" + name
	}
	return "_/" + name
}

// Path is a file's path from the top of the worktree.
func Path(file string) string { return Dir + "/" + file }

// Compare orders the files of one id: those outside the trash first, and then by name.
func Compare(a, b string) int {
	switch first, second := strings.HasPrefix(a, TrashDir), strings.HasPrefix(b, TrashDir); {
	case first == second:
		return strings.Compare(a, b)
	case first:
		return 1
	}
	return -1
}

// IsYAML reports whether a file with this extension is read.
func IsYAML(ext string) bool {
	return ext == ".yaml" || strings.EqualFold(ext, ".yaml") || strings.EqualFold(ext, ".yml")
}

// IsStray reports whether a file that is not read looks as if someone meant it for a task.
func IsStray(name string) bool {
	name = strings.ToLower(name)
	textual := slices.Contains([]string{"", ".md", ".markdown", ".txt", ".json", ".jsonl", ".toml", ".csv"}, path.Ext(name))
	return textual && !strings.HasPrefix(name, "readme") && !strings.HasSuffix(name, "~") && !strings.HasSuffix(name, ".schema.json")
}

// Below is the opposite of Path.
func Below(path string) string { return strings.TrimPrefix(path, Dir+"/") }

// Key names what a file holds wherever it lies: a task or a memory by its id, and any other by its path.
func Key(file string) string {
	if place := Of(file); place.HasRecord() {
		return place.ID
	}
	return "/" + file
}
