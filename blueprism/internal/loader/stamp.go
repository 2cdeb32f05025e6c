package loader

import (
	"hash/maphash"
	"io/fs"
	"time"
)

var seed = maphash.MakeSeed()

func checksum(data []byte) uint64 { return maphash.Bytes(seed, data) }

// isCurrent reports whether a file's size and times prove that it still holds what was read.
func (f *file) isCurrent(now fs.FileInfo) bool {
	if f.info == nil || now == nil {
		return false
	}
	changed := changeTime(now)
	if now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime()) || !changed.Equal(changeTime(f.info)) {
		return false
	}
	// A second write within one tick of the file system's clock leaves the times as they were.
	tick := 20 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return f.checked.Sub(changed) > tick
}
