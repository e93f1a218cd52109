package clients

import (
	"bytes"
	"regexp"
	"slices"
)

// sharedInstructions is the file that most clients read.
const sharedInstructions = "AGENTS.md"

func instructionsIn(file string) Part {
	return Part{File: file, What: "instructions", entry: block{"<!-- baton: begin -->", "<!-- baton: end -->", "\n" + instructions + "\n"}}
}

const instructions = `## Tasks

This project's tasks are kept in Baton. Use its MCP tools, and don't edit or stage ` + "`.tasks/`" + `.

- Call recall_context when you start, and after your context has been compacted.
- Take work with task_pull, and file what else you find with task_create.
- Before you stop, commit your code and call task_update: done, or a note of where you are.
`

// Instructions returns the part for the file in which the client finds the project's own. A new file that comes
// before that one would switch it off. others are the parts for the rest of the client's files, in which the block
// would do that, or be read twice. read returns a file's text, or nil if there is none.
func (c Client) Instructions(read func(file string) []byte) (part Part, others []Part) {
	part = instructionsIn(c.instructionsFile(read))
	for _, file := range append(slices.Clip(c.instructions), sharedInstructions) {
		if file != part.File {
			others = append(others, instructionsIn(file))
		}
	}
	return part, others
}

func (c Client) instructionsFile(read func(file string) []byte) string {
	if c.settings == c.file && bytes.Contains(read(c.settings), []byte(`"`+sharedInstructions+`"`)) { // as Gemini CLI can be told to
		return sharedInstructions
	}
	imports := regexp.MustCompile(`(^|\s)@(\.\.?/)?AGENTS\.md\b`)
	for _, file := range c.instructions {
		own, _, _ := instructionsIn(file).Remove(read(file)) // a block that was edited is the user's own text
		if imports.Match(own) {
			return sharedInstructions
		} else if len(bytes.TrimSpace(own)) > 0 {
			return file
		}
	}
	if i := slices.IndexFunc(c.instructions, func(file string) bool { return read(file) != nil }); i >= 0 {
		return c.instructions[i]
	} else if slices.Contains(c.instructions, sharedInstructions) {
		return sharedInstructions
	}
	return c.instructions[0]
}
