package mcp

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"sort"
	"unicode/utf8"

	"baton/schema"
)

const (
	// maxResult is the size in bytes that a result's JSON stays under.
	maxResult = 60_000
	// maxWarnings keeps a folder of broken files from crowding out the result.
	maxWarnings = 50
)

// pager is a result with rows, which can leave some of them for the next page.
type pager interface {
	rows() int
	// keep returns a copy with the first n rows, 0 < n < rows, and the cursor that follows them.
	keep(n int) result
}

// fit encodes res within maxResult. A page first gives up rows; what is still
// too large has its longest texts and lists cut, each with a count.
func fit(res result) json.RawMessage {
	if e := res.common(); len(e.Warnings) > maxWarnings {
		e.Warnings, e.WarningsOmitted = e.Warnings[:maxWarnings], len(e.Warnings)-maxWarnings
	}
	data := encode(res)
	if p, ok := res.(pager); ok && len(data) >= maxResult && p.rows() > 1 {
		n := sort.Search(p.rows()-1, func(n int) bool { return len(encode(p.keep(n+1))) >= maxResult })
		data = encode(p.keep(max(n, 1)))
	}
	if len(data) < maxResult {
		return data
	}
	var tree map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		panic(err) // encode wrote it
	}
	// Ids, codes and cursors are shorter than the least width, so they stay whole.
	const least, step = 256, 256
	steps := sort.Search(maxResult/step, func(n int) bool { return len(encode(cutObject(tree, least+(n+1)*step))) >= maxResult })
	return encode(cutObject(tree, least+steps*step))
}

// cutObject returns object with each text and list in it cut to about width
// bytes. Beside one that was cut stand KEY_omitted, which counts the characters
// or entries that are missing, and truncated.
func cutObject(object map[string]any, width int) map[string]any {
	out, counts := map[string]any{}, map[string]int{}
	for key, value := range object {
		if key == "lost" || key == "changed" || key == "inbox" { // the notices
			out[key] = value
			continue
		}
		out[key], counts[key+"_omitted"] = cutValue(key, value, width)
	}
	for key, omitted := range counts {
		if omitted > 0 {
			earlier, _ := object[key].(json.Number)
			n, _ := earlier.Int64() // 0 if there was none
			out[key], out["truncated"] = int(n)+omitted, true
		}
	}
	return out
}

func cutValue(key string, value any, width int) (cut any, omitted int) {
	switch v := value.(type) {
	case string:
		if len(v) <= width {
			return v, 0
		}
		kept := prefix(v, width)
		return kept + "…", utf8.RuneCountInString(v[len(kept):])
	case []any:
		kept := cutList(key, v, width)
		return kept, len(v) - len(kept)
	case map[string]any:
		if key == "ids" { // its keys are the caller's, so it is as long as a list
			return cutIDs(v, width)
		}
		return cutObject(v, width), 0
	}
	return value, 0
}

// cutList keeps at least one entry: the first, or of notes the latest.
func cutList(key string, list []any, width int) []any {
	entries := slices.All(list)
	if key == "notes" {
		entries = slices.Backward(list)
	}
	kept, size := []any{}, 0
	for _, entry := range entries {
		entry, _ = cutValue("", entry, width)
		size += len(encode(entry)) + 1
		if size > width && len(kept) > 0 {
			break
		}
		kept = append(kept, entry)
	}
	if key == "notes" {
		slices.Reverse(kept)
	}
	return kept
}

func cutIDs(ids map[string]any, width int) (kept map[string]any, omitted int) {
	kept = map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(ids)) {
		width -= len(encode(key)) + len(encode(ids[key])) + 2
		if width < 0 {
			break
		}
		kept[key] = ids[key]
	}
	return kept, len(ids) - len(kept)
}

// prefix is the longest start of s that has whole characters and at most n bytes.
func prefix(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// encode is [schema.JSON] for this package's own types, which cannot fail.
func encode(v any) json.RawMessage {
	data, err := schema.JSON(v)
	if err != nil {
		panic(err)
	}
	return data
}
