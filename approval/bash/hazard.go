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

const (
	systemFolders = "/ /bin /boot /dev /etc /home /lib /lib64 /opt /root /sbin /usr /usr/bin /usr/lib /var " +
		"/users /system /library /applications"
	diskPrefixes = "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ block/ root mem" // in /dev
)

// hazards reports a call that is, or could be, a Destruction. text is how it names its program.
func (r *reader) hazards(text string, call *Call) {
	switch program.HazardOf(call.Name, call.Args) {
	case program.Halts:
		if !r.isOwnScript(text) {
			r.report(Destruction{"shutting down or rebooting"})
		}
	case program.KillsAll:
		r.report(Destruction{"killing every process"})
	case program.Formats:
		if slices.ContainsFunc(call.Args, func(w argv.Word) bool { return slices.ContainsFunc(r.paths(w), isDisk) }) {
			r.report(Destruction{"wiping a disk"})
		} else if slices.ContainsFunc(call.Args, argv.Word.HasUnknown) {
			r.conceals("it could wipe a disk")
		}
	case program.WipesDisk:
		r.report(Destruction{"wiping a disk"})
	case program.MayWipeADisk:
		r.conceals("it could wipe a disk")
	}
	trees, sure := program.Wipes(call.Name, call.Args)
	for _, tree := range trees {
		r.wipes(tree, sure)
	}
}

// isOwnScript reports whether a program is named by a path to a file in the workspace.
func (r *reader) isOwnScript(text string) bool {
	return strings.Contains(text, "/") && slices.ContainsFunc(r.resolve(text), func(p tools.Path) bool {
		_, inside := r.options.Workspace.Rel(p.Real)
		return inside && exists(p)
	})
}

// wipes looks at the target of a recursive removal. One that is vital only for some value of its unknown parts is Unseen.
func (r *reader) wipes(target argv.Word, sure bool) {
	name := emptiedFolder(target)
	vital := func(p tools.Path) bool {
		// Without a slash after it, a link is removed and not followed.
		followed := name != target.Text || !isLink(p.Given) || strings.HasSuffix(name, "/")
		return r.vital(p.Given) || followed && r.vital(p.Real)
	}
	hit := name != "" && slices.ContainsFunc(r.resolve(name), vital) ||
		target.Pattern != "" && slices.ContainsFunc(r.paths(target), func(p tools.Path) bool { return r.vital(p.Given) })
	// As in "$DIR"/*, or in * after a cd to a folder that is not known.
	anywhere := r.blind(target) && strings.Trim(name, "./") == "" && (strings.HasPrefix(target.Text, argv.Unknown) || !target.HasUnknown())
	switch {
	case hit && sure && !target.HasUnknown():
		r.report(Destruction{"wiping " + argv.Brief(target.Text)})
	case hit, anywhere:
		r.conceals("it could wipe the root or the home folder")
	}
}

// emptiedFolder takes the unknown parts of a target for empty, and a glob for all in a folder for that folder.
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
func (r *reader) vital(name string) bool {
	name = spelling.Fold(name)
	if hasDrive := len(name) > 1 && name[1] == ':'; hasDrive && argv.In(name[2:], "/ /windows") {
		return true
	}
	workspace := r.options.Workspace
	return argv.In(name, systemFolders) || slices.ContainsFunc(spelling.Names(workspace.Resolve(workspace.Home)), func(home string) bool {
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
