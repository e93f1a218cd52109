package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
)

// imports takes the median of three, each into a new repository. Git adds and commits the files that result, in another.
func (b *bench) imports() {
	table("Importing Beads issues")
	sizes := [2]int{10_000, 100_000}
	var lists [2]string
	for i, n := range sizes {
		lists[i] = b.writeIssues(n)
	}
	var byBaton, byGit [2][]float64
	for range min(b.runs, 3) {
		for i, n := range sizes {
			dir, plain := b.newRepo(), b.newRepo()
			syncDisks()
			byBaton[i] = append(byBaton[i], millis(func() {
				if out := run(dir, b.baton, "import", lists[i]); !strings.Contains(out, fmt.Sprintf("Imported %d tasks", n)) {
					panic(fmt.Errorf("not all of %d issues arrived: %s", n, out))
				}
			}))
			syncDisks()
			git := []string{"--git-dir", filepath.Join(plain, ".git"), "--work-tree", dir}
			byGit[i] = append(byGit[i], millis(func() {
				run(dir, "git", append(git, "add", ".tasks")...)
				run(dir, "git", append(git, "commit", "-q", "-m", "Import")...)
			}))
		}
	}
	row("10,000", median(byBaton[0]), "`git add`, `commit`", median(byGit[0]), 3)
	row("100,000", median(byBaton[1]), "`git add`, `commit`", median(byGit[1]), 0)
	row("100,000", median(byBaton[1]), "10,000", median(byBaton[0]), 12)
}

// writeIssues writes n issues of about a kilobyte. Nine in ten have a parent, a dependency and a comment.
func (b *bench) writeIssues(n int) string {
	var text bytes.Buffer
	for i := range n {
		description := strings.Repeat(fmt.Sprintf(`Step %d: read the file, check each field, and say what is wrong.\n`, i), 8)
		fmt.Fprintf(&text, `{"id":"b-%d","title":"Mend part %d","description":"%s","status":%q,"priority":%d,"issue_type":"bug","labels":["core"],`+
			`"created_at":"2026-01-02T03:04:05Z","updated_at":"2026-02-03T04:05:06Z"`, i, i, description, []string{"open", "closed"}[i%2], i%5)
		if i%10 > 0 {
			fmt.Fprintf(&text, `,"dependencies":[{"depends_on_id":"b-%d","type":"parent-child"},{"depends_on_id":"b-%d","type":"blocks"}],`+
				`"comments":[{"id":%d,"author":"ada","text":"Seen again","created_at":"2026-02-03T04:05:06Z"}]`, i-i%10, min(i+10, n-1), i)
		}
		text.WriteString("}\n")
	}
	name := fmt.Sprintf("issues-%d.jsonl", n)
	write(b.dir, name, text.Bytes())
	return filepath.Join(b.dir, name)
}
