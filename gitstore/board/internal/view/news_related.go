package view

import (
	"fmt"

	"baton/schema"
	"baton/schema/phrase"
)

// A holder's work also rests on other tasks: those that its task depends on, and its ancestors.

// relatedKey is the field under which news of them is told.
const relatedKey = "related"

// related is a task that another one rests on.
type related struct {
	Entry
	isDependency bool
}

// relatedTo lists the dependencies and ancestors of t that the caller may see.
func (v *View) relatedTo(t *schema.Task) (found []related) {
	for _, named := range t.DependsOn {
		if _, dep := v.Dependency(named); dep.Task != nil && !v.Hides(dep.Project) {
			found = append(found, related{dep, true})
		}
	}
	passed := map[string]bool{t.ID: true}
	for ancestor, ok := v.Entry(t.Parent); ok && !passed[ancestor.ID]; ancestor, ok = v.Entry(ancestor.Parent) {
		passed[ancestor.ID] = true
		if !v.Hides(ancestor.Project) {
			found = append(found, related{ancestor, false})
		}
	}
	return found
}

// trouble returns the state of r if that is a reason for the holder to think again, such as "blocked" for an
// ancestor or "not done" for a dependency. Otherwise it returns "".
func (v *View) trouble(r related) string {
	switch {
	case !r.isDependency, r.Deleted, r.Resolution != "":
		return v.stop(r.Entry)
	case r.Status != schema.Done:
		return "not done"
	}
	return ""
}

// relatedFacts returns a fact for each dependency or ancestor of t that is in trouble.
func (v *View) relatedFacts(t *schema.Task) (facts []fact) {
	for _, r := range v.relatedTo(t) {
		trouble := v.trouble(r)
		if trouble == "" {
			continue
		}
		relation := "it is part of"
		if r.isDependency {
			relation = "it depends on"
		}
		other := v.Item(r.Entry)
		text := fmt.Sprintf("%s %s (%s), which is %s", relation, r.ID, phrase.Clip(phrase.OneLine(other.Title), 80), trouble)
		if other.Reason != "" {
			text += ": " + phrase.Clip(phrase.OneLine(other.Reason), 200)
		}
		facts = append(facts, fact{mark: markOf(relatedKey, r.ID, trouble), key: relatedKey, text: text})
	}
	return facts
}

// RelatedMarks returns the marks to add to the sight of held when its holder has itself changed a related
// task, so that this change is not news to it.
func (v *View) RelatedMarks(held *schema.Task, changed Entry) (marks []string) {
	for _, r := range v.relatedTo(held) {
		if r.ID != changed.ID {
			continue
		}
		if trouble := v.trouble(related{changed, r.isDependency}); trouble != "" {
			marks = append(marks, markOf(relatedKey, r.ID, trouble))
		}
	}
	return marks
}
