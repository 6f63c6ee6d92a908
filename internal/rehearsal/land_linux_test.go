package rehearsal_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/secret"
	"rein/internal/testkit"
	"rein/internal/textfile"
)

func TestOnlyWhatIsKeptLands(t *testing.T) {
	s := newSite(t, project)
	landed := s.rehearse("rm -r src; mkdir -p n/a n/b; echo 1 >n/a/f; echo 2 >n/b/f; echo new >dist/app.js").land("src/a", "n/b/f")
	s.prints("find src n | sort; cat dist/app.js", "n n/a n/a/f src src/a old")
	testkit.Contains(t, landed.String(), "rejected the command's changes to n/b/f, src/a", "build output in dist was not kept")

	s.rehearse("rm src/a; mkdir src/a; echo 1 >src/a/f; rm -r n; echo 2 >n; mkdir g; touch g/{1..201} z").land("src/a", "g") // n/a/f is renamed to src/a/f
	s.prints("find src n -type f; ls", "src/a n/a/f data dist empty n node_modules run.log src z")
}

func TestBuildOutputGoesOnlyWithAFolderThatGoes(t *testing.T) {
	s := newSite(t, "echo dist >.gitignore; mkdir -p {a,b}/dist; echo a >a/f; echo b >b/f; touch {a,b}/dist/out")
	s.rehearse("rm -r a b").land("b/f")
	s.prints("find * | sort", "b b/dist b/dist/out b/f")
}

func TestARevisedFileKeepsItsEncodingAndItsSecrets(t *testing.T) {
	const token, other = "ghp_aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5", "ghp_zY8xW6vU4tS2rQ0pO8nM6lK4jI2hG0fE8dC6"
	s := newSite(t, `printf '\xd6\xd0 1\r\n\xce\xc4 1\r\n' >gbk; echo a=`+token+` >keys; echo dist >.gitignore`)
	s.secrets = secret.NewKeeper(secret.Options{})
	s.codec, _ = textfile.NewCodec("gbk")
	r := s.rehearse("sed -i s/1/2/ gbk; echo b=" + other + " >keys; touch -d 2001-01-01 gbk; mkdir dist")
	testkit.Lacks(t, r.entries[1].Old+r.entries[1].New, token, other)
	r.entries[0].New, r.entries[1].New = "中 2\r\n文 1\r\n", r.entries[1].Old+r.entries[1].New
	testkit.Contains(t, r.land().String(), "part of the changes to gbk", "+中 2")
	testkit.Equal(t, testkit.Read(t, s.dir+"/gbk"), "\xd6\xd0 2\r\n\xce\xc4 1\r\n")
	s.prints("cat keys; ls; find gbk -mtime -1", "a="+token+" b="+other+" gbk keys gbk")
}

func TestARenamedFileCanBeEdited(t *testing.T) {
	s := newSite(t, project)
	r := s.rehearse("mv src/a src/c")
	r.entries[0].New += "more\n"
	r.land()
	s.prints("ls src; cat src/c", "c deep one more")
}

func TestWhatTheUserSavedIsNotOverwritten(t *testing.T) {
	for script, meanwhile := range map[string]string{
		"echo 2 >src/a": "echo mine >src/a", "echo 2 >new": "echo mine >new", "rm -r src": "echo mine >src/deep/c",
		"echo 3 >src/a": "chmod 600 src/a", "rm big": "echo mine >>big", ">src/deep/c": "mv src lib; ln -s lib src",
	} {
		for _, duringReview := range []bool{false, true} {
			s := newSite(t, project)
			if script == "rm big" {
				s.sh("truncate -s 33M big")
			}
			copied := s.sealed(script + "; rm -r data; echo 1 >z")
			r := s.read(copied)
			if s.sh("until >../now; [ ../now -nt " + copied.Layers[0].Upper + "/z ]; do :; done; " + meanwhile); !duringReview {
				r = s.read(copied)
			}
			before := s.picture()
			if _, err := r.try(); !errors.Is(err, change.ErrChanged) {
				t.Fatalf("%s, and %s: %v", script, meanwhile, err)
			}
			s.expect(before)
			s.prints("find . -type f -links +1", "")
		}
	}
}

func TestAnotherBuildStopsNeitherALandingNorItsUndo(t *testing.T) {
	s := newSite(t, project)
	r := s.rehearse("echo 2 >src/a; echo 2 >dist/app.js; echo 2 >dist/b")
	s.sh("echo mine >dist/app.js")
	testkit.Contains(t, r.land().String(), "dist was not kept")
	s.prints("cat src/a dist/*", "2 mine")

	copied := s.sealed("echo 4 >dist/app.js")
	s.sh("until >../now; [ ../now -nt " + copied.Layers[0].Upper + "/dist/app.js ]; do :; done; echo mine >dist/app.js")
	testkit.Contains(t, s.read(copied).land().String(), "dist was not kept")

	s.rehearse("echo 3 >src/a; echo 3 >dist/app.js; echo 3 >dist/b").land()
	s.sh("echo mine >dist/app.js")
	testkit.Contains(t, s.undo(), "Build output that has changed since is left as it is: dist.")
	s.prints("cat src/a dist/*", "2 mine 3")
}

func TestTheNextBuildIsRight(t *testing.T) {
	const times = "stat -c %y src/a dist/app.js dist/same"
	s := newSite(t, project+"; echo 1 >dist/same; ln src/a src/linked; touch -d 2001-01-01 dist/* src/a")
	r := s.rehearse("echo 2 >src/a; cp src/a dist/app.js; echo 1 >dist/same; " + times + " >times")
	r.land()
	testkit.Equal(t, s.sh(times), s.sh("cat times"))
	s.undo()
	s.sh("[ src/a -nt dist/app.js ]")

	r = s.rehearse("touch -d 2002-02-02 src/deep/b")
	testkit.Equal(t, r.Empty(), true)
	r.land()
	s.prints("date -r src/deep/b +%F", "2002-02-02")
}

func TestUndoTakesBackATouch(t *testing.T) {
	const years = "date -r stamp +%Y; date -r saved +%Y"
	s := newSite(t, "touch -d 2001-01-01 stamp saved")
	s.rehearse("touch -d 2002-01-01 stamp saved").land()
	s.sh("touch -d 2003-01-01 saved")
	planned, err := s.store.Undo()
	testkit.Must(t, err)
	testkit.Equal(t, planned.Retimed, []string{"stamp"})
	testkit.Equal(t, s.undo(), "Put back the time of stamp.")
	s.prints(years, "2001 2003")
	s.redo()
	s.prints(years, "2002 2003")

	s.rehearse("touch stamp; echo 1 >new").land()
	testkit.Contains(t, s.undo(), "Undid the changes to new.")
	s.prints(years, "2002 2003")
}

func TestUndoTakesBackATouchOfANameThatIsNotUTF8(t *testing.T) {
	s := newSite(t, `touch -d 2001-01-01 $'\xd6\xd0'`)
	s.rehearse("touch -d 2002-01-01 *").land()
	s.undo()
	s.prints("date -r * +%Y", "2001")
}

// packages are too many to read, so they are moved.
const packages = `echo node_modules >.gitignore; mkdir -p node_modules/{a/dist,empty,locked}; touch node_modules/a/{1..1001} node_modules.txt
	echo 1 | tee node_modules/a/dist/$'\xff' >node_modules/locked/f; chmod 555 node_modules/locked; ln -s a node_modules/link`

func TestADeletedFolderIsMovedAtOnce(t *testing.T) {
	const removal = "chmod u+w node_modules/locked; rm -r node_modules"
	s := newSite(t, packages)
	t.Cleanup(func() { s.sh("chmod -R u+w .") })
	r := s.rehearse(removal)
	s.sh("echo mine >node_modules/a/dist/new")
	before := s.picture()
	testkit.Equal(t, r.land().LeftOut, []string{"node_modules"})
	s.expect(before)

	folder := strings.TrimSpace(s.sh("stat -c %i node_modules"))
	s.rehearse(removal).land()
	s.prints("ls; find ../state/undo/moved -inum "+folder+" -name '[0-9]*' -exec ls {} +", "node_modules.txt a empty link locked")
	after := s.picture()
	for range 2 {
		s.undo()
		s.expect(before)
		s.redo()
		s.expect(after)
	}
}

func TestAnIgnoredOutputNeverPassesForUpToDate(t *testing.T) {
	s := newSite(t, `echo '*.o' >.gitignore; echo 1 >main.c; printf '\177ELF0' >main.o; touch -d 2001-01-01 main.o; touch -d 2002-01-01 main.c`)
	s.rehearse(`printf '\177ELF1' >main.o`).land()
	s.undo()
	s.sh("grep -q ELF0 main.o; [ main.c -nt main.o ]")

	s.rehearse(`echo 2 >main.c; printf '\177ELF2' >main.o`).land("main.c")
	s.sh("grep -q 1 main.c; grep -q ELF2 main.o; [ main.c -nt main.o ]")
}

func TestAToolsRecordOfItsLastRunIsBuildOutput(t *testing.T) {
	s := newSite(t, "printf '.coverage\n*.tsbuildinfo\n' >.gitignore; echo 1 >.coverage"+committed)
	r := s.rehearse("echo 22 >.coverage; echo 1 >tsconfig.tsbuildinfo; echo 1 >.eslintcache")
	testkit.Equal(t, r.BuildOutput, []string{".coverage", "tsconfig.tsbuildinfo"})
	testkit.Equal(t, r.shown(), "+.eslintcache")
	r.roundTrip()
}

func TestAGuardedFileKeepsItsTime(t *testing.T) {
	s := newSite(t, "touch -d 2001-01-01 free locked")
	r := s.rehearse("touch -d 2002-01-01 free locked")
	testkit.Equal(t, r.LeaveTimes(func(name string) bool { return name == s.dir+"/locked" }), []string{"locked"})
	r.land()
	s.prints("date -r free +%Y; date -r locked +%Y", "2002 2001")
}

func TestHardLinks(t *testing.T) {
	for script, want := range map[string]string{
		"echo 2 >>a; cat a":         "a:2:12 b:2:12 c:1:3",
		"echo 2 >>a; touch a":       "a:2:12 b:2:12 c:1:3",
		"rm a; echo 2 >a; touch a":  "a:1:2 b:1:1 c:1:3",
		"sed -i s/1/2/ a":           "a:1:2 b:1:1 c:1:3",
		"mv c a":                    "a:1:3 b:1:1",
		"mv a d":                    "b:2:1 c:1:3 d:2:1",
		"ln c d":                    "a:2:1 b:2:1 c:2:3 d:2:3",
		"ln a d; echo 2 >d":         "a:3:2 b:3:2 c:1:3 d:3:2",
		"echo 4 >d; ln d e; rm a b": "c:1:3 d:2:4 e:2:4",
	} {
		s := newSite(t, "echo 1 >a; ln a b; echo 3 >c; touch -a -d '1 minute ago' a")
		before := s.picture()
		s.rehearse(script).land()
		if got := s.sh(`for f in *; do printf '%s:%s:%s ' $f $(stat -c %h $f) $(tr -d '\n' <$f); done`); got != want {
			t.Errorf("%s: got %s, want %s", script, got, want)
		}
		s.undo()
		s.expect(before)
	}
}

func TestOwnersAndAttributesAreKept(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can make another's file")
	}
	s := newSite(t, "echo 1 >a; echo 1 >b; chmod 666 a b; chown 4321:4321 a b")
	s.rehearse("echo 2 >t; mv t a; rm b; echo 2 >b").roundTrip()
	s.prints("stat -c %u:%g a b; cat a b", "4321:4321 4321:4321 2 2")
}

func TestLargeFilesAndIgnoredFoldersAreMovedNotCopied(t *testing.T) {
	const inodes = "stat -c %i big node_modules/x/i.js"
	s := newSite(t, project+"; truncate -s 1G big")
	before := s.sh(inodes)
	s.rehearse("rm -r big node_modules; truncate -s 1G new").land()
	testkit.Contains(t, s.undo(), "Undid the changes to big, new, node_modules.")
	testkit.Equal(t, s.sh(inodes), before)
	s.prints("find . -type f -links +1; [ $(du -sm ../state/undo | cut -f1) -lt 10 ]", "")

	kept, err := s.store.Kept(".")
	testkit.Must(t, err)
	_, err = s.store.PutBack(kept...)
	testkit.Must(t, err)
	s.prints("stat -c %s new", "1073741824")
	s.undo()
	testkit.Must(t, s.store.Forget("new"))
	s.prints("find ../state/undo -size +30M", "")
}

func TestBuildOutputStaysOutOfDiffsAndLeavesRedo(t *testing.T) {
	s := newSite(t, project)
	landed := s.rehearse("echo 2 >src/a; echo 2 >dist/app.js").land()
	changes, err := s.store.Changes("c")
	testkit.Must(t, err)
	testkit.Equal(t, len(changes)+len(landed.Changes), 2)
	s.undo()
	s.rehearse("mkdir coverage; >coverage/c").land()
	s.redo()
	s.prints("cat src/a dist/app.js", "2 2")
}

func TestUndoOfATurnWithEveryKindOfStep(t *testing.T) {
	s := newSite(t, project+"; truncate -s 33M big")
	before := s.picture()
	s.rehearse("echo 2 >src/a; echo 22 >dist/app.js; echo >>big; rm -r data").land()

	s.mark.Step++
	var set change.Set
	set.Changes = []change.Change{{Path: "dist/app.js", Before: set.Add([]byte("22\n"), 0o644), After: set.Add([]byte("3\n"), 0)}}
	_, err := s.store.Land(t.Context(), checkpoint.Part{Mark: s.mark, Set: set})
	testkit.Must(t, err)

	s.mark.Step++
	step, err := s.store.Begin(t.Context(), s.mark)
	testkit.Must(t, err)
	s.sh("echo 3 >src/a; echo 1 >made")
	_, err = step.End()
	testkit.Must(t, err)

	s.sameTurn().rehearse("rm -r dist big src").land()
	if report := s.undo(); strings.Contains(report, "Not ") {
		t.Error(report)
	}
	s.expect(before)
}
