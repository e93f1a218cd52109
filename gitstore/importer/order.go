package importer

import (
	"slices"

	"baton/schema"
)

// putInOrder has each arrival wait for the step before it among the parts of one parent. A step is an item with
// those that are beside it. A step that is over does not let the next one overtake an earlier one that is not.
func (im *importer) putInOrder() {
	type sequence struct{ before, step []*arrival }
	sequences := map[string]sequence{}
	isOver := func(a *arrival) bool { return a.Status == schema.Done || a.Deleted != nil }
	for _, a := range im.arrivals {
		s := sequences[a.Parent]
		if !a.Beside {
			if !slices.ContainsFunc(s.step, func(a *arrival) bool { return !isOver(a) }) {
				s.step = slices.Concat(slices.DeleteFunc(slices.Clone(s.before), isOver), s.step)
			}
			s = sequence{before: s.step}
		}
		for _, earlier := range s.before[:min(len(s.before), schema.MaxList+1)] { // one more, so that the excess is reported
			a.DependsOn = append(a.DependsOn, earlier.ID)
		}
		s.step = append(s.step, a)
		sequences[a.Parent] = s
	}
}
