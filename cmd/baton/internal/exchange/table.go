package exchange

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// table is text that has been cut into cells.
type table struct {
	separator rune
	header    []string
	rows      []row
	// above is the number of the first line above the header that has text, or 0.
	above int
}

type row struct {
	line  int
	cells []string
}

// separatorOf returns the separator that a line has most of.
func separatorOf(line string) rune {
	unquoted := ""
	for i, part := range strings.Split(line[:min(len(line), 4096)], `"`) {
		if i%2 == 0 {
			unquoted += part
		}
	}
	return slices.MaxFunc([]rune(",;\t|"), func(a, b rune) int {
		return cmp.Compare(strings.Count(unquoted, string(a)), strings.Count(unquoted, string(b)))
	})
}

func cellReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace, r.LazyQuotes = separator, -1, separator != '\t', true
	return r
}

// findHeader returns the table that text begins, without its cells, and text with empty lines in the place of
// those above the header. Those may be a title or a date, which fill fewer cells.
func findHeader(text string) (t table, rest string) {
	const farthest = 12
	lines := strings.SplitN(text, "\n", farthest+1)
	var named rune
	var filled [][]string
	most := 0
	for i, line := range lines[:min(len(lines), farthest)] {
		if sign, ok := strings.CutPrefix(line, "sep="); ok && len(sign) == 1 && most == 0 { // as Excel is told
			named, lines[i] = rune(sign[0]), ""
		}
		cells, _ := cellReader(lines[i], cmp.Or(named, separatorOf(line))).Read() // a line that cannot be read has none
		filled = append(filled, slices.DeleteFunc(cells, func(cell string) bool { return trim(cell) == "" }))
		most = max(most, len(filled[i]))
	}
	first := max(0, slices.IndexFunc(filled, func(cells []string) bool { return len(cells) > 0 }))
	at := slices.IndexFunc(filled, isTaskHeader)
	switch {
	case at >= 0 && !slices.ContainsFunc(filled[:at], func(cells []string) bool { return len(cells) >= len(filled[at]) }):
	case hasColumn(filled[first], "title"):
		at = first
	default:
		at = max(first, slices.IndexFunc(filled, func(cells []string) bool { return len(cells) > 1 && 2*len(cells) > most }))
	}
	if t.separator = cmp.Or(named, separatorOf(lines[at])); at > first {
		t.above = first + 1
	}
	clear(lines[:at])
	return t, strings.Join(lines, "\n")
}

// tableColumns returns the header of what begins as a table, or nil.
func tableColumns(text string) []string {
	const sample = 1 << 20
	text = unfenced(text)
	text = text[:min(len(text), sample)]
	t, rest := findHeader(text)
	r := cellReader(rest, t.separator)
	header, _ := r.Read()
	first, _ := r.Read()
	if len(header) < 2 || len(first) != len(header) && t.separator != '\t' || hasCheckbox(header[0]) || strings.HasPrefix(header[0], "# ") {
		return nil
	}
	if marked, _ := countTodoTxtMarks(strings.Join(header, " ")); marked > 0 || t.above != 0 && (!isTaskHeader(header) || hasCheckbox(text)) {
		return nil
	}
	return header
}

// readTable cuts text into cells. Many programs that write tabs quote nothing, so that a quote is just a sign, as in
// 6" nail. That is taken to be so where each line has as many cells as the header, and either tabs part them or
// the quotes make no sense.
func readTable(text string) (t table, err error) {
	t, text = findHeader(unfenced(text))
	plain := splitPlainly(text, t.separator)
	if t.rows = plain; plain == nil || t.separator != '\t' {
		if t.rows, err = splitByQuotes(text, t.separator); err != nil && plain == nil {
			return t, err
		} else if err != nil {
			t.rows = plain
		}
	}
	if t.rows == nil {
		return t, errors.New("it has no header")
	}
	t.header, t.rows = t.rows[0].cells, t.rows[1:]
	return t, nil
}

func quotedCell(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// splitPlainly returns nil unless all lines have equally many separators.
func splitPlainly(text string, separator rune) (rows []row) {
	for i, line := range strings.Split(text, "\n") {
		cells := strings.Split(line, string(separator))
		if trim(line) == "" {
			continue
		} else if len(cells) == 1 || rows != nil && len(cells) != len(rows[0].cells) {
			return nil
		}
		for i, cell := range cells {
			if inner := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(cell, `"`), `"`), `""`, `"`); quotedCell(inner) == cell {
				cells[i] = inner
			} else if separator != '\t' && strings.LastIndex(cell, `"`) == 0 { // a quote that nothing closes
				return nil
			}
		}
		rows = append(rows, row{i + 1, cells})
	}
	return rows
}

// splitByQuotes allows a quote inside a cell that does not start with one. Any other that is out of place could
// hide the rows after it.
func splitByQuotes(text string, separator rune) (rows []row, err error) {
	starts := []int{0} // of the lines
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	r := cellReader(text, separator)
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		first, _ := r.FieldPos(0)
		for i, cell := range cells {
			line, column := r.FieldPos(i)
			if typed := text[min(starts[line-1]+column-1, len(text)):]; strings.HasPrefix(typed, `"`) && !strings.HasPrefix(typed, quotedCell(cell)) {
				return nil, fmt.Errorf("the row that starts on line %d is not valid CSV: cell %d starts with a quote and does not end with one; "+
					"put quotes around it, double those inside, and try again", first, i+1)
			}
		}
		rows = append(rows, row{first, cells})
	}
}
