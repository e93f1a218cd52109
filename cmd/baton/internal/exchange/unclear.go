package exchange

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"baton/schema/phrase"
)

// A table whose states are misread would hand finished work to agents. So where they cannot be told, nothing is guessed.

// UnclearError says what was not understood of a table.
type UnclearError struct {
	lines []string
	// Maps would settle it, once each word in capitals has been replaced.
	Maps []string
}

func (e *UnclearError) Error() string {
	return "nothing was imported, because " + strings.Join(e.lines, "\n")
}

// The words that the user must replace in [UnclearError.Maps].
const (
	columnBlank = "COLUMN"
	statusBlank = "STATUS"
	kindBlank   = "KIND"
)

// stateless are columns that have no field, and surely tell no state.
var stateless = strings.Fields("area author category component components date datelang duration durationunit deadlinelang effort epic estimate " +
	"indent link milestone points project size sprint startdate team timezone url")

// checkColumns fails if no column has the titles, or if none is known to have the states and an unknown one may.
func (g *legend) checkColumns() error {
	e := &UnclearError{}
	var wanted, listed, signs []string
	suspects := g.suspects()
	for i, c := range g.columns {
		if c.kind != "" {
			continue
		}
		if values := g.valuesOf(i); values != nil {
			listed = append(listed, fmt.Sprintf("  %s: %s", phrase.Clip(phrase.OneLine(c.heading), 60), sampleOf(values)))
			if slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, "true") }) {
				signs = append(signs, c.heading)
			}
		}
	}
	advice := []string{"A column can be mapped to " + columnKinds() + "."}
	if !g.has("title") {
		wanted, e.Maps = []string{"the titles"}, []string{columnBlank + "=title"}
	}
	if suspects != nil && !g.tellsStates() {
		advice = append(advice, "The values of the status can be mapped to "+statusWords+". If no column has it, map each of these to "+keep+": "+phrase.Clip(strings.Join(suspects, ", "), 300))
		if wanted = append(wanted, "the states"); len(suspects) > 1 {
			suspects[0] = columnBlank
		}
		e.Maps = append(e.Maps, suspects[0]+"="+g.likelyKind(suspects[0]))
	} else if signs != nil && g.isForeign() {
		// In a header of another language, any of these may be what says that a task is over.
		wanted, advice = []string{"the sign that a task is done or archived"}, []string{"Map each column of true and false to done, archived or " + keep + "."}
		for _, heading := range signs {
			e.Maps = append(e.Maps, heading+"="+kindBlank)
		}
	}
	if wanted == nil {
		return nil
	}
	const most = 40
	first := "it is not clear which column has " + strings.Join(wanted, ", and which ") + ". These were not understood:"
	e.lines = slices.Concat([]string{first}, listed[:min(len(listed), most)], advice)
	return e
}

// suspects lists the headings of the unknown columns that may tell a state.
func (g *legend) suspects() (headings []string) {
	for i, c := range g.columns {
		if c.kind == "" && !slices.Contains(stateless, c.name) && mayBeStates(g.valuesOf(i)) {
			headings = append(headings, c.heading)
		}
	}
	return headings
}

// isForeign reports whether even the column of the titles had to be mapped.
func (g *legend) isForeign() bool {
	return slices.ContainsFunc(g.columns, func(c column) bool { return c.mapped && c.kind == "title" })
}

// tellsStates reports whether a column that is known to have states has any value.
func (g *legend) tellsStates() bool {
	for i, c := range g.columns {
		if c.kind == "done" || slices.Contains([]string{"status", "category", "section"}, c.kind) && (c.mapped || g.valuesOf(i) != nil) {
			return true
		}
	}
	return false
}

// likelyKind is done for a column that has only dates or signs, and otherwise status.
func (g *legend) likelyKind(heading string) string {
	i := slices.IndexFunc(g.columns, func(c column) bool { return c.heading == heading })
	isNoSign := func(value string) bool {
		_, _, known := readSign(value)
		_, _, isStatus := statusOf(value)
		return !known || isStatus && !isYes(value)
	}
	if i >= 0 && !slices.ContainsFunc(g.valuesOf(i), isNoSign) {
		return "done"
	}
	return "status"
}

// valuesOf lists the different values of a column, but stops after more than any set of states has.
func (g *legend) valuesOf(column int) (values []string) {
	for _, row := range g.rows {
		if column < len(row.cells) && len(values) <= mostStates {
			if value := trim(row.cells[column]); value != "" && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}

const mostStates = 20

// mayBeStates reports whether values are few and short, and are no amounts.
func mayBeStates(values []string) bool {
	isAmount := func(value string) bool {
		n, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
		return err == nil && n > 1
	}
	return values != nil && len(values) <= mostStates && !slices.ContainsFunc(values, func(value string) bool { return len([]rune(value)) > 30 || isAmount(value) })
}

func sampleOf(values []string) string {
	const most = 6
	var shown []string
	for _, value := range values[:min(len(values), most)] {
		shown = append(shown, phrase.Clip(phrase.OneLine(value), 30))
	}
	if len(values) > most {
		shown = append(shown, "…")
	}
	return strings.Join(shown, ", ")
}

// unclearStates is the error for cells of which it is not known which state they mean.
func unclearStates(cells []property) error {
	const most = 50
	e := &UnclearError{lines: []string{"it is not clear which states these mean:"}}
	byColumn, order := map[string][]string{}, []string{}
	for _, c := range cells {
		if text := trim(show(c.value)); len(e.Maps) < most && !slices.Contains(byColumn[c.key], text) {
			byColumn[c.key], order, e.Maps = append(byColumn[c.key], text), append(order, c.key), append(e.Maps, text+"="+statusBlank)
		}
	}
	for _, heading := range phrase.Names(order) {
		e.lines = append(e.lines, fmt.Sprintf("  %s: %s", phrase.OneLine(heading), phrase.Clip(phrase.OneLine(strings.Join(byColumn[heading], ", ")), 600)))
	}
	e.lines = append(e.lines, "Map each to "+statusWords+". If a column has no states, map it to "+keep+".")
	return e
}
