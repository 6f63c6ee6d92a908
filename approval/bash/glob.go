package bash

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"rein/approval/argv"
	"rein/tools"
)

// glob finds what a word matches now.
func (d *disk) glob(w argv.Word) argv.Word {
	if w.Pattern == "" || w.HasUnknown() || len(w.Text) > argv.MaxPath {
		w.Split = w.Split || w.Pattern != ""
		return w
	}
	found := []string{""}
	for i, part := range strings.Split(w.Pattern, "/") {
		if i > 0 {
			for k := range found {
				found[k] += "/"
			}
		}
		var err error
		found, err = d.globPart(found, part)
		if err != nil || len(found) > maxMatches || d.limit.entries > maxEntries {
			return argv.Word{Text: w.Text + argv.Unknown, Split: true}
		}
	}
	w.Matches = slices.DeleteFunc(found, func(name string) bool {
		return !slices.ContainsFunc(d.resolve(name), func(p tools.Path) bool {
			return isFolder(p.Real) || !strings.HasSuffix(name, "/") && (exists(p) || isLink(p.Given))
		})
	})
	// In sort *, a file named -o would be taken for an option.
	w.Computed = w.Computed || slices.ContainsFunc(w.Matches, func(name string) bool { return name[0] == '-' })
	return w
}

// globPart extends each prefix by the names that one part of a pattern, between slashes, stands for.
func (d *disk) globPart(prefixes []string, part string) (found []string, err error) {
	if !pattern.HasMeta(part, 0) || !d.limit.spend(4) {
		var b builder
		b.escaped(part, unquoted, b.quoted)
		for _, prefix := range prefixes {
			found = append(found, prefix+b.text.String())
		}
		return found, nil
	}
	matcher, err := d.compileGlob(part)
	if err != nil {
		return nil, err
	}
	takesHidden := part[0] == '.' || strings.HasPrefix(part, `\.`) || d.wideGlobs
	for _, prefix := range prefixes {
		if part[0] == '.' && matcher.MatchString("..") && part != ".*" { // before 5.2, bash matches ".." too
			found = append(found, prefix+"..")
		}
		for _, dir := range d.resolve(cmp.Or(prefix, ".")) {
			for _, entry := range d.readFolder(dir.Real) {
				if name := entry.Name(); matcher.MatchString(name) && (name[0] != '.' || takesHidden) {
					found = append(found, prefix+name)
				}
			}
		}
	}
	return found, nil
}

func (d *disk) compileGlob(part string) (*regexp.Regexp, error) {
	mode := pattern.Filenames | pattern.EntireString | pattern.NoGlobStar | pattern.GlobLeadingDot
	if d.wideGlobs {
		mode |= pattern.NoGlobCase
	}
	expression, err := pattern.Regexp(part, mode)
	if err != nil {
		return nil, err
	}
	return regexp.Compile(expression)
}
