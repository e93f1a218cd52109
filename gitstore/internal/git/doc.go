// Package git reads a git repository and commits files to it without disturbing
// the people and programs that use it at the same time. It knows nothing of tasks.
//
// A [Repo] is one worktree. Its reads take no lock and always see the present.
// Writers queue for the clone's [Lock] and hand [Lock.Commit] a [Plan], which
// lands wholly or not at all, also when the process is killed. Its trees come
// from HEAD's tree, never from the index.
//
// # The order of a write
//
//  1. Take the clone's lock, and settle any journal.
//  2. Wait until nothing has been staged for 150 ms, 500 ms at most. That is for a git that step 5 cannot see.
//  3. Write objects, files, the index and the ref's contents under scratch names, sync them, and name the
//     objects. A full disk shows before anything has moved.
//  4. Put the journal in place, and sync the folders, for whoever comes after a kill or a power cut.
//  5. Wait for running git commands and pause new ones. Take index.lock, HEAD.lock and the branch's lock:
//     late, because git fails at once where it finds a lock.
//  6. Check HEAD and the files again. If either changed, the call is applied anew, with git still paused so
//     that it cannot win for ever. Up to here a call can be cancelled.
//  7. Swap the files into the work tree, and look at the old ones once more: one that an editor has saved
//     meanwhile is put back. Files are removed last, so one on its way to the trash is never in neither place.
//  8. Replace the index. Were the ref first, the user's next commit would undo the write.
//  9. Append to the reflogs, and replace the ref. The write counts from here; an error in 7 to 9 puts the
//     old files and index back.
//  10. Release git's locks, sync the folders, and drop the journal. Only then is the write acknowledged.
//
// A write waits for the disk four times, and each time syncs all that is due side by side. On Linux a large write
// syncs the file system once. Loose trees under 64 KB and objects that fit a disk block are not compressed, and a write
// of 48 objects or more makes one pack. The index is changed by splicing its bytes. It keeps its old
// modification time, so that git still notices an edit made in the same clock tick as a `git add`.
// A commit whose parent is dated in the future takes that date as its committer's.
//
// [Lock.CommitToBranch] writes to a branch that no worktree has. It has no files and no index to move, so it
// leaves out steps 2, 7 and 8, and in step 5 takes only the branch's lock.
//
// # After a kill
//
// The next call in any worktree settles the journal. It drops the write if no file was moved, or the user has
// since reset them, committed other versions or begun a merge. Otherwise it finishes the write on the current
// HEAD, keeping later edits. Each of git's locks that Baton takes is a hard link to a file with the clone's
// random mark. It removes a lock only if that bears the mark, and never judges by age or process id.
//
// # Races with git
//
// Between its own locks, git counts on nobody moving HEAD. On Linux, Baton looks in /proc for git commands in the
// worktree, and for steps 5 to 9 takes a lease on the clone's config, which every git command opens first.
// Elsewhere two commands can undo a write. Each leaves a trace that nothing done on purpose does, and only that is repaired:
//
//   - `git commit` reads the index before it locks it, and fails; the retry takes the write out of HEAD. The
//     trace is the first try's unreachable commit, and the next write commits the file again.
//   - `git reset --hard` moves the branch back to where it began. The trace is "reset: moving to HEAD" with
//     two different ids in the reflog, and the next call puts the write back.
//
// # What is left to others
//
// An ordinary write starts no process. The git program stores a pack, fetches a partial clone's missing objects,
// and handles a split or sparse index, reftable, signed commits, and all of SHA-256 or an unknown extension, in
// the same order of steps. It is also asked for its configuration when that has changed, and about files that an
// ignore rule or a filter may match.
//
// go-git decodes objects and deltas, parses the config and sparse patterns, and checks names
// of refs. It is not used for the rest, because it loads each pack's index whole, drops git's caches from the
// index, moves refs without git's locks or reflog, and has one size of id. Its writers are also slower: called in
// one process on the same objects, 3.0 ms against 0.15 ms for a typical commit's five loose objects, and 310 ms
// against 120 ms for a pack of 10,000 task files.
//
// # Testing
//
//	go test ./gitstore/internal/git              # every kind of repository; a kill and a power cut at every failpoint
//	go test -tags long ./gitstore/internal/git   # 200 random kills; 500 writes beside looping git
//	go test -fuzz FuzzSplice ./gitstore/internal/gitindex
//
// A binary built with -tags failpoints kills itself at the step named in BATON_FAILPOINT: staged, objects, journal,
// locked, file, files, index, ref or unlocked. Up to index, NAME=error fails the step as a full disk would. The
// tests cut no real power: they rebuild the repository from only what had been synced.
package git
