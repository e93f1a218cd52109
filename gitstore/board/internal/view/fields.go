package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/repopath"
	"baton/schema"
	"baton/schema/phrase"
)

// ReadFields checks and tidies f, and reads it into a task's types. Links are left for link.
func (v *View) ReadFields(f schema.Input) (*schema.Request, error) {
	req := &schema.Request{Input: f}
	for _, a := range schema.Arguments {
		if err := checkArgument(a, a.Texts(&f)); err != nil {
			return nil, err
		}
		var err error
		switch typed := a.Of(&req.Input).(type) {
		case *[]string:
			err = v.readList(a, typed, a.Field.Of(&req.Values).(*[]string))
		case *string:
			err = v.readText(a, typed, a.Field.Of(&req.Values))
		}
		if err != nil {
			return nil, answer.BadField(a.Name, err)
		}
	}
	req.Values.Resolution = schema.ResolutionOf(f.Status)
	if err := req.Values.CheckLimits(); err != nil {
		return nil, answer.AsError(err)
	}
	return req, nil
}

func checkArgument(a *schema.Argument, texts []string) error {
	if len(texts) > schema.MaxList {
		return answer.PastLimit(a.Name, schema.MaxList, "entries")
	}
	if a.Limit > 0 && slices.ContainsFunc(texts, func(s string) bool { return utf8.RuneCountInString(s) > a.Limit }) {
		return answer.PastLimit(a.Name, a.Limit, "characters")
	}
	return CheckText(a.Name, texts...)
}

func (v *View) readList(a *schema.Argument, typed, value *[]string) (err error) {
	*typed = phrase.Names(*typed)
	if a.Form == schema.Paths {
		*typed, err = ReadPaths(v.Root, *typed)
	}
	*value = *typed
	if a.Form == schema.Labels {
		*value = Relabel(nil, *typed, nil)
	}
	return err
}

// readText tidies typed, and reads it into value, which points to a field of a task.
func (v *View) readText(a *schema.Argument, typed *string, value any) (err error) {
	if a.Form != schema.Prose {
		*typed = strings.TrimSpace(*typed)
	}
	if *typed = phrase.UnlessBlank(*typed); *typed == "" {
		return nil
	}
	switch value := value.(type) {
	case *string:
		*value = *typed
	case *schema.Status:
		*value = schema.Done
		if schema.ResolutionOf(*typed) == "" {
			*value, err = schema.ParseStatus(*typed)
		}
	case *schema.Priority:
		*value, err = schema.ParsePriority(*typed)
	case *schema.Due:
		*value, err = v.readDue(a.Name, *typed)
	case *[]schema.Note:
		*value = []schema.Note{{Text: *typed}}
	}
	return err
}

// Apply sets on t the fields that req gives or clears, but for the state, the note and new links.
func Apply(req *schema.Request, t *schema.Task) {
	for _, a := range schema.Arguments {
		switch {
		case slices.Contains(req.Clear, a.Name):
			a.Field.Copy(t, new(schema.Task))
		case a.Field.IsContent() && a.Form != schema.IDs && len(a.Texts(&req.Input)) > 0:
			a.Field.Copy(t, &req.Values)
		}
	}
}

// Clearable finds the argument that clears the field with this name, which may be spelled as its flag; or nil.
func Clearable(name string) *schema.Argument {
	name = strings.ToLower(name)
	for _, a := range schema.Arguments {
		if !a.NeverEmpty && (a.Name == strings.ReplaceAll(name, "-", "_") || a.Flag == name) {
			return a
		}
	}
	return nil
}

// ReadClear adds to req the fields to empty, which it must not also set.
func ReadClear(req *schema.Request, names []string) error {
	for _, name := range phrase.Names(names) {
		a := Clearable(name)
		if a == nil {
			return answer.Errorf(answer.Invalid, "clear", "%q cannot be cleared; these can: %s", phrase.Clip(name, 80), strings.Join(schema.Clearable(), ", "))
		}
		if !a.Field.Same(&req.Values, new(schema.Task)) {
			return answer.Errorf(answer.Invalid, "clear", "%s is both set and cleared; do one or the other", a.Name)
		}
		req.Clear = append(req.Clear, a.Name)
	}
	return nil
}

// hasLabel ignores letter case, as every rule about labels does.
func hasLabel(labels []string, label string) bool {
	return slices.ContainsFunc(labels, func(have string) bool { return strings.EqualFold(have, label) })
}

// Relabel returns labels without those in remove, and with those of add that it lacks.
func Relabel(labels, add, remove []string) []string {
	labels = slices.DeleteFunc(slices.Clone(labels), func(l string) bool { return hasLabel(remove, l) })
	for _, label := range add {
		if !hasLabel(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

func (v *View) readDue(field, text string) (schema.Due, error) {
	if err := v.Snap.Require("timezone"); err != nil && v.Zone == nil {
		var asTyped schema.Due
		if asTyped.UnmarshalText([]byte(text)) != nil || asTyped.Kind == schema.DueLocal {
			return asTyped, answer.BadField(field, err)
		}
	}
	if v.Relative {
		text = schema.Absolute(text, v.Now.In(v.callZone()))
	}
	due, err := schema.ParseDue(text, v.callZone())
	if err != nil {
		return due, answer.BadField(field, err)
	}
	if due.Kind == schema.DueInstant {
		due.At = due.At.Truncate(time.Millisecond)
	}
	return due, nil
}

// ReadSince reads a time in the past: a date, a time, or how long ago. It is zero for "".
func (v *View) ReadSince(text string) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	if then, ok := schema.Ago(text, v.Now.In(v.callZone())); ok {
		return then, nil
	}
	day, err := v.readDue("since", text)
	since := day.Start(v.callZone())
	if first, _, _ := strings.Cut(strings.ToLower(text), " "); len(first) >= 3 && strings.HasPrefix(strings.ToLower(since.In(v.callZone()).Weekday().String()), first) && since.After(v.Now) {
		since = since.In(v.callZone()).AddDate(0, 0, -7) // a weekday is the last one here, and not the next
	}
	return since, err
}

// Tick gives task the ticks that req asks for. It keeps those of criteria that were reworded, which are in another zone of the file.
func Tick(task *schema.Task, req *schema.Request) error {
	met, err := criteriaNamed(task, "met", req.Met)
	unmet, unmetErr := criteriaNamed(task, "unmet", req.Unmet)
	if len(met)+len(unmet) > 0 {
		met = slices.DeleteFunc(met, func(text string) bool { return slices.Contains(task.Met, text) })
		task.Met = slices.DeleteFunc(slices.Concat(task.Met, met), func(text string) bool { return slices.Contains(unmet, text) })
	}
	return cmp.Or(err, unmetErr)
}

// CheckCriteria refuses to replace the criteria of task with a text that only names some of them, as a tick does.
func CheckCriteria(task *schema.Task, req *schema.Request) error {
	for _, text := range req.Values.Criteria {
		namesCriteria := strings.Trim(text, "0123456789,#. ") == "" || strings.EqualFold(text, "all")
		if namesCriteria && !slices.Contains(task.Criteria, text) {
			return answer.Errorf(answer.Invalid, "criteria", "that would replace all criteria of %s with the text %q; to tick a criterion use met, and otherwise say what must be true", task.ID, text)
		}
	}
	return nil
}

// criteriaNamed reads names, each of which is "all", a number or a criterion's text.
func criteriaNamed(task *schema.Task, field string, names []string) (texts []string, err error) {
	for _, name := range names {
		byText := slices.IndexFunc(task.Criteria, func(text string) bool { return strings.EqualFold(phrase.OneLine(text), phrase.OneLine(name)) })
		switch n, _ := strconv.Atoi(name); {
		case strings.EqualFold(name, "all"):
			texts = append(texts, task.Criteria...)
		case n >= 1 && n <= len(task.Criteria):
			texts = append(texts, task.Criteria[n-1])
		case slices.Contains(task.Criteria, name):
			texts = append(texts, name)
		case byText >= 0:
			texts = append(texts, task.Criteria[byText])
		case len(task.Criteria) == 0:
			return nil, answer.Errorf(answer.Invalid, field, "%s has no criteria to tick", task.ID)
		default:
			return nil, answer.Errorf(answer.Invalid, field, "%s has no criterion %q; give a number from 1 to %d, a criterion's whole text, or all", task.ID, phrase.Clip(name, 40), len(task.Criteria))
		}
	}
	return slices.DeleteFunc(slices.Clone(task.Criteria), func(text string) bool { return !slices.Contains(texts, text) }), nil
}

// SplitNumbers parts the entries that are numbers with commas between. A text keeps its commas.
func SplitNumbers(names []string) (split []string) {
	for _, name := range names {
		if strings.Trim(name, "0123456789, ") == "" {
			split = append(split, strings.Split(name, ",")...)
		} else {
			split = append(split, name)
		}
	}
	return phrase.Names(split)
}

// CheckText refuses bytes that a YAML file cannot hold as text.
func CheckText(field string, texts ...string) error {
	for _, s := range texts {
		if !utf8.ValidString(s) {
			return answer.Errorf(answer.Invalid, field, "%s is not valid UTF-8; convert it and try again", field)
		}
	}
	return nil
}

// ReadPaths makes paths relative to root, the top of the worktree.
func ReadPaths(root string, paths []string) ([]string, error) {
	if len(paths) > schema.MaxList {
		return nil, answer.PastLimit("paths", schema.MaxList, "entries")
	}
	var out []string
	for _, typed := range phrase.Names(paths) {
		if utf8.RuneCountInString(typed) > schema.MaxPath {
			return nil, answer.PastLimit("paths", schema.MaxPath, "characters")
		}
		p, ok := repopath.Read(root, typed)
		if !ok {
			return nil, answer.Errorf(answer.Invalid, "paths", "%q is not a path inside the repository; give one like src/auth/", typed)
		}
		out = append(out, p)
	}
	return phrase.Names(out), nil
}
