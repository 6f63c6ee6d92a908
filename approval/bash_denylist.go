package approval

import (
	"path"
	"slices"
	"strings"

	"rein/tools"
)

const builtIn = "built-in deny-list: "

// denyList looks for the few commands that are never right for an assistant to run.
func (j *judge) denyList(program, name string, args []word) {
	operands := func() []word { return parseOptions(args, "", false).operands }
	hasWord := func(list string) bool {
		return slices.ContainsFunc(args, func(w word) bool { return listed(w.text, list) })
	}
	switch {
	case listed(name, "shutdown reboot halt poweroff"),
		listed(name, "init telinit") && hasWord("0 6"),
		listed(name, "systemctl loginctl launchctl") && hasWord("reboot poweroff halt kexec soft-reboot reboot.target poweroff.target halt.target"):
		ownScript := strings.Contains(program, "/") && slices.ContainsFunc(j.resolve(program), func(p tools.Path) bool {
			_, inside := j.workspace.Rel(p.Real)
			return inside && exists(p)
		})
		if !ownScript {
			j.note(forbidden, builtIn+"shutting down or rebooting")
		}
	case name == "kill" && len(args) > 1 && args[len(args)-1].text == "-1":
		j.note(forbidden, builtIn+"killing every process")
	case strings.HasPrefix(name, "mkfs") || strings.HasPrefix(name, "newfs") || listed(name, "mke2fs mkswap mkdosfs mkntfs wipefs blkdiscard"),
		listed(name, "sgdisk parted cryptsetup") && hasWord("-Z -z -o --zap-all --zap --clear mklabel mktable luksFormat erase"):
		if slices.ContainsFunc(args, func(w word) bool { return slices.ContainsFunc(j.paths(w), isDisk) }) {
			j.note(forbidden, builtIn+"wiping a disk")
		} else if slices.ContainsFunc(args, word.hasUnknown) {
			j.conceals("it could wipe a disk")
		}
	case name == "diskutil" && hasWord("eraseDisk eraseVolume zeroDisk secureErase"):
		j.note(forbidden, builtIn+"wiping a disk")
	case name == "dd" && slices.ContainsFunc(args, func(w word) bool {
		return w.text == "of="+unknown || strings.HasPrefix(w.text, "of=/dev/") && w.hasUnknown()
	}):
		j.conceals("it could wipe a disk")
	case listed(name, "rm chmod chown chgrp"):
		if hasAnyOption(args, "-R", "--recursive") || name == "rm" && hasOption(args, "-r") {
			j.wipes(operands(), true)
		} else if slices.ContainsFunc(args, func(w word) bool { return strings.HasPrefix(w.text, unknown) }) { // that could be the option
			j.wipes(slices.DeleteFunc(operands(), word.hasUnknown), false)
		}
	case name == "mv" && len(operands()) > 1 && !hasAnyOption(args, "-t", "--target-directory"):
		j.wipes(slices.DeleteFunc(operands()[:len(operands())-1], word.hasUnknown), true)
	case name == "rsync" && hasOption(args, "--delete") && len(operands()) > 1:
		j.wipes(operands()[len(operands())-1:], true)
	case name == "find" && hasWord("-delete rm /bin/rm /usr/bin/rm shred") && !hasWord("-name -iname -path -regex -empty -mtime -mmin -newer -size"):
		roots, _ := findRoots(args)
		j.wipes(roots, true)
	}
}

// wipes judges the targets of a recursive removal. One that is vital only for some value of its unknown parts asks.
func (j *judge) wipes(targets []word, sure bool) {
	for _, target := range targets {
		name := strings.ReplaceAll(target.text, unknown, "")
		if target.pattern != "" || target.hasUnknown() {
			for strings.Trim(path.Base(name), "*?.[!^]") == "" && strings.ContainsAny(path.Base(name), "*?") { // all that is in it
				name = path.Dir(strings.TrimRight(name, "/"))
			}
		}
		paths := j.resolve(name)
		if name == "" {
			paths = nil
		}
		// Without a slash after it, a link is removed and not followed.
		vital := func(p tools.Path) bool {
			return j.vital(p.Given) || j.vital(p.Real) && (name != target.text || !isLink(p.Given) || strings.HasSuffix(name, "/"))
		}
		vitalByName := func(p tools.Path) bool { return j.vital(p.Given) }
		hit := slices.ContainsFunc(paths, vital) || target.pattern != "" && slices.ContainsFunc(j.paths(target), vitalByName)
		switch {
		case hit && sure && !target.hasUnknown():
			j.note(forbidden, builtIn+"wiping "+brief(target.text))
		case hit, j.blind(target) && strings.Trim(name, "./") == "" && (strings.HasPrefix(target.text, unknown) || !target.hasUnknown()):
			j.conceals("it could wipe the root or the home folder")
		}
	}
}

// vital reports whether a path is the root, a system folder in it, the home folder or one that holds that.
func (j *judge) vital(name string) bool {
	name = fold(name)
	if len(name) > 1 && name[1] == ':' {
		if rest := name[2:]; rest == "/" || rest == "/windows" {
			return true
		}
	}
	home := j.workspace.Resolve(j.workspace.Home)
	_, holdsGiven := under(name, fold(home.Given))
	_, holdsReal := under(name, fold(home.Real))
	return holdsGiven || holdsReal || listed(name, "/ /bin /boot /dev /etc /home /lib /lib64 /opt /root /sbin /usr /usr/bin /usr/lib /var /users /system /library /applications")
}

// isDisk reports whether writing to a path would wipe a disk or stop the machine.
func isDisk(p tools.Path) bool {
	return slices.ContainsFunc(names(p), func(name string) bool {
		device, ok := strings.CutPrefix(strings.TrimPrefix(fold(name), "a:"), "/dev/")
		return name == "/proc/sysrq-trigger" || ok && slices.ContainsFunc(strings.Fields("sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ block/ root mem"),
			func(prefix string) bool { return strings.HasPrefix(device, prefix) })
	})
}
