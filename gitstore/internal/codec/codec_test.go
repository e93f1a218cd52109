package codec

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"baton/schema"
)

// fill gives every field of v a value of its own, so that one added to the
// schema but not to the codec fails the test.
func fill(v reflect.Value, n *int64) {
	*n++
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(*n, *n).UTC()))
	case v.Kind() == reflect.Struct:
		for about, field := range v.Fields() {
			if about.IsExported() {
				fill(field, n)
			}
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), n)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), n)
		fill(v.Index(1), n)
	case v.Kind() == reflect.String:
		v.SetString(string(rune('a' + *n)))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(-*n)
	default:
		v.SetUint(uint64(*n))
	}
}

func TestEveryFieldSurvives(t *testing.T) {
	var want struct {
		Task     schema.Task
		Memory   schema.Memory
		Deletion schema.Deletion
	}
	fill(reflect.ValueOf(&want).Elem(), new(int64))
	want.Task.Notes[0].Branch, want.Task.Notes[1].Branch = "", "" // no file has it
	for i := range want.Task.Unclear {
		want.Task.Unclear[i].File, want.Task.Unclear[i].TaskID = "", "" // the record has these
	}
	name := filepath.Join(t.TempDir(), "cache")
	err := Save(name, "test 1", Seal(func(w *Writer) {
		w.Task(&want.Task)
		w.Memory(&want.Memory)
		w.Deletion(&want.Deletion)
	}))
	if err != nil {
		t.Fatal(err)
	}

	r, got := Load(name, "test 1")[0].Open(), want
	got.Task, got.Memory, got.Deletion = *r.Task(), *r.Memory(), *r.Deletion()
	if !r.OK() || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestAnotherVersionsFileIsNotRead(t *testing.T) {
	name := filepath.Join(t.TempDir(), "cache")
	for _, c := range []struct {
		kind  string
		build int64
		read  bool
	}{{"test 1", build(), true}, {"test 2", build(), false}, {"test 1", build() + 1, false}} {
		var file Writer
		file.String(string(Seal(func(w *Writer) {
			w.String(c.kind)
			w.Int(c.build)
		})))
		file.String("a part")
		if err := os.WriteFile(name, file.buf, 0o666); err != nil {
			t.Fatal(err)
		}
		if read := Load(name, "test 1") != nil; read != c.read {
			t.Errorf("%+v: read is %v", c, read)
		}
	}
}
