package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"baton/gitstore/atomicfile"
	"baton/schema"
)

func newMergeDriverCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "merge-driver BASE OURS THEIRS PATH",
		Short: "Merge two copies of a task file (git runs this)",
		Long: `Merge two copies of a task file by field, and leave the result in OURS. BASE is
their common ancestor, empty if both sides added the file. PATH is the file's
name in the repository, which gives the task's id.

The first write in a clone tells git to run this. If it fails, OURS is left as
it was, and git merges the file by line.`,
		Example: "baton merge-driver base.yaml ours.yaml theirs.yaml .tasks/r7c2m9qd.yaml",
		Args:    argsAsInUse,
		RunE: func(_ *cobra.Command, args []string) error {
			if err := a.mergeFiles(args[0], args[1], args[2], args[3]); err != nil {
				return fmt.Errorf("cannot merge %s: %w", args[3], err)
			}
			return nil
		},
	}
}

func (a *app) mergeFiles(basePath, oursPath, theirsPath, name string) error {
	base, baseErr := readSide(basePath)
	ours, oursErr := readSide(oursPath)
	theirs, theirsErr := readSide(theirsPath)
	if err := errors.Join(baseErr, oursErr, theirsErr); err != nil {
		return err
	}
	id := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	if old := schema.MistakenFor(id, base, ours, theirs); old != nil {
		a.warn(fmt.Sprintf("git took %s for a new version of the task %s, which is another. Their changes are not mixed; afterwards, `baton recover` brings back those to %[2]s", name, old.ID))
	}
	merge := func(base, ours, theirs []byte) ([]byte, error) { return schema.Merge(id, base, ours, theirs) }
	if name == ".tasks/config.yaml" {
		merge = schema.MergeConfig
	}
	merged, err := merge(base, ours, theirs)
	if b, unopened := a.board(); err == nil && unopened == nil { // a git host may merge without a checkout
		merged, err = b.WithoutRedacted(name, merged, base, theirs)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(oursPath, merged, 0o666)
}

// readSide reads enough of a file for the schema to tell if it is too large.
func readSide(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	return io.ReadAll(io.LimitReader(f, schema.MaxFile+1))
}
