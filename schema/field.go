package schema

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// field ties a file's key to the Go value that holds it. Reading, writing,
// comparing and merging all walk a record's list of fields.
type field struct {
	key string
	ptr any
}

// version is a task's version, which is 1 in a file that has none.
type version int

// equal reports whether two fields of one key hold the same value.
func (f field) equal(o field) bool {
	switch p := f.ptr.(type) {
	case *string:
		return *p == *o.ptr.(*string)
	case *time.Time:
		return p.Equal(*o.ptr.(*time.Time))
	case *Due:
		q := o.ptr.(*Due)
		return p.Kind == q.Kind && (p.IsZero() || p.At.Equal(q.At))
	case *[]string:
		return slices.Equal(*p, *o.ptr.(*[]string))
	case *[]Receipt:
		q := *o.ptr.(*[]Receipt) // in any order, since a file keeps them by zone
		return slices.Equal(*p, q) || slices.Equal(slices.Sorted(slices.Values(*p)), slices.Sorted(slices.Values(q)))
	case *[]Check:
		return slices.Equal(*p, *o.ptr.(*[]Check))
	case **Proof:
		return (*p).Equal(*o.ptr.(**Proof))
	case *Note:
		return p.equal(*o.ptr.(*Note))
	case *[]Note:
		return slices.EqualFunc(*p, *o.ptr.(*[]Note), Note.equal)
	}
	return f.value().Equal(o.value())
}

func (f field) value() reflect.Value { return reflect.ValueOf(f.ptr).Elem() }

// set gives f the value of o. Lists are shared, not copied.
func (f field) set(o field) { f.value().Set(o.value()) }

// empty reports whether a file leaves f out.
func (f field) empty() bool {
	switch p := f.ptr.(type) {
	case *time.Time:
		return p.IsZero()
	case *Due:
		return p.IsZero()
	case *version:
		return *p <= 1
	case *[]string, *[]Receipt, *[]Note:
		return f.value().Len() == 0
	}
	return f.value().IsZero()
}

// text returns f's value as people read it. It is empty for notes and receipts.
func (f field) text() string {
	switch p := f.ptr.(type) {
	case *string:
		return *p
	case *Status:
		return string(*p)
	case *MemoryKind:
		return string(*p)
	case *Priority:
		return p.String()
	case *Due:
		return p.String()
	case *time.Time:
		return formatTime(*p)
	case *time.Duration:
		return formatLease(*p)
	case *int:
		return strconv.Itoa(*p)
	case *bool:
		return strconv.FormatBool(*p)
	case *version:
		return strconv.Itoa(int(*p))
	case *[]string:
		return strings.Join(*p, ", ")
	case **Proof:
		return (*p).String()
	case *[]Check:
		var checks []string
		for _, c := range *p {
			checks = append(checks, c.Name+": "+c.Command)
		}
		return strings.Join(checks, "\n")
	}
	return ""
}

// items returns a list field's entries, each as a field without a key.
func (f field) items() (items []field, isList bool) {
	v := f.value()
	if v.Kind() != reflect.Slice {
		return nil, false
	}
	items = make([]field, v.Len())
	for i := range items {
		items[i].ptr = v.Index(i).Addr().Interface()
		if r, ok := items[i].ptr.(*Receipt); ok {
			items[i].ptr = (*string)(r)
		}
	}
	return items, true
}
