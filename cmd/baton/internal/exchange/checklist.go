package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"

	"baton/gitstore/importer"
	"baton/schema"
)

var (
	// checkbox also takes what a Markdown parser would not: a bullet without its space, or none.
	checkbox = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[>\pZ\t\x{feff}\x{200b}]*(?:(?:[-*+•–]|\d{1,9}[.)]|#{1,6}(?: +[-*])?)[\pZ\t]*\[(?:([\pZxX]*)\]|([^\pL\pN\]])\](?:\pZ|\*|$))|\[([ xX])\]\pZ)`)
	})
	escaped  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`[^`]*`|\\\\[[:punct:]]") })
	tooDeep  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){100}`) })
	markdown = sync.OnceValue(func() parser.Parser {
		// Only blocks count. An underlined heading is left out, or a rule below a task would make one of it.
		return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewHTMLBlockParser(), 900),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		))
	})
)

// cutCheckbox returns what is in the box that a line starts with, and what follows it.
func cutCheckbox(line string) (mark, title string, ok bool) {
	if !strings.Contains(line, "[") {
		return "", "", false
	}
	m := checkbox().FindStringSubmatch(strings.TrimSuffix(line, "\n"))
	if m == nil {
		return "", "", false
	}
	title = line[len(strings.TrimSuffix(m[0], "*")):]
	if link := strings.HasSuffix(m[0], "]") && strings.HasPrefix(title, "("); link {
		return "", "", false
	}
	return trim(m[1] + m[2] + m[3]), trim(title), true
}

func hasCheckbox(text string) bool {
	for line := range strings.Lines(text) {
		if _, _, ok := cutCheckbox(line); ok {
			return true
		}
	}
	return false
}

// setting is what a block of a checklist lies in.
type setting struct {
	task   *importer.Incoming // nil outside any
	column int                // of the bullet of that task's list item; -1 if it has none
	groups []string           // the plain bullets around it, outside any task
}

// block is lines that go on to the next block.
type block struct {
	line int // from 0
	// owner gets the lines as its description.
	owner *importer.Incoming
	// skip means that the first line has been used.
	skip bool
}

type checklist struct {
	*list
	lines    []string
	starts   []int // where each line begins
	blocks   []block
	headings [6]string
	under    [6]*importer.Incoming // the headings that are tasks
	verbatim int                   // the line of the last block, if that is code or a comment; else -1
	// headingOf has for each task how many headings come before it.
	headingOf    map[*importer.Incoming]int
	headingsRead int
}

func (l *list) readChecklist(text string) error {
	if tooDeep().MatchString(text) {
		return errors.New("a line opens 100 lists or quotations inside each other")
	}
	c := &checklist{list: l, headingOf: map[*importer.Incoming]int{}, lines: strings.Split(dedent(strings.Split(strings.ReplaceAll(text, "\ufeff", ""), "\n")), "\n")}
	at := 0
	for _, line := range c.lines {
		c.starts, at = append(c.starts, at), at+len(line)+1
	}
	c.read(markdown().Parse([]byte(strings.Join(c.lines, "\n"))), setting{column: -1})
	c.describe()
	c.readSteps()
	return nil
}

func (c *checklist) lineOf(n ast.Node) int {
	at := n.Pos()
	if p, ok := n.(*ast.Paragraph); ok && len(p.Source()) > 0 { // one of a single line has no Pos
		at = p.Source()[0].Start
	}
	line, _ := slices.BinarySearch(c.starts, max(at, 0)+1)
	return line - 1
}

// owner is the task that a block belongs to, by its list item or else by its heading.
func (c *checklist) owner(in setting) *importer.Incoming {
	return cmp.Or(in.task, c.under[5], c.under[4], c.under[3], c.under[2], c.under[1], c.under[0])
}

func (c *checklist) read(parent ast.Node, in setting) {
	for node := range parent.Children() {
		line := c.lineOf(node)
		c.verbatim = -1
		switch n := node.(type) {
		case *ast.List, *ast.Blockquote:
			c.read(n, in)
		case *ast.ListItem:
			c.readItem(n, line, in)
		case *ast.Heading:
			c.readHeading(n.Level-1, line, in)
		case *ast.Paragraph:
			c.readLines(line, len(n.Source()), in)
		case *ast.CodeBlock:
			if n.CodeBlockKind == ast.CodeBlockKindIndented { // people indent lists by eye
				c.readLines(line, len(n.Value.Segments()), in)
			} else {
				c.verbatim = line
				c.addText(line, in)
			}
		case *ast.HTMLBlock:
			if n.HTMLBlockKind >= ast.HTMLBlockKind6 { // such as <details>
				c.readLines(line, len(n.Value.Segments()), in)
			} else {
				c.verbatim = line
				c.addText(line, in)
			}
		default:
			c.addText(line, in)
		}
	}
}

// addText begins a block, unless one begins on that line already.
func (c *checklist) addText(line int, in setting) {
	if !c.begun(line) {
		c.blocks = append(c.blocks, block{line: line, owner: c.owner(in)})
	}
}

func (c *checklist) begun(line int) bool {
	return len(c.blocks) > 0 && c.blocks[len(c.blocks)-1].line >= line
}

func (c *checklist) readItem(item *ast.ListItem, line int, in setting) {
	if task := c.addTask(line, in); task != nil {
		in.task, in.column = task, indentation(c.lines[line])
	} else {
		c.addText(line, in)
		if c.owner(in) == nil && len(in.groups) < 6 {
			_, name, _ := strings.Cut(strings.TrimLeft(c.lines[line], "> \t"), " ")
			in.groups = append(slices.Clip(in.groups), trim(name))
		}
	}
	c.read(item, in)
}

func (c *checklist) readHeading(level, line int, in setting) {
	if in.task != nil {
		c.addText(line, in)
		return
	}
	c.headingsRead++
	clear(c.headings[level:])
	clear(c.under[level:])
	if c.under[level] = c.addTask(line, in); c.under[level] == nil && c.owner(in) == nil {
		c.headings[level] = strings.TrimSpace(strings.TrimRight(strings.TrimLeft(c.lines[line], "> #"), "#"))
		c.blocks = append(c.blocks, block{line: line, skip: true})
	}
	c.addText(line, in)
}

// readLines finds the boxes that Markdown takes for plain text. Their indentation says what they are part of.
func (c *checklist) readLines(first, count int, in setting) {
	c.addText(first, in)
	nest := []setting{in}
	for line := first; line < first+count; line++ {
		column, depth := indentation(c.lines[line]), len(nest)
		for len(nest) > 1 && nest[len(nest)-1].column+1 >= column && trim(c.lines[line]) != "" {
			nest = nest[:len(nest)-1]
		}
		around := nest[len(nest)-1]
		if around.task != nil && around.column+1 >= column {
			around.task = around.task.Within
		}
		if task := c.addTask(line, around); task != nil {
			nest = append(nest, setting{task, column, in.groups})
		} else if len(nest) < depth {
			c.addText(line, nest[len(nest)-1])
		}
	}
}

func indentation(line string) int {
	indent := line[:len(line)-len(strings.TrimLeft(line, "> \t"))]
	return len(indent) + 3*strings.Count(indent, "\t")
}

// addTask returns nil if the line has no box, or one that has been read.
func (c *checklist) addTask(line int, in setting) *importer.Incoming {
	mark, title, ok := cutCheckbox(c.lines[line])
	if !ok || c.begun(line) && c.blocks[len(c.blocks)-1].skip {
		return nil
	}
	if title == "" {
		c.skip(importer.NotATask, lineName(line+1), "a checkbox without text")
		c.blocks = append(c.blocks, block{line, c.owner(in), true})
		return nil
	}
	it := c.add(lineName(line+1), "")
	it.readBox(mark, title)
	var place string
	if it.Within = c.owner(in); it.Within != nil {
		place = it.Within.OldID
	} else {
		place = c.section(in)
		it.Keep("section", place)
	}
	it.OldID, c.headingOf[it.Incoming] = derivedID(place, it.Title), c.headingsRead
	c.blocks = append(c.blocks, block{line, it.Incoming, true})
	return it.Incoming
}

func (it item) readBox(mark, title string) {
	if rest, optional := strings.CutPrefix(title, "* "); optional { // as the spec tools mark it
		title, it.Labels = trim(rest), []string{"optional"}
	}
	inner, struck := within(title, "~~")
	it.Title = plainTitle(inner)
	switch mark {
	case "":
	case "x", "X", "✓", "✔":
		it.Status = schema.Done
	case "/":
		it.Status = schema.InProgress
	case "-":
		it.Status = schema.InProgress
		it.Keep("mark", "[-]")
		it.Remark(importer.Guessed, "[-] is read as in progress; some tools mean cancelled by it")
	default:
		it.setStatus("[" + mark + "]")
	}
	if struck && it.Status == schema.Done {
		it.Resolution = schema.Cancelled
	} else if struck {
		it.holdBack("struck out")
	}
}

// section names the headings and plain bullets above a task. Every task repeats it, so it is kept short.
func (c *checklist) section(in setting) string {
	var names []string
	for _, name := range slices.Concat(c.headings[:], in.groups) {
		if name != "" {
			names = append(names, fmt.Sprintf("%.200s", name))
		}
	}
	return strings.Join(names, " > ")
}

// describe gives each task the text that lies under it, and reports the rest.
func (c *checklist) describe() {
	bodies := map[*importer.Incoming][]string{}
	var strays []int
	for i, b := range c.blocks {
		end := len(c.lines)
		if i+1 < len(c.blocks) {
			end = c.blocks[i+1].line
		}
		if b.skip {
			b.line++
		}
		for line := b.line; line < end; line++ {
			if b.owner != nil {
				bodies[b.owner] = append(bodies[b.owner], c.lines[line])
			} else if strings.Trim(c.lines[line], "-*_= ") != "" {
				strays = append(strays, line+1)
			}
		}
	}
	for task, lines := range bodies {
		item{task}.section("", dedent(lines))
	}
	if c.verbatim >= 0 {
		rest := trim(strings.Join(c.lines[c.verbatim:], "\n"))
		if hasCheckbox(rest) && strings.TrimRight(rest, "`~>") == rest {
			c.skip(importer.Unreadable, lineName(c.verbatim+1), "nothing closes the code or comment that starts here, so checkboxes below it are not tasks")
		}
	}
	if n := len(strays); n == 1 {
		c.skip(importer.NotATask, lineName(strays[0]), "text under no checkbox, on this line")
	} else if n > 1 {
		c.skip(importer.NotATask, lineName(strays[0]), "text under no checkbox, on %d lines from here to line %d", n, strays[n-1])
	}
}

// within returns text without a mark that covers the whole of it, and whether it had one.
func within(text, mark string) (string, bool) {
	if inner, ok := strings.CutPrefix(text, mark); ok && len(inner) > len(mark) && strings.Index(inner, mark) == len(inner)-len(mark) {
		return trim(inner[:len(inner)-len(mark)]), true
	}
	return text, false
}

// plainTitle takes off escapes, and emphasis that covers the whole title.
func plainTitle(title string) string {
	title, _ = within(title, "**")
	return escaped().ReplaceAllStringFunc(title, func(s string) string { return strings.TrimPrefix(s, `\`) })
}

// dedent joins lines without the indentation that they share.
func dedent(lines []string) string {
	shared, first := "", true
	for _, line := range lines {
		if trim(line) == "" {
			continue
		}
		if first {
			shared, first = line[:len(line)-len(strings.TrimLeft(line, " \t"))], false
		}
		for !strings.HasPrefix(line, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(strings.TrimPrefix(line, shared), invisible)
	}
	return strings.Join(lines, "\n")
}
