package git

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"hash/adler32"
	"math"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

// packThreshold is the number of objects from which one pack is cheaper than a sync for each.
const packThreshold = 48

// syncArgs make the git program sync what it writes, which by default it does only for packs.
var syncArgs = []string{"-c", "core.fsync=objects,reference,pack-metadata"}

var deflaters = sync.Pool{New: func() any {
	z, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return z
}}

// deflate appends to out, which as a buffer can't fail.
func deflate(out *bytes.Buffer, parts ...[]byte) {
	z := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(z)
	z.Reset(out)
	for _, part := range parts {
		_, _ = z.Write(part)
	}
	_ = z.Close()
}

// writeLoose appends o to out as a loose object. Small objects and trees are stored without compression,
// because they would save little space and setting up a compressor costs more than writing them. Git
// compresses them when it packs.
func (o object) writeLoose(out *bytes.Buffer) {
	const diskBlock, frame = 4096, 11
	header := o.header()
	size := len(header) + len(o.data)
	if size > math.MaxUint16 || size+frame > diskBlock && o.kind != plumbing.TreeObject {
		deflate(out, header, o.data)
		return
	}
	// A zlib header, one final stored block and the checksum; see RFC 1950 and 1951.
	b := append(out.AvailableBuffer(), 0x78, 0x01, 0x01)
	b = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(b, uint16(size)), ^uint16(size))
	b = append(append(b, header...), o.data...)
	out.Write(binary.BigEndian.AppendUint32(b, adler32.Checksum(b[len(b)-size:])))
}

// pendingMove is a scratch file that gets its real name once it is synced.
type pendingMove struct{ from, to string }

// stageObjects writes what was built. One that the repository has already is written
// again, which both syncs it and keeps a running gc from taking it for old.
func (w *write) stageObjects(ctx context.Context) error {
	r, ids := w.repo, w.built.order
	w.built.order = nil
	switch {
	case len(ids) == 0:
		return nil
	case r.format.gitObjects || len(ids) >= packThreshold:
		args := []string{"unpack-objects", "-q"}
		if len(ids) >= packThreshold {
			args, w.packed = []string{"index-pack", "--stdin"}, true
		}
		w.stored = append(w.stored, ids...)
		w.storedByGit(ids...)
		_, err := r.Run(ctx, Command{Args: slices.Concat(syncArgs, args), Stdin: w.encodePack(ids)})
		return err
	}
	var buf bytes.Buffer
	for _, id := range ids {
		o := w.built.objects[id]
		buf.Reset()
		o.writeLoose(&buf)
		staged, err := w.scratch.createForGit(buf.Bytes(), 0o444)
		if err != nil {
			return err
		}
		w.moves = append(w.moves, pendingMove{staged, loosePath(r.objectDir(), id)})
	}
	w.stored = append(w.stored, ids...)
	return nil
}

// storedByGit notes the folders that the git program, which syncs only files, may have put objects in.
func (w *write) storedByGit(ids ...OID) {
	dir := w.repo.objectDir()
	w.scratch.changed(dir, filepath.Join(dir, "pack"))
	for _, id := range ids {
		w.scratch.changed(filepath.Dir(loosePath(dir, id)))
	}
}

// publish waits for every sync, and then gives the objects and the owner file their names.
func (w *write) publish() error {
	if err := w.scratch.wait(); err != nil {
		return err
	}
	for _, m := range w.moves {
		// Windows replaces no read-only file, but the one that is there has the same contents.
		if err := w.scratch.move(m.from, m.to); err != nil && !exists(m.to) {
			return err
		}
	}
	w.moves = nil
	return nil
}

// encodePack returns a pack without deltas. go-git's encoder cannot write SHA-256, and is slower.
func (w *write) encodePack(ids []OID) []byte {
	buf := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(ids))))
	for _, id := range ids {
		o := w.built.objects[id]
		first := byte(o.kind)<<4 | byte(len(o.data)&0x0f)
		if rest := uint64(len(o.data) >> 4); rest > 0 {
			buf.Write(binary.AppendUvarint([]byte{first | 0x80}, rest))
		} else {
			buf.WriteByte(first)
		}
		deflate(buf, o.data)
	}
	h := w.repo.newHash()
	h.Write(buf.Bytes())
	return h.Sum(buf.Bytes())
}
