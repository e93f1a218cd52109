//go:build !unix

package codec

import "os"

// mapFile copies the file: on Windows, nobody could replace one that is mapped.
func mapFile(path string) []byte {
	data, _ := os.ReadFile(path)
	return data
}
