package statedir

import "syscall"

func identityOf(path string) identity {
	var stat syscall.Stat_t
	if syscall.Lstat(path, &stat) != nil {
		return identity{}
	}
	return identity{Inode: stat.Ino, Born: max(0, stat.Birthtimespec.Nano())}
}
