package main

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
)

// manualPage is what the tests need of README.md or a page under docs.
type manualPage struct {
	links, anchors []string
	scripts        []string // the commands of each sh or console block
	sessions       []string // the console blocks, whole
}

// readManual returns the pages by path.
func readManual(t *testing.T) map[string]*manualPage {
	paths, _ := filepath.Glob("../../docs/*.md")
	guides, _ := filepath.Glob("../../docs/guides/*.md")
	pages := map[string]*manualPage{}
	for _, path := range slices.Concat(paths, guides, []string{"../../README.md"}) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Clean(path)] = parseManualPage(source)
	}
	return pages
}

func parseManualPage(source []byte) *manualPage {
	page := new(manualPage)
	doc := parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(source)
	_ = ast.Walk(doc, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Link:
			page.links = append(page.links, n.Destination.Value(source))
		case *ast.Image:
			page.links = append(page.links, n.Destination.Value(source))
		case *ast.Heading:
			page.anchors = append(page.anchors, anchorOf(n.Source()[0].Str(source)))
		case *ast.CodeBlock:
			language, _ := n.Language(source)
			if language == "console" {
				page.sessions = append(page.sessions, n.Value.Str(source))
			}
			if script := commandsOf(language, n.Value.Str(source)); script != "" {
				page.scripts = append(page.scripts, script)
			}
		}
		return ast.WalkContinue, nil
	})
	return page
}

// anchorOf names a heading as GitHub does.
func anchorOf(heading string) string {
	kept := regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading), "")
	return strings.ReplaceAll(kept, " ", "-")
}

func commandsOf(language, block string) (script string) {
	if language == "sh" {
		return block
	} else if language != "console" {
		return ""
	}
	for line := range strings.Lines(block) {
		if command, typed := strings.CutPrefix(line, "$ "); typed {
			script += command
		}
	}
	return script
}

func TestTheManualsLinksResolve(t *testing.T) {
	t.Parallel()
	pages := readManual(t)
	for path, page := range pages {
		for _, link := range page.links {
			to, err := url.Parse(link)
			if err != nil {
				t.Errorf("%s: %v", path, err)
				continue
			}
			target := path
			if to.IsAbs() {
				continue
			} else if to.Path != "" {
				target = filepath.Join(filepath.Dir(path), to.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", path, link, err)
			} else if to.Fragment != "" && (pages[target] == nil || !slices.Contains(pages[target].anchors, to.Fragment)) {
				t.Errorf("%s links to %s, and there is no such heading", path, link)
			}
		}
	}
}
