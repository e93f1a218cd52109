package clients

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// jsonLists is some elements, each in a list of a JSON file that the user may have filled too.
type jsonLists struct {
	// key has the object that the lists are in.
	key      string
	elements []element
	// sign is a text that each of the elements has.
	sign string
	// versioned means that the file needs "version": 1.
	versioned bool
}

// element is Baton's in the list with a name. One of the user's that has its essence stands in for it.
type element struct{ list, essence, text string }

func (e element) isAmong(list *hujson.Array) bool {
	return bytes.Contains(hujson.Value{Value: list}.Pack(), []byte(e.essence))
}

func (j jsonLists) add(text []byte, eol string) ([]byte, error) {
	root, top, l, err := openJSON(text, eol)
	if err != nil {
		return nil, err
	}
	if j.versioned && len(top.Members) == 0 {
		l.add(top, 1, "version", hujson.Int(1))
	}
	lists, err := childOf(l, top, 1, j.key, &hujson.Object{})
	if err != nil {
		return nil, err
	}
	changed := false
	for _, e := range j.elements {
		list, err := childOf(l, lists, 2, e.list, &hujson.Array{})
		if err != nil {
			return nil, err
		} else if e.isAmong(list) {
			continue
		}
		value := hujson.Value{Value: l.format(e.text, 3)}
		value.BeforeExtra, list.AfterExtra = l.opening(list.AfterExtra, len(list.Elements), 3)
		if n := len(list.Elements); n > 0 && list.Elements[n-1].AfterExtra != nil {
			value.AfterExtra = hujson.Extra{}
		}
		list.Elements, changed = append(list.Elements, value), true
	}
	if !changed {
		return nil, nil
	}
	return root.Pack(), nil
}

func (j jsonLists) remove(text []byte) ([]byte, error) {
	root, top, err := parseObject(text)
	if err != nil {
		return nil, err
	}
	lists, _ := member(top, j.key).(*hujson.Object)
	changed := false
	for _, e := range j.elements {
		list, ok := member(lists, e.list).(*hujson.Array)
		if !ok || !e.isAmong(list) {
			continue
		}
		i := slices.IndexFunc(list.Elements, func(v hujson.Value) bool { return sameJSON(v.Value, e.text) })
		if i < 0 && removeFromGroup(list, e.essence) {
			changed = true
			continue
		} else if i < 0 {
			return nil, fmt.Errorf("%q has been edited; take it out by hand", e.essence)
		}
		removeElement(list, i)
		changed = true
		if len(list.Elements) == 0 && list.AfterExtra.IsStandard() {
			removeMember(lists, e.list)
		}
	}
	if !changed {
		return nil, nil
	}
	dropIfEmpty(top, j.key)
	if j.versioned && len(top.Members) == 1 {
		removeMember(top, "version")
	}
	return packRest(root, top), nil
}

// removeFromGroup takes the hook with a command out of a group to which the user has added others, and reports whether there is one.
func removeFromGroup(groups *hujson.Array, command string) bool {
	for _, group := range groups.Elements {
		object, _ := group.Value.(*hujson.Object)
		if hooks, ok := member(object, "hooks").(*hujson.Array); ok && len(hooks.Elements) > 1 {
			if i := slices.IndexFunc(hooks.Elements, func(v hujson.Value) bool { return sameJSON(v.Value, fmt.Sprintf(typedHook, "", command)) }); i >= 0 {
				removeElement(hooks, i)
				return true
			}
		}
	}
	return false
}

func removeElement(list *hujson.Array, i int) {
	next := &list.AfterExtra
	if i+1 < len(list.Elements) {
		next = &list.Elements[i+1].BeforeExtra
	}
	keepComments(list.Elements[i].BeforeExtra, next)
	if i > 0 && i+1 == len(list.Elements) && list.Elements[i-1].AfterExtra == nil {
		list.Elements[i-1].AfterExtra = list.Elements[i].AfterExtra // a trailing comma stays
	}
	list.Elements = slices.Delete(list.Elements, i, i+1)
}

// isIn leaves it to remove to tell an edited element from the others.
func (j jsonLists) isIn(text []byte) bool { return bytes.Contains(text, []byte(j.sign)) }

func (j jsonLists) hollow() string {
	if j.versioned {
		return `{"version": 1, "hooks": {}}` + "\n"
	}
	return "{}\n"
}
