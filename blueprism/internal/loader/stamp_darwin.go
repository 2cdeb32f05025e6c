package loader

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime is when the file last changed. Unlike the modification time, a copy cannot set it back.
func changeTime(info fs.FileInfo) time.Time {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return time.Unix(stat.Ctimespec.Unix())
	}
	return info.ModTime()
}
