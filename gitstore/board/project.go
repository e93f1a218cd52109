package board

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/store"
	"baton/schema"
	"baton/schema/phrase"
)

// Config returns this checkout's configuration.
func (b *Board) Config(ctx context.Context, call Call) (schema.Config, error) {
	v, err := b.read(ctx, call)
	if err != nil {
		return schema.Config{}, err
	}
	config := v.Snap.Config
	config.Projects = slices.DeleteFunc(slices.Clone(config.Projects), v.Hides)
	return config, nil
}

// Init commits the files that the first write would create, if they are
// missing, and registers the merge driver in the clone.
func (b *Board) Init(ctx context.Context, call Call) (Outcome, error) {
	return b.SetUp(ctx, call, SetUpRequest{})
}

// SetUpRequest has settings for the config. What is empty stays as it is.
type SetUpRequest struct {
	// Remote has the machines share their holds through that remote of this clone, once the default branch has the commit.
	Remote, RemoteRef string
	CommitPrefix      string
	Signoff           bool
	// Verify has commands to add to the checks.
	Verify []string
	// Setup is the command that readies a new worktree.
	Setup string
	// DefaultBranch names that branch for this clone, and is not committed.
	DefaultBranch string
}

// SetUp is Init with settings, in one commit, which follows them itself.
func (b *Board) SetUp(ctx context.Context, call Call, req SetUpRequest) (Outcome, error) {
	what := "the task board"
	if req.Remote != "" {
		what = "the remote " + req.Remote
	} else if req.Verify != nil {
		what = "the checks"
	} else if req.Setup != "" {
		what = "the setup command"
	}
	if err := b.setDefaultBranch(ctx, call, req.DefaultBranch); err != nil {
		return Outcome{}, err
	}
	return b.configure(ctx, call, what, func(c *change.Change, config *schema.Config) error {
		config.CommitPrefix, config.Signoff = cmp.Or(req.CommitPrefix, config.CommitPrefix), req.Signoff || config.Signoff
		if _, err := schema.RenderConfig(nil, *config); err != nil {
			return answer.BadField("commit_prefix", err)
		}
		if _, host := c.Snap.Heads.Defaults(); host.Name == "" && req.DefaultBranch == "" && !slices.Contains([]string{"main", "master"}, c.Snap.Branch) {
			c.Warnf("%s", store.NoDefaultBranch)
		}
		if err := cmp.Or(addChecks(c, config, req.Verify), setSetup(c, config, req.Setup)); err != nil || req.Remote == "" {
			return err
		}
		return b.setRemote(c, config, req.Remote, cmp.Or(req.RemoteRef, config.RemoteRef))
	})
}

func (b *Board) setDefaultBranch(ctx context.Context, call Call, name string) error {
	if err := requireOwner(call, "change the configuration"); err != nil || name == "" {
		return err
	}
	err := b.clone.Home().SetDefaultBranch(ctx, name)
	if errors.Is(err, store.ErrNoSuchBranch) {
		return answer.Errorf(Invalid, "default_branch", "there is no branch %q; name the one that finished work is merged into", phrase.Clip(name, 80))
	} else if err != nil {
		return answer.AsError(err)
	}
	return nil
}

func addChecks(c *change.Change, config *schema.Config, commands []string) error {
	for _, command := range commands {
		if phrase.Blank(command) {
			return answer.Errorf(Invalid, "verify", "a check needs a command, such as \"go test ./...\"")
		} else if err := cmp.Or(checkCommand(c, "verify", "a check", command), c.Snap.Require("checks")); err != nil {
			return err
		}
		config.Checks = schema.WithCheck(config.Checks, strings.TrimSpace(command))
	}
	return nil
}

func setSetup(c *change.Change, config *schema.Config, command string) error {
	if phrase.Blank(command) {
		return nil
	}
	config.Setup = strings.TrimSpace(command)
	return checkCommand(c, "setup", "the setup command", command)
}

// checkCommand refuses a command that must not be committed. what names it in a sentence.
func checkCommand(c *change.Change, field, what, command string) error {
	if kind := schema.Credential(command, c.Now, nil); kind != "" {
		return answer.Errorf(Invalid, field, "that command holds what looks like %s, so nothing was saved; have it read a variable instead", kind)
	}
	if local, _ := c.Snap.Heads.Defaults(); local.Name != "" && !c.Snap.OnDefault() {
		c.Warnf("%s counts only once %s has it", what, local.Name)
	}
	return view.CheckText(field, command)
}

// AddProject declares a project.
func (b *Board) AddProject(ctx context.Context, call Call, name string) (Outcome, error) {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	if name == "" || phrase.Clip(name, 64) != name || strings.ContainsFunc(name, odd) {
		return Outcome{}, answer.Errorf(Invalid, "project", "a project's name has 1 to 64 letters, digits, dots, hyphens or underscores")
	}
	return b.configure(ctx, call, "the project "+name, func(c *change.Change, config *schema.Config) error {
		if kind := schema.Credential(name, c.Now, nil); kind != "" {
			return answer.Errorf(Invalid, "project", "that name looks like %s; choose another", kind)
		}
		config.Projects = phrase.Names(append(config.Projects, name))
		return c.Snap.Require("projects")
	})
}

// configure changes the config file, which only the repository's owner may do.
func (b *Board) configure(ctx context.Context, call Call, what string, edit func(*change.Change, *schema.Config) error) (Outcome, error) {
	if err := requireOwner(call, "change the configuration"); err != nil {
		return Outcome{}, err
	}
	_, out, err := b.write(ctx, call, func(c *change.Change) error {
		config := c.Snap.Config
		config.Projects = slices.Clone(config.Projects)
		if err := edit(c, &config); err != nil {
			return err
		}
		c.Files.Describe(message.Message{Verb: "configure", Subject: what, Agent: c.Agent})
		return c.Files.PutConfig(config)
	})
	return out, err
}
