package schema

import (
	"reflect"
	"testing"
)

// Whatever walks the table would silently drop a field that it lacks.
func TestTheTableHasEveryField(t *testing.T) {
	task, in := new(Task), new(Input)
	described := map[uintptr]bool{}
	for _, f := range Fields {
		described[reflect.ValueOf(f.Of(task)).Pointer()] = true
	}
	for i, a := range Arguments {
		described[reflect.ValueOf(a.Of(in)).Pointer()] = true
		if a.Order != i+1 {
			t.Errorf("the argument %s has the order %d, and is number %d", a.Name, a.Order, i+1)
		}
	}
	for _, value := range []reflect.Value{reflect.ValueOf(task).Elem(), reflect.ValueOf(in).Elem()} {
		for _, f := range reflect.VisibleFields(value.Type()) {
			if !f.Anonymous && f.Name != "Unclear" && f.Name != "Annotated" && !described[value.FieldByIndex(f.Index).Addr().Pointer()] {
				t.Errorf("%s.%s has no row in Fields", value.Type().Name(), f.Name)
			}
		}
	}
}
