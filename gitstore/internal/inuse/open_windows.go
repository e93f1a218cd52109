package inuse

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// OpenFile is [os.OpenFile], except that a file being read may be deleted meanwhile.
// Otherwise the packs that a server keeps open would make `git gc` fail.
func OpenFile(path string, flag int, perm fs.FileMode) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil || flag != os.O_RDONLY {
		return os.OpenFile(path, flag, perm)
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	const foldersToo = windows.FILE_FLAG_BACKUP_SEMANTICS
	var handle windows.Handle
	err = Retry(func() (err error) {
		handle, err = windows.CreateFile(name, windows.GENERIC_READ, shareAll, nil, windows.OPEN_EXISTING, foldersToo, 0)
		return err
	})
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}
