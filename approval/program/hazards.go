package program

import (
	"slices"
	"strings"

	"rein/approval/argv"
)

// Hazard is a way in which a call endangers the whole machine.
type Hazard int

// The hazards.
const (
	NoHazard     Hazard = iota
	Halts               // it shuts down or reboots
	KillsAll            // it kills every process
	Formats             // it wipes what it is given, which may be a disk or just an image
	WipesDisk           // whatever it is given
	MayWipeADisk        // it writes to a device that is not known
)

var hazards = []struct {
	hazard   Hazard
	programs string
	when     func(args []argv.Word) bool // nil for always
}{
	{Halts, "shutdown reboot halt poweroff", nil},
	{Halts, "init telinit", given("0 6")},
	{Halts, "systemctl loginctl launchctl", given("reboot poweroff halt kexec soft-reboot reboot.target poweroff.target halt.target")},
	{KillsAll, "kill", signalsEveryone},
	{Formats, "mkfs newfs mke2fs mkswap mkdosfs mkntfs wipefs blkdiscard", nil},
	{Formats, "sgdisk parted cryptsetup", given("-Z -z -o --zap-all --zap --clear mklabel mktable luksFormat erase")},
	{WipesDisk, "diskutil", given("eraseDisk eraseVolume zeroDisk secureErase")},
	{MayWipeADisk, "dd", writesUnknownDevice},
}

// HazardOf looks a call up in the table of hazards.
func HazardOf(name string, args []argv.Word) Hazard {
	for _, family := range []string{"mkfs", "newfs"} { // mkfs.ext4, newfs_apfs and so on
		if strings.HasPrefix(name, family) {
			name = family
		}
	}
	for _, row := range hazards {
		if argv.In(name, row.programs) && (row.when == nil || row.when(args)) {
			return row.hazard
		}
	}
	return NoHazard
}

func given(list string) func([]argv.Word) bool {
	return func(args []argv.Word) bool { return argv.AnyIn(args, list) }
}

func signalsEveryone(args []argv.Word) bool { return len(args) > 1 && args[len(args)-1].Text == "-1" }

func writesUnknownDevice(args []argv.Word) bool {
	return slices.ContainsFunc(args, func(w argv.Word) bool {
		return w.Text == "of="+argv.Unknown || strings.HasPrefix(w.Text, "of=/dev/") && w.HasUnknown()
	})
}

// Wipes returns the arguments that a call removes or spoils with all that lies below them.
// sure is false if that hangs on a word that is not known, as in rm $FLAGS ~.
func Wipes(name string, args []argv.Word) (trees []argv.Word, sure bool) {
	known := func(words []argv.Word) []argv.Word { return slices.DeleteFunc(words, argv.Word.HasUnknown) }
	switch name {
	case "rm", "chmod", "chown", "chgrp":
		if argv.HasOption(args, "-R", "--recursive") || name == "rm" && argv.HasOption(args, "-r") {
			return argv.Operands(args), true
		}
		couldBeOption := func(w argv.Word) bool { return strings.HasPrefix(w.Text, argv.Unknown) }
		if slices.ContainsFunc(args, couldBeOption) {
			return known(argv.Operands(args)), false
		}
	case "mv":
		if all := argv.Operands(args); len(all) > 1 && !argv.HasOption(args, "-t", "--target-directory") {
			return known(all[:len(all)-1]), true
		}
	case "rsync":
		if all := argv.Operands(args); len(all) > 1 && argv.HasOption(args, "--delete") {
			return all[len(all)-1:], true
		}
	case "find":
		removes := argv.AnyIn(args, "-delete rm /bin/rm /usr/bin/rm shred")
		if removes && !argv.AnyIn(args, "-name -iname -path -regex -empty -mtime -mmin -newer -size") {
			return parseFind(args).roots, true
		}
	}
	return nil, false
}
