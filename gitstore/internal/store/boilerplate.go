package store

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

func defaultConfig() []byte {
	data, _ := schema.RenderConfig(nil, schema.Config{Format: schema.Format}) // fixed text
	return data
}

// addBoilerplate stages those of the fixed files that are neither committed nor on disk.
// committed is the tasks folder of HEAD.
func (tx *Tx) addBoilerplate(committed git.OID) error {
	wanted := map[string][]byte{".gitattributes": []byte(layout.Attributes)}
	if tx.ConfigFile == nil {
		wanted[layout.ConfigFile] = defaultConfig()
	} else if err := tx.raiseFormat(); err != nil {
		return err
	} else if _, isLaid := tx.laid[layout.ConfigFile]; isLaid { // the same bytes as the proposal's, so that the two merge
		if wanted[layout.ConfigFile], err = tx.Bytes(tx.ConfigFile); err != nil {
			return err
		}
	}
	// Git takes a folder that empties for renamed, and in a merge would move the
	// other branch's new tasks after it: into the trash, or out of it.
	folders := map[string]bool{".": true}
	for p := range tx.staged {
		for dir := path.Dir(p); !folders[dir]; dir = path.Dir(dir) {
			folders[dir], wanted[dir+"/.keep"] = true, []byte{}
		}
	}
	for p, data := range wanted {
		blob, err := tx.archive.Blob(committed, p)
		if err != nil {
			return err
		}
		if _, staged := tx.staged[p]; staged || blob != "" {
			continue
		}
		if _, err := os.Lstat(filepath.Join(tx.repo.Root, layout.Path(p))); tx.noWorktree || errors.Is(err, fs.ErrNotExist) {
			tx.staged[p] = data
		}
	}
	return nil
}

// raiseFormat has the config name the format that this write is in, so that an older Baton refuses the board instead of misreading it.
func (tx *Tx) raiseFormat() error {
	if _, staged := tx.staged[tx.ConfigFile.File]; staged || len(tx.staged) == 0 || tx.ConfigFile.Problems() != nil || tx.Config.Format == schema.Format {
		return nil
	}
	return tx.PutConfig(tx.Config)
}
