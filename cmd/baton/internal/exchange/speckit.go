package exchange

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"baton/gitstore/importer"
)

// spec-kit writes a step as "T012 [P] [US1] Title (depends on T010)". [P] says that it may run beside the
// steps around it that say so too. People put the marks in bold or in backticks (\x60).
var (
	stepNumber = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[*\[\x60]{0,3}(T-?\d+(?:\.\d+|[a-z])?)[*\]\x60:.]{0,4}(?:\pZ+(?:[-–—:]\pZ+)?|$)`)
	})
	stepMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[*\x60]{0,2}\[([Pp]|US ?\d+[a-z]?(?:[,/+ ]+US ?\d+)*)\](?:\*\*|\x60)?:?\pZ*|\pZ+\[(P)\]$`)
	})
	stepLinks = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\pZ*[(\[](?:depends(?: on)?|after|requires|blocked by):? +([^()\[\]]*)[)\]]`)
	})
	stepRange = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(T-?\d+(?:\.\d+|[a-z])?)\b(?: *(?:[-–—]|\.\.+|to|through) *T?(\d{1,6})\b)?`)
	})
)

// readSteps reads the marks of a spec-kit plan, if at least half of the outermost boxes have a step's number.
func (c *checklist) readSteps() {
	numbered, others := 0, 0
	for _, in := range c.Tasks {
		if stepNumber().MatchString(in.Title) {
			numbered++
		} else if in.Within == nil {
			others++
		}
	}
	if numbered == 0 || numbered < others {
		c.Lacks = []string{"depends_on"}
		return
	}
	c.InOrder = true
	type group struct {
		parallel bool
		heading  int
	}
	last := map[*importer.Incoming]group{} // by parent
	for _, in := range c.Tasks {
		in.Formerly.OldID, in.Formerly.Title = in.OldID, in.Title
		own := group{item{in}.readStep(), c.headingOf[in]}
		in.Beside, last[in.Within] = own.parallel && last[in.Within] == own, own
	}
}

// readStep takes the marks out of the title, and reports whether [P] was one.
func (it item) readStep() (parallel bool) {
	title := it.Title
	if m := stepNumber().FindStringSubmatch(title); m != nil {
		it.OldID, title = m[1], title[len(m[0]):]
		if strings.Count(m[0], "**") == 1 { // the emphasis goes on past the number
			title = strings.Replace(title, "**", "", 1)
		}
	}
	title = stepLinks().ReplaceAllStringFunc(title, func(clause string) string {
		steps := stepLinks().FindStringSubmatch(clause)[1]
		it.DependsOn = append(it.DependsOn, stepsIn(steps)...)
		if rest := squash(stepRange().ReplaceAllString(steps, "")); rest != "" && rest != "and" { // it says more than links can
			return clause
		}
		return ""
	})
	for m := stepMark().FindStringSubmatch(title); m != nil; m = stepMark().FindStringSubmatch(title) {
		if mark := m[1] + m[2]; strings.EqualFold(mark, "P") {
			parallel = true
		} else {
			it.Labels = append(it.Labels, strings.FieldsFunc(strings.ReplaceAll(mark, "US ", "US"), func(r rune) bool { return strings.ContainsRune(",/+ ", r) })...)
		}
		title = strings.Replace(title, m[0], "", 1)
	}
	it.Title = cmp.Or(trim(title), it.Title)
	return parallel
}

// stepsIn lists the steps that a text names, also as a range such as T004-T007.
func stepsIn(text string) (steps []string) {
	const longest = 200
	for _, m := range stepRange().FindAllStringSubmatch(text, -1) {
		steps = append(steps, m[1])
		digits := strings.TrimLeft(m[1], "T-")
		first, err := strconv.Atoi(digits)
		last, _ := strconv.Atoi(m[2]) // 0 where it is no range
		for n := first + 1; err == nil && n <= min(last, first+longest); n++ {
			steps = append(steps, fmt.Sprintf("%s%0*d", strings.TrimSuffix(m[1], digits), len(digits), n))
		}
	}
	return steps
}
