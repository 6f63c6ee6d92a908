//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rein/internal/testkit"
)

func TestThePackageInstallsItsProfileOnlyWhereAppArmorUnderstandsIt(t *testing.T) {
	profile, err := os.ReadFile("../../packaging/apparmor-profile")
	testkit.Must(t, err)
	for parser, want := range map[string]string{"exit 0": string(profile), "exit 1": absent, "exit 127": absent} {
		f := bareFixture(t)
		f.write("usr/share/rein/apparmor-profile", string(profile))
		f.write("etc/apparmor.d/other", "")
		testkit.Must(t, os.WriteFile(filepath.Join(f.home, "apparmor_parser"), []byte("#!/bin/sh\n"+parser), 0o755))
		run := func(script, action string) {
			cmd := exec.Command("sh", "../../packaging/"+script, action)
			cmd.Env = []string{"DPKG_ROOT=" + f.dir, "PATH=" + f.home + ":/usr/bin:/bin"}
			f.finish(0, cmd)
		}
		run("postinst", "configure")
		run("postrm", "upgrade")
		f.expect("etc/apparmor.d/rein", want)
		run("postrm", "remove")
		f.expect("etc/apparmor.d/rein", absent)
	}
}
