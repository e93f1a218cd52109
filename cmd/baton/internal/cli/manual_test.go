package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"baton/cmd/baton/internal/terminal"
)

// mention finds baton and its arguments in a code span, a shell line or a pipeline.
var mention = regexp.MustCompile("(?m)(?:^[ \t]*|`|\\$ |\\$\\(|<\\(|\\| |cmd/)baton ([^`|#>)\n]+)")

// This covers what cannot be run: commands in prose, with placeholders, or that start a server.
func TestTheManualNamesOnlyRealCommandsAndFlags(t *testing.T) {
	pages, _ := filepath.Glob("../../../../docs/*.md")
	guides, _ := filepath.Glob("../../../../docs/guides/*.md")
	count := 0
	for _, page := range slices.Concat(pages, guides, []string{"../../../../README.md"}) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range mention.FindAllStringSubmatch(string(text), -1) {
			count++
			if err := checkMention(m[1]); err != nil {
				t.Errorf("%s: baton %s: %v", filepath.Base(page), m[1], err)
			}
		}
	}
	if count < 50 {
		t.Errorf("only %d commands were found", count)
	}
	for _, wrong := range []string{"lsit", "token craete", "serve --prot 1", "list -Z"} {
		if checkMention(wrong) == nil {
			t.Errorf("baton %s passed", wrong)
		}
	}
}

func checkMention(line string) error {
	out := terminal.NewWriter(new(strings.Builder), os.Getenv)
	cmd, rest, err := newRootCmd(&app{out: out, err: out, version: "1"}).Find(splitCommand(line))
	if err != nil {
		if strings.HasPrefix(line, "COMMAND") {
			return nil
		}
		return err
	}
	if len(rest) > 0 && cmd.HasSubCommands() && !strings.HasPrefix(rest[0], "-") {
		return fmt.Errorf("there is no command %s", rest[0])
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	for _, word := range rest {
		if word == "--" {
			break
		}
		name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if name == "" || word[0] != '-' {
			continue
		}
		if cmd.Flags().Lookup(name) == nil && (len(name) > 1 || cmd.Flags().ShorthandLookup(name) == nil) {
			return fmt.Errorf("there is no flag %s", word)
		}
	}
	return nil
}
