package board

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/internal/message"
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
}

// SetUp is Init with settings, in one commit, which follows them itself.
func (b *Board) SetUp(ctx context.Context, call Call, req SetUpRequest) (Outcome, error) {
	what := "the task board"
	if req.Remote != "" {
		what = "the remote " + req.Remote
	}
	return b.configure(ctx, call, what, func(c *change.Change, config *schema.Config) error {
		config.CommitPrefix, config.Signoff = cmp.Or(req.CommitPrefix, config.CommitPrefix), req.Signoff || config.Signoff
		if _, err := schema.RenderConfig(nil, *config); err != nil {
			return answer.BadField("commit_prefix", err)
		}
		if req.Remote == "" {
			return nil
		}
		return b.setRemote(c, config, req.Remote, cmp.Or(req.RemoteRef, config.RemoteRef))
	})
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
