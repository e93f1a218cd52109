package gitindex

import "hash/fnv"

// Digest stands for what an index has staged, whatever stat data it has cached. It is the sum of
// [EntryDigest] over the entries, and 0 for an index that cannot be read.
func Digest(data []byte) (sum uint64) {
	s, err := newScanner(data)
	if err != nil {
		return 0
	}
	for s.next() {
		sum += EntryDigest(s.name, s.data[s.start+idAt:s.start+flagsAt])
	}
	if s.err != nil {
		return 0
	}
	return sum
}

// EntryDigest stands for a path with a blob's raw id. It is 0 without an id, as for a path that has no entry.
func EntryDigest(path, id []byte) uint64 {
	if len(id) == 0 {
		return 0
	}
	h := fnv.New64a()
	_, _ = h.Write(path) // a hash cannot fail
	_, _ = h.Write(id)
	return h.Sum64()
}
