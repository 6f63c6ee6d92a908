package bash

import (
	"path"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/program"
	"rein/approval/spelling"
	"rein/tools"
)

const diskPrefixes = "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ block/ root mem" // in /dev

// hazards reports a call that is, or could be, a Destruction. text is how it names its program.
func (i inspector) hazards(text string) {
	call := i.call
	switch program.HazardOf(call.Name, call.Args) {
	case program.Halts:
		if !i.isOwnScript(text) {
			i.found.report(Destruction{"shutting down or rebooting"})
		}
	case program.KillsAll:
		i.found.report(Destruction{"killing every process"})
	case program.Formats:
		if slices.ContainsFunc(call.Args, func(w argv.Word) bool { return slices.ContainsFunc(i.paths(w), isDisk) }) {
			i.found.report(Destruction{"wiping a disk"})
		} else if slices.ContainsFunc(call.Args, argv.Word.HasUnknown) {
			i.found.unseen("it could wipe a disk")
		}
	case program.WipesDisk:
		i.found.report(Destruction{"wiping a disk"})
	case program.MayWipeADisk:
		i.found.unseen("it could wipe a disk")
	}
	trees, sure := program.Wipes(call.Name, call.Args)
	for _, tree := range trees {
		i.wipes(tree, sure)
	}
}

// isOwnScript reports whether a program is named by a path to a file in the workspace.
func (i inspector) isOwnScript(text string) bool {
	return strings.Contains(text, "/") && slices.ContainsFunc(i.resolve(text), func(p tools.Path) bool { return i.inWorkspace(p) && exists(p) })
}

// wipes looks at the target of a recursive removal. One that is vital only for some value of its unknown parts is Unseen.
func (i inspector) wipes(target argv.Word, sure bool) {
	name := emptiedFolder(target)
	vital := func(p tools.Path) bool {
		// Without a slash after it, a link is removed and not followed.
		followed := name != target.Text || !isLink(p.Given) || strings.HasSuffix(name, "/")
		return i.vital(p.Given) || followed && i.vital(p.Real)
	}
	hit := name != "" && slices.ContainsFunc(i.resolve(name), vital) ||
		target.Pattern != "" && slices.ContainsFunc(i.paths(target), func(p tools.Path) bool { return i.vital(p.Given) })
	// As in "$DIR"/*, or in * after a cd to a folder that is not known.
	anywhere := i.vague(target) && strings.Trim(name, "./") == "" && (strings.HasPrefix(target.Text, argv.Unknown) || !target.HasUnknown())
	switch {
	case hit && sure && !target.HasUnknown():
		i.found.report(Destruction{"wiping " + argv.Brief(target.Text)})
	case hit, anywhere:
		i.found.unseen("it could wipe the root or the home folder")
	}
}

// emptiedFolder returns the folder that a target empties if its unknown parts are empty: / for "$DIR"/*, and ~ for ~/.*.
func emptiedFolder(target argv.Word) string {
	name := strings.ReplaceAll(target.Text, argv.Unknown, "")
	if target.Pattern != "" || target.HasUnknown() {
		for strings.Trim(path.Base(name), "*?.[!^]") == "" && strings.ContainsAny(path.Base(name), "*?") {
			name = path.Dir(strings.TrimRight(name, "/"))
		}
	}
	return name
}

// vital reports whether a path is the root, a system folder in it, the home folder or one that holds that.
func (i inspector) vital(name string) bool {
	name = spelling.Fold(name)
	workspace := i.Workspace
	return spelling.IsSystemFolder(name) || slices.ContainsFunc(spelling.Names(workspace.Resolve(workspace.Home)), func(home string) bool {
		_, holds := spelling.Under(name, spelling.Fold(home))
		return holds
	})
}

// isDisk reports whether writing to a path would wipe a disk or stop the machine.
func isDisk(p tools.Path) bool {
	return slices.ContainsFunc(spelling.Names(p), func(name string) bool {
		device, ok := strings.CutPrefix(strings.TrimPrefix(spelling.Fold(name), spelling.BashDrive), "/dev/")
		startsDevice := func(prefix string) bool { return strings.HasPrefix(device, prefix) }
		return name == "/proc/sysrq-trigger" || ok && slices.ContainsFunc(strings.Fields(diskPrefixes), startsDevice)
	})
}
