package answer

import (
	"bytes"
	"unicode/utf8"

	"baton/schema"
	"baton/schema/phrase"
)

// maxNotices is the most bytes of news and messages that ride on one result. It leaves
// room for the longest note, and a third of an MCP result for the answer itself.
const maxNotices = 40_000

// Room counts what one result has been given of that. News is told only once, so what
// does not fit must wait for the next result instead of being cut. The zero value is empty.
type Room struct {
	used int
	// Left counts what did not fit. After the first such thing nothing fits, which keeps the order.
	Left int
}

// Take reports whether there is room for a notice, and then counts it.
func Take[T Loss | TaskNews | string](r *Room, notice T) bool {
	size := sizeOf(notice)
	if r.used == 0 || r.Left == 0 && r.used+size <= maxNotices {
		r.used += size
		return true
	}
	r.Left++
	return false
}

// TakeNews is Take for a change of one value, which it shortens if no result could hold it.
func (r *Room) TakeNews(c *TaskNews) bool {
	half := func(text string) string { return phrase.Clip(text, utf8.RuneCountInString(text)/2+1) }
	for r.Left == 0 && sizeOf(*c) > maxNotices {
		c.Truncated, c.Title, c.Description = true, half(c.Title), half(c.Description)
		c.Criteria, c.DependsOn = c.Criteria[:len(c.Criteria)/2], c.DependsOn[:len(c.DependsOn)/2]
		for i, n := range c.Notes {
			c.Notes[i].Text, c.Notes[i].By = half(n.Text), phrase.Clip(n.By, schema.MaxName)
		}
	}
	return Take(r, *c)
}

// sizeOf is at least the size of a notice as JSON, and as indented text.
func sizeOf[T any](notice T) int {
	const aroundEach, indent = 200, 4 // for a message's sender and time; for each line
	data, _ := schema.JSON(notice)    // texts and times cannot fail
	return aroundEach + len(data) + indent*bytes.Count(data, []byte(`\n`))
}
