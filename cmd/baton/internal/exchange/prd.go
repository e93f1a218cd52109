package exchange

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"baton/gitstore/importer"
	"baton/schema"
)

// readStories reads the user stories of a loop runner's prd.json. Such a runner takes the story with the lowest
// priority number that does not pass yet, so that number is a place in line. Where stories say what they depend
// on, that counts instead.
func (l *list) readStories(objects []object) {
	l.InOrder = true
	place := map[*importer.Incoming]float64{}
	l.eachRecord(objects, func(where string, r record) {
		it := l.add(where, r.word("id"))
		it.Title = r.word("title")
		it.section("", r.text("description"))
		passes := r.word("passes")
		if it.setStatus(r.word("status")); isYes(passes) {
			it.Status, it.Reason = schema.Done, ""
		}
		priority := r.word("priority")
		if number, err := strconv.ParseFloat(priority, 64); err == nil {
			place[it.Incoming] = number
		} else {
			place[it.Incoming] = math.Inf(1)
			it.setPriority(priority)
		}
		it.Labels, it.DependsOn = r.words("labels", "tags"), r.words("dependson", "dependencies", "blockedby")
		l.InOrder = l.InOrder && len(it.DependsOn) == 0
		it.section("Notes", r.text("notes"))
		it.keepRest(r)
		if it.liftCriteria(); isYes(passes) { // which says that they all hold
			it.Met = slices.Clone(it.Criteria)
		}
	})
	slices.SortStableFunc(l.Tasks, func(a, b *importer.Incoming) int { return cmp.Compare(place[a], place[b]) })
}
