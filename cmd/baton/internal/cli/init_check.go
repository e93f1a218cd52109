package cli

import (
	"bytes"
	"fmt"
	"os/exec"

	"baton/cmd/baton/internal/clients"
	"baton/cmd/baton/internal/terminal"
	"baton/schema/phrase"
)

// checkSetUp looks at what the flags name, or else at the clients and hooks that are set up at all.
func checkSetUp(a *app, opts initOptions) error {
	b, err := a.board()
	if err != nil {
		return err
	}
	chosen, err := opts.chosen()
	if err != nil {
		return err
	}
	files, found, problems := newProjectFiles(b), false, []string{}
	for _, c := range chosen {
		if hooked := isHooked(files, c); hooked || opts.clients != nil || has(files, c.Server(false)) {
			own := opts
			own.hooks = opts.hooks || hooked
			found, problems = true, append(problems, checkClient(files, c, own)...)
		}
	}
	if !found {
		problems = append(problems, "no client is set up; run: baton init --client NAME")
	}
	if _, err := exec.LookPath("baton"); err != nil {
		problems = append(problems, notOnPath)
	}
	switch {
	case a.json:
		err = a.printJSON(struct {
			OK       bool     `json:"ok"`
			Problems []string `json:"problems"`
		}{len(problems) == 0, problems})
	case len(problems) == 0:
		a.out.Printf("The set-up is complete and up to date.\n")
	default:
		for _, problem := range problems {
			a.out.Printf("%s\n", terminal.Plain.Of(problem))
		}
	}
	if err == nil && len(problems) > 0 {
		return exitStatus(exitFailure)
	}
	return err
}

func checkClient(files *projectFiles, c clients.Client, opts initOptions) (problems []string) {
	cure := "run: baton init --client " + c.Name + map[bool]string{true: " --lean"}[opts.lean] + map[bool]string{true: " --hooks"}[opts.hooks]
	for _, part := range opts.parts(files, c) {
		_, data, err := files.read(part.File)
		var differs bool
		if err == nil {
			_, differs, err = part.Install(data)
		}
		switch {
		case err != nil:
			problems = append(problems, fmt.Sprintf("%s: it cannot be used: %v", part.File, err))
		case differs && has(files, part):
			problems = append(problems, fmt.Sprintf("%s: stale %s; %s", part.File, part.What, cure))
		case differs:
			problems = append(problems, fmt.Sprintf("%s: missing %s; %s", part.File, part.What, cure))
		case part.What == "entry":
			var lacks []string
			for _, word := range append(c.Needs(), map[bool]string{true: "--lean"}[opts.lean]) {
				if !bytes.Contains(data, []byte(word)) {
					lacks = append(lacks, word)
				}
			}
			if lacks != nil {
				problems = append(problems, fmt.Sprintf("%s: your own entry lacks %s; add that by hand", part.File, phrase.Some(lacks)))
			}
		}
	}
	for _, part := range misplaced(files, c) {
		if opts.hooks {
			problems = append(problems, fmt.Sprintf("%s: Baton's instructions do not belong in this file; %s", part.File, cure))
		}
	}
	return problems
}
