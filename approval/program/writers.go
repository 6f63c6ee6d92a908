package program

import (
	"path"
	"slices"
	"strings"

	"rein/approval/argv"
)

// showsNoFile are programs that never print the content of a file, whatever their arguments.
const showsNoFile = "rm rimraf rmdir unlink shred truncate chmod chown chgrp touch mkdir tee test [ kill"

const mayWipeADisk = "it could wipe a disk"

// addWrites covers the programs that write the files which they are given.
func (e *Effects) addWrites(name string, args []argv.Word) {
	operands := argv.Operands(args)
	switch {
	case argv.In(name, "rm rimraf unlink"):
		e.Removes, e.Deletes = operands, operands
	case argv.In(name, "shred truncate"):
		e.Writes, e.Deletes = operands, operands
	case argv.In(name, "rmdir chmod chown chgrp touch mkdir tee"):
		e.Writes = operands
	case argv.In(name, "cp install rsync mv ln"):
		e.addTransfer(name, args)
	case argv.In(name, "sed perl") && (argv.HasOption(args, "-i", "--in-place") || argv.AnyIn(args, "-I")):
		e.MayWrite = slices.DeleteFunc(operands, func(w argv.Word) bool { return w.Text == "" })
	case argv.In(name, "sort curl"):
		e.Writes = argv.Parse(args, "o: output:").Values("o output")
	case name == "wget":
		e.Writes = argv.Parse(args, "O: output-document:").Values("O output-document")
	case name == "dd":
		e.addOutputFile(args)
	case formats(name, args):
		e.Writes = args
		if slices.ContainsFunc(args, argv.Word.HasUnknown) {
			e.Unseen = mayWipeADisk
		}
	}
	switch {
	case !argv.In(name, "rm chmod chown chgrp"):
	case argv.HasOption(args, "-R", "--recursive"), name == "rm" && argv.HasOption(args, "-r"):
		e.Wipes = operands
	case slices.ContainsFunc(args, argv.Word.CouldBeOption):
		e.MayWipe = withoutUnknown(operands)
	}
}

// addTransfer covers cp and its like, whose destination may be a folder that the sources are put in.
func (e *Effects) addTransfer(name string, args []argv.Word) {
	parsed := argv.Parse(args, "t: target-directory:")
	if name == "rsync" { // whose -t takes no value
		parsed = argv.Parsed{Operands: argv.Operands(args)}
	}
	sources, destinations := parsed.Operands, parsed.Values("t target-directory")
	if last := len(sources) - 1; destinations == nil && last > 0 {
		sources, destinations = sources[:last], sources[last:]
	}
	e.Writes = destinations
	for _, folder := range destinations {
		for _, source := range argv.Values(sources) {
			e.MayWrite = append(e.MayWrite, argv.Word{Text: folder.Values()[0] + "/" + path.Base(source)})
		}
	}
	switch {
	case name == "mv":
		e.Removes, e.Wipes = sources, withoutUnknown(sources)
	case name == "ln": // a link is a way to write its source later
		e.Writes = slices.Concat(sources, destinations)
	case argv.HasOption(args, "--delete-before", "--delete-during", "--delete-delay", "--delete-after", "--delete-excluded"):
		// HasOption also takes the start of an option, and so --delete itself.
		e.Deletes, e.Wipes = destinations, destinations
	}
}

// addOutputFile covers dd's of=FILE.
func (e *Effects) addOutputFile(args []argv.Word) {
	for _, arg := range args {
		if name, ok := strings.CutPrefix(arg.Text, "of="); ok {
			e.Writes = append(e.Writes, argv.Word{Text: name})
			if name == argv.Unknown || strings.HasPrefix(name, "/dev/") && arg.HasUnknown() {
				e.Unseen = mayWipeADisk
			}
		}
	}
}

// formats reports whether a call wipes what it is given, which may be a disk or just an image.
func formats(name string, args []argv.Word) bool {
	return strings.HasPrefix(name, "mkfs") || strings.HasPrefix(name, "newfs") || argv.In(name, "mke2fs mkswap mkdosfs mkntfs wipefs blkdiscard") ||
		argv.In(name, "sgdisk parted cryptsetup") && argv.AnyIn(args, "-Z -z -o --zap-all --zap --clear mklabel mktable luksFormat erase")
}

func withoutUnknown(words []argv.Word) []argv.Word {
	return slices.DeleteFunc(slices.Clone(words), argv.Word.HasUnknown)
}
