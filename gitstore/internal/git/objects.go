package git

import (
	"bufio"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"

	"baton/gitstore/internal/inuse"
	"baton/gitstore/internal/recent"
)

// OID is an object's id as raw bytes (20 or 32). "" is none.
type OID string

// String returns the id in hex.
func (id OID) String() string { return hex.EncodeToString([]byte(id)) }

// ParseOID reads a full id in hex.
func ParseOID(text string) (OID, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != sha1.Size && len(raw) != sha256.Size {
		return "", fmt.Errorf("%.80q is not a git object id", text)
	}
	return OID(raw), nil
}

// An object's data is shared with the cache and never changed.
type object struct {
	kind plumbing.ObjectType
	data []byte
}

func (o object) header() []byte {
	return append(strconv.AppendInt([]byte(o.kind.String()+" "), int64(len(o.data)), 10), 0)
}

func (r *Repo) newHash() hash.Hash {
	if r.format.sha256 {
		return sha256.New()
	}
	return sha1.New()
}

func (r *Repo) idSize() int {
	if r.format.sha256 {
		return sha256.Size
	}
	return sha1.Size
}

func (r *Repo) hash(o object) OID {
	h := r.newHash()
	h.Write(o.header())
	h.Write(o.data)
	return OID(h.Sum(nil))
}

// HashBlob returns the id that data has as a blob.
func (r *Repo) HashBlob(data []byte) OID { return r.hash(object{plumbing.BlobObject, data}) }

// ReadBlob returns a blob's contents, or [ErrTooLarge], without inflating it, if they are over limit bytes.
func (r *Repo) ReadBlob(id OID, limit int64) ([]byte, error) {
	return r.read(id, plumbing.BlobObject, limit)
}

const noLimit = math.MaxInt32

func (r *Repo) read(id OID, kind plumbing.ObjectType, limit int64) ([]byte, error) {
	o, ok := r.recent.Get(string(id))
	if !ok {
		var err error
		if o, err = r.find(id, min(limit, noLimit)); err != nil {
			return nil, fmt.Errorf("reading %s %s: %w", kind, id, err)
		}
		r.remember(id, o)
	}
	if o.kind != kind {
		return nil, fmt.Errorf("%s is a %s, not a %s", id, o.kind, kind)
	}
	return o.data, nil
}

// remember caches trees and commits. Blobs are read once, and belong to the caller.
func (r *Repo) remember(id OID, o object) {
	if o.kind != plumbing.BlobObject {
		r.recent.Put(string(id), o)
	}
}

func (r *Repo) find(id OID, limit int64) (object, error) {
	if len(id) != r.idSize() {
		return object{}, ErrNoObject
	}
	if !r.format.gitObjects {
		o, err := readLoose(r.objectDir(), id, limit)
		if err != nil && !errors.Is(err, ErrTooLarge) {
			o, err = r.packs.read(r.objectDir(), id, limit)
		}
		if err == nil || errors.Is(err, ErrTooLarge) {
			return o, err
		}
	}
	// Git has the last word: it fetches what a partial clone lacks, and knows newer formats.
	return r.catFile.read(r, id, limit)
}

func (r *Repo) objectDir() string { return filepath.Join(r.CommonDir, "objects") }

func loosePath(objectDir string, id OID) string {
	name := id.String()
	return filepath.Join(objectDir, name[:2], name[2:])
}

func readLoose(objectDir string, id OID, limit int64) (object, error) {
	f, err := inuse.OpenFile(loosePath(objectDir, id), os.O_RDONLY, 0)
	if err != nil {
		return object{}, err
	}
	defer discard(f.Close)
	in, err := objfile.NewReader(bufio.NewReaderSize(f, 8<<10))
	if err != nil {
		return object{}, err
	}
	defer discard(in.Close)
	kind, size, err := in.Header()
	if err != nil {
		return object{}, err
	}
	if size < 0 || size > limit {
		return object{}, ErrTooLarge
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(in, data); err != nil {
		return object{}, err
	}
	if sum := in.Hash(); OID(sum[:]) != id {
		return object{}, errors.New("the object is damaged")
	}
	return object{kind, data}, nil
}

type objectCache = recent.Cache[string, object]

func newObjectCache() *objectCache {
	return &objectCache{Room: 1 << 20, Weight: func(o object) int { return cap(o.data) + 128 }}
}
