package store

import (
	"cmp"
	"fmt"
	"slices"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/neighbour"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// A team's settings also count on the branches that were made before they landed.

// teamConfig is the config of the default branch or of its upstream.
type teamConfig struct {
	schema.Config
	file   *record.Record
	branch string
	// mended is set on an upstream's config if the local default branch has a later one. A fault in it is then
	// not reported, since the later one may have corrected it.
	mended bool
}

// landedConfigs reads the configs of the default branch and its upstream. here is
// this checkout's, or nil; it is mostly the same file.
func (s *Store) landedConfigs(set *neighbour.Set, here *record.Record) (configs []teamConfig, err error) {
	local, host := set.Defaults()
	proposed := proposedConfig(set)
	if proposed != nil && proposed.Err == nil {
		configs = append(configs, teamConfig{Config: *proposed.Config, file: proposed, branch: local.Name})
	}
	for i, tree := range slices.CompactFunc([]neighbour.Tree{local, host}, func(a, b neighbour.Tree) bool { return a.Tasks == b.Tasks }) {
		blob, err := s.archive.Blob(tree.Tasks, layout.ConfigFile)
		file := here
		if err == nil && blob != "" && (here == nil || here.Blob != blob) {
			file, err = s.archive.Parse(archive.File{Path: layout.ConfigFile, ID: blob})
		}
		if err != nil {
			return nil, err
		} else if blob == "" {
			continue
		}
		config := teamConfig{file: file, branch: tree.Name, mended: i > 0 && local.Ahead || proposed != nil}
		if file.Err == nil {
			config.Config = *file.Config
		}
		configs = append(configs, config)
	}
	return configs, nil
}

// Require returns an error if a call that depends on those settings cannot know what this checkout's config says of them.
func (s *Snapshot) Require(keys ...string) error { return unreadable(s.ConfigFile, "", keys) }

// RequireTeams is Require for settings that are taken from the default branch.
func (s *Snapshot) RequireTeams(keys ...string) error {
	return cmp.Or(s.Require(keys...), requireLanded(s.landed, keys...))
}

func requireLanded(landed []teamConfig, keys ...string) error {
	for _, config := range landed {
		if err := unreadable(config.file, config.branch, keys); err != nil && !config.mended {
			return err
		}
	}
	return nil
}

// unreadable names the line of a config, which may be nil, that spoils one of keys. branch is "" for this checkout's file.
func unreadable(file *record.Record, branch string, keys []string) error {
	for i := 0; file != nil && i < len(keys); i++ {
		p, spoilt := file.SettingProblem(keys[i])
		if spoilt && branch != "" {
			return fmt.Errorf("this call depends on the setting %s, which cannot be read as %s has it; mend it there, and commit that: %w", keys[i], branch, p)
		} else if spoilt {
			return fmt.Errorf("this call depends on the setting %s, which cannot be read; mend it first: %w", keys[i], p)
		}
	}
	return nil
}

// Style is what the team asks of a commit's message.
func (s *Snapshot) Style() (message.Style, error) { return s.styleWith(s.Config) }

func (s *Snapshot) styleWith(own schema.Config) (style message.Style, err error) {
	if err := s.RequireTeams("commit_prefix", "signoff"); err != nil {
		return style, err
	}
	for _, config := range append([]teamConfig{{Config: own}}, s.landed...) {
		style.Prefix = cmp.Or(style.Prefix, config.Prefix())
		if config.Signoff && style.SignedOffBy == "" {
			style.SignedOffBy, err = s.repo.Author()
		}
	}
	return style, err
}

// IsLongLived reports whether the config names a branch as one into which the default branch is not merged.
func (s *Snapshot) IsLongLived(branch string) bool {
	config := s.Config
	if i := slices.IndexFunc(s.landed, func(c teamConfig) bool { return c.LongLived != nil }); i >= 0 {
		config = s.landed[i].Config
	}
	local, _ := s.Heads.Defaults()
	return local.Name != branch && config.IsLongLived(branch)
}

// onLongLived also holds for a branch that follows a long-lived one, since that is where it will be merged.
func (s *Snapshot) onLongLived() bool {
	if _, host := s.Heads.Defaults(); host.Name == "" || s.OnDefault() {
		return false
	}
	upstream, _ := s.repo.Config("branch." + s.Branch + ".merge") // a config that cannot be read has failed the call
	return s.IsLongLived(s.Branch) || s.IsLongLived(branchOf(git.Head{Ref: upstream}))
}
