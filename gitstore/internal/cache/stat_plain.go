//go:build unix && !(linux && (amd64 || arm64))

package cache

func localStatAt(fd int, name string) (stat, error) { return statAt(fd, name) }
