package statedir

import (
	"os"
	"syscall"
)

func identityOf(path string) identity {
	folder, err := os.Open(path)
	if err != nil {
		return identity{}
	}
	defer folder.Close()
	var info syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(folder.Fd()), &info) != nil {
		return identity{}
	}
	return identity{Inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow), Born: info.CreationTime.Nanoseconds()}
}
