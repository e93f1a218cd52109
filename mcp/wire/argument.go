package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

// Read reads the argument called name into a *string, *int, *bool, *[]string, *Numbers,
// **schema.Task or *time.Duration, which is in seconds. It takes the spellings that clients really
// send. given is false for their ways of saying nothing. An error is an *ArgumentError.
func Read(name string, raw json.RawMessage, into any) (given bool, err error) {
	if Empty(raw) {
		return false, nil
	}
	switch into := into.(type) {
	case *string:
		*into, err = readText(raw)
		given = !phrase.Blank(*into)
	case *int:
		*into, err = readInt(raw)
		given = *into != 0
	case *bool:
		*into, err = readBool(raw)
		given = *into
	case *time.Duration:
		*into, err = readSeconds(raw)
		given = true
	case *[]string:
		*into, err = readList(raw)
		given = len(*into) > 0
	case *Numbers:
		if text, notText := readText(Unwrap(raw, '[')); notText == nil { // the board knows which commas part two entries
			*into = phrase.Names([]string{text})
		} else {
			*into, err = readList(raw)
		}
		given = len(*into) > 0
	case **schema.Task:
		given = true
		if json.Unmarshal(Unwrap(raw, '{'), into) != nil {
			err = errors.New("an object with the keys and values of a task's file")
		}
	}
	if err != nil { // the value is not repeated: it may be a token
		return given, Invalid(name, "%s must be %v", name, err)
	}
	return given, nil
}

// Numbers is a list of criteria as they were named: by number, by text, or as "all".
type Numbers []string

// Invalid returns an *ArgumentError about the argument called name.
func Invalid(name, format string, args ...any) error {
	return &ArgumentError{board.Error{Code: board.Invalid, Field: name, Message: fmt.Sprintf(format, args...)}}
}

// ArgumentError is a refusal that never reached the board, so its name needs no translation.
type ArgumentError struct{ Refusal board.Error }

func (e *ArgumentError) Error() string { return e.Refusal.Message }

func (e *ArgumentError) Unwrap() error { return &e.Refusal }

// Empty reports whether raw is one of the ways in which clients say nothing.
func Empty(raw json.RawMessage) bool {
	switch string(raw) {
	case "", "null", `""`:
		return true
	}
	return raw[0] == '[' && string(bytes.TrimSpace(raw[1:])) == "]"
}

// Unwrap returns the list or object that raw holds as a JSON string, or else raw.
func Unwrap(raw json.RawMessage, opening byte) json.RawMessage {
	var text string
	if !bytes.HasPrefix(raw, []byte(`"`)) || json.Unmarshal(raw, &text) != nil {
		return raw
	}
	if inner := bytes.TrimSpace([]byte(text)); json.Valid(inner) && inner[0] == opening {
		return inner
	}
	return raw
}

// readText reads a string, or a number as it was written.
func readText(raw json.RawMessage) (text string, err error) {
	if raw[0] == '-' || '0' <= raw[0] && raw[0] <= '9' {
		return string(raw), nil
	}
	if json.Unmarshal(raw, &text) != nil {
		return "", errors.New("text")
	}
	return text, nil
}

func readNumber(raw json.RawMessage) (n float64, ok bool) {
	text, _ := readText(raw) // what is not text is no number either
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

func readInt(raw json.RawMessage) (int, error) {
	n, ok := readNumber(raw)
	if !ok || n != math.Trunc(n) {
		return 0, errors.New("a whole number")
	}
	return int(min(max(n, math.MinInt32), math.MaxInt32)), nil
}

func readSeconds(raw json.RawMessage) (time.Duration, error) {
	n, ok := readNumber(raw)
	if !ok {
		return 0, errors.New("a number of seconds")
	}
	return time.Duration(min(max(n, math.MinInt32), math.MaxInt32) * float64(time.Second)), nil
}

func readBool(raw json.RawMessage) (bool, error) {
	switch strings.ToLower(strings.Trim(string(raw), `" `)) {
	case "true":
		return true, nil
	case "false":
		return false, nil
	}
	return false, errors.New("true or false")
}

// readList reads a list of texts. A lone text is a list of one, unless it looks like several.
func readList(raw json.RawMessage) ([]string, error) {
	notAList := errors.New(`a list of texts, such as ["a", "b"]`)
	var entries []json.RawMessage
	if json.Unmarshal(Unwrap(raw, '['), &entries) != nil {
		text, err := readText(raw)
		if err != nil || strings.Contains(text, ",") || strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
			return nil, notAList
		}
		return []string{text}, nil
	}
	var list []string
	for _, entry := range entries {
		text, err := readText(entry)
		if err != nil {
			return nil, notAList
		}
		if text != "" {
			list = append(list, text)
		}
	}
	return list, nil
}
