package cli

import (
	"slices"

	"baton/cmd/baton/internal/clients"
)

// parts lists what the flags ask for of a client.
func (o initOptions) parts(files *projectFiles, c clients.Client) []clients.Part {
	if !o.hooks {
		return c.Basics(o.lean, files.text)
	}
	instructions, _ := c.Instructions(files.text)
	return append(c.Basics(o.lean, files.text), c.Hooks(), instructions)
}

// has reports whether a file has a part in any form.
func has(files *projectFiles, part clients.Part) bool {
	_, present, err := part.Remove(files.text(part.File))
	return present || err != nil
}

// isHooked reports whether a client is set up with hooks. Two clients share theirs, so each also needs its entry.
func isHooked(files *projectFiles, c clients.Client) bool {
	shares := func(other clients.Client) bool { return other.Name != c.Name && other.Hooks().File == c.Hooks().File }
	return has(files, c.Hooks()) && (has(files, c.Server(false)) || !slices.ContainsFunc(clients.All(), shares))
}

// unneeded returns those of some parts that no client needs which is set up with hooks, but for the clients that
// are leaving.
func unneeded(files *projectFiles, parts []clients.Part, leaving []clients.Client) []clients.Part {
	for _, c := range clients.All() {
		if slices.ContainsFunc(leaving, func(other clients.Client) bool { return other.Name == c.Name }) || !isHooked(files, c) {
			continue
		}
		for _, needed := range (initOptions{hooks: true}).parts(files, c) {
			parts = slices.DeleteFunc(parts, func(p clients.Part) bool { return p.What == needed.What && files.areOne(p.File, needed.File) })
		}
	}
	return parts
}

// misplaced lists the blocks of instructions that keep a client from reading the project's own, or that it reads twice.
func misplaced(files *projectFiles, c clients.Client) []clients.Part {
	_, others := c.Instructions(files.text)
	return slices.DeleteFunc(unneeded(files, others, nil), func(p clients.Part) bool {
		_, present, _ := p.Remove(files.text(p.File)) // one that was edited stays
		return !present
	})
}
