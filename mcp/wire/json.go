package wire

import (
	"bytes"
	"fmt"

	"baton/schema"
)

// Joined is one JSON object with the keys of several. Embedding cannot do
// that for a type with a MarshalJSON of its own, as a task is.
type Joined []any

// MarshalJSON implements [json.Marshaler].
func (j Joined) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, part := range j {
		data, err := schema.JSON(part)
		if err != nil {
			return nil, err
		}
		if data[0] == '{' && len(data) > len("{}") {
			members = append(members, data[1:len(data)-1])
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// List makes a nil list print as [] and not as null.
func List[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
