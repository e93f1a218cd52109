package clients

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// tomlEntry is Baton's table in Codex's file.
type tomlEntry struct{ table string }

func inTOML(args []string, first bool) entry {
	names := needed
	if first {
		names = needed[:1]
	}
	return tomlEntry{"[mcp_servers.baton]\ncommand = \"baton\"\nargs = " + quoted(args) + "\nenv_vars = " + quoted(names) + "\n"}
}

// isIn is false for a table that the user has added to.
func (e tomlEntry) isIn(text []byte) bool {
	var theirs, ours struct {
		Servers struct{ Baton any } `toml:"mcp_servers"`
	}
	return toml.Unmarshal(text, &theirs) == nil && toml.Unmarshal([]byte(e.table), &ours) == nil && reflect.DeepEqual(theirs, ours) &&
		bytes.Contains(bytes.ReplaceAll(text, []byte("\r"), nil), []byte(strings.TrimSuffix(e.table, "\n")))
}

func (tomlEntry) hollow() string { return "" }

func (e tomlEntry) add(text []byte, eol string) ([]byte, error) {
	if present, err := hasTOMLEntry(text); present || err != nil {
		return nil, err
	}
	if len(text) > 0 {
		text = append(text, eol...)
	}
	text = append(text, strings.ReplaceAll(e.table, "\n", eol)...)
	if present, err := hasTOMLEntry(text); !present || err != nil {
		return nil, errors.New("mcp_servers is written in a form that no table can be added to")
	}
	return text, nil
}

// remove drops the lines of Baton's table and of those below it, but no comment outside them.
func (tomlEntry) remove(text []byte) ([]byte, error) {
	if present, err := hasTOMLEntry(text); !present || err != nil {
		return nil, err
	}
	header := regexp.MustCompile(`^\s*\[+\s*([\w."' -]+)\]`)
	kept, between, ours := []byte{}, []byte{}, false
	above := 0 // how much is kept above the table
	for line := range bytes.Lines(text) {
		if name := header.FindSubmatch(line); name != nil {
			table := strings.NewReplacer(" ", "", `"`, "", "'", "").Replace(string(name[1]))
			ours = strings.HasPrefix(table+".", "mcp_servers.baton.")
		}
		switch start := bytes.TrimSpace(line); {
		case len(start) == 0 || start[0] == '#':
			between = append(between, line...)
		case ours && header.Match(line) && !bytes.Contains(line, []byte("baton.")):
			kept, between, above = append(kept, between...), nil, len(kept)+len(between)
		case ours:
			between = nil
		default:
			kept, between = slices.Concat(kept, between, line), nil
		}
	}
	kept = append(kept, between...)
	// One line end above the table came with it, unless that would join two lines.
	if rest := bytes.TrimSuffix(bytes.TrimSuffix(kept[:above], []byte("\n")), []byte("\r")); above == len(kept) || bytes.HasSuffix(rest, []byte("\n")) {
		kept = append(rest, kept[above:]...)
	}
	if present, err := hasTOMLEntry(kept); present || err != nil {
		return nil, errors.New("the entry for baton is not a table of its own; take it out by hand")
	}
	return kept, nil
}

func hasTOMLEntry(text []byte) (bool, error) {
	var config struct {
		Servers map[string]struct{} `toml:"mcp_servers"`
	}
	err := toml.Unmarshal(text, &config)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		return false, fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(bad.Error(), "toml: "))
	}
	_, present := config.Servers["baton"]
	return present, err
}
