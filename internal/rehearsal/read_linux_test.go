package rehearsal_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"rein/internal/testkit"
)

const project = `mkdir -p src/deep data dist node_modules/x empty; echo one >src/a; echo two >src/deep/b; echo row >data/rows
echo old >dist/app.js; echo x >node_modules/x/i.js; echo log >run.log; printf 'dist\ndata/\nnode_modules\n*.log\n__pycache__\ncoverage/*\n' >.gitignore`

func TestWhatACommandChanged(t *testing.T) {
	s := newSite(t, project+committed)
	for script, want := range map[string]string{
		"echo >>src/a; rm -r src/deep; mkdir -p new/in; ln -s src link":   "+link +new/in src/a -src/deep/b",
		"rm -r src; mkdir src; echo one >src/a":                           "-src/deep/b",
		"mv src lib":                                                      "src/a>lib/a src/deep/b>lib/deep/b",
		"chmod +x src/a; chmod 700 src; rmdir empty; mkfifo pipe":         "-empty +pipe src src/a",
		"rm src/a; mkdir src/a; rm -r src/deep; echo 3 >src/deep":         "src/a src/deep -src/deep/b",
		`echo 1 >$'\n\xff'; chmod 0 $'\n\xff'`:                            "+\n\xff",
		"echo 2 >data/rows; rm run.log; echo 1 >data/new":                 "+data/new data/rows -run.log | ignored [data/rows run.log]",
		"echo 2 >dist/app.js; mkdir -p src/dist coverage; >coverage/c":    "| built [coverage dist src/dist]",
		"rm -r node_modules":                                              "| built [node_modules]",
		"echo lib >>.gitignore; echo bin >>.gitignore; mkdir bin; >bin/x": ".gitignore +bin/x",
		"mkdir -p g/h; touch g/h/{1..201}; echo 1 >z":                     "+g +z",
		"mkdir -p app/vendor; touch app/vendor/{1..300} app/main":         "+app/main +app/vendor",
		"echo 1 >dist/sh; chmod u+s dist/sh":                              "+dist/sh",
		"touch data/{1..1001}":                                            "data",
	} {
		r := s.rehearse(script)
		got := r.shown()
		if len(r.Ignored) > 0 {
			got += fmt.Sprint(" | ignored ", r.Ignored)
		}
		if len(r.BuildOutput) > 0 {
			got += fmt.Sprint(" | built ", r.BuildOutput)
		}
		if got = strings.TrimSpace(got + r.Git); got != want || len(r.Walls) > 0 {
			t.Errorf("%s\ngot  %q %v\nwant %q", script, got, r.Walls, want)
		}
		testkit.Equal(t, s.read(r.copied).shown(), r.shown())
	}
}

func TestWhatIsNoChange(t *testing.T) {
	s := newSite(t, project+committed+"; chmod 750 src; touch -d yesterday src/a; echo 3 >>src/deep/b; truncate -s 33M data/big")
	for _, script := range []string{
		": >>src/a; : >>dist/app.js; : >>data/big; sed -i s/none/x/ src/a",
		"git status; git diff",
		"git stash -q; git stash pop -q",
		"mkdir x; >x/y; rm -r x; >.git/index.lock",
		"mkdir -p src/__pycache__ node_modules/.cache/a web/node_modules/.vite; >src/__pycache__/a.pyc; >node_modules/.cache/a/b",
		"test -e src/__pycache__/a.pyc",
	} {
		r := s.rehearse(script)
		if !r.Empty() || len(r.Paths)+len(r.Walls) > 0 {
			t.Errorf("%s: %q %q %q %v", script, r.shown(), r.Git, r.BuildOutput, r.Walls)
		}
		r.copied.Discard()
	}
}

func TestDeletingACacheIsAChange(t *testing.T) {
	s := newSite(t, project+"; mkdir src/__pycache__; >src/__pycache__/a.pyc")
	s.rehearse("find . -name '*.pyc' -delete").land()
	s.prints("ls src/__pycache__", "")
}

func TestATrackedFileInACacheIsAChange(t *testing.T) {
	s := newSite(t, project+committed+"; mkdir -p .hypothesis/examples src/__pycache__; echo 1 >.hypothesis/examples/a; git add -f .hypothesis")
	for _, script := range []string{"echo 2 >.hypothesis/examples/a; >src/__pycache__/a.pyc", "rm -r .hypothesis; mkdir -p .hypothesis/examples; echo 2 >.hypothesis/examples/a"} {
		testkit.Equal(t, s.rehearse(script).shown(), ".hypothesis/examples/a")
	}
}

func TestATrackedFileInABuildFolderIsReviewed(t *testing.T) {
	r := newSite(t, project+committed+"; git add -f dist/app.js").rehearse("echo 2 >dist/app.js; >dist/map")
	testkit.Equal(t, fmt.Sprint(r.shown(), r.BuildOutput), "dist/app.js[dist]")
}

func TestBuildOutputIsReviewedWhenGitCannotSayWhatItTracks(t *testing.T) {
	r := newSite(t, project+committed+"; git add -f dist/app.js; echo damaged >.git/index").rehearse("echo 2 >dist/app.js")
	testkit.Equal(t, fmt.Sprint(r.shown(), r.BuildOutput), "dist/app.js[]")
}

func TestAFileThatGetsAnotherNameIsJudged(t *testing.T) {
	s := newSite(t, project)
	testkit.Equal(t, fmt.Sprint(s.rehearse("ln src/a b").Paths), fmt.Sprint([]string{s.dir + "/b", s.dir + "/src/a"}))
}

func TestAHugeFolderThatIsRenamedIsOneEntry(t *testing.T) {
	r := newSite(t, "mkdir a; for i in {1..201}; do echo $i >a/$i; done").rehearse("mv a b")
	testkit.Equal(t, r.shown()+": "+r.entries[0].NoText, "a>b: 201 files, 696 bytes")
	r.roundTrip()
}

func TestAWriteOutsideTheWorkspaceIsAWall(t *testing.T) {
	s := newSite(t, project+committed).at("我的 项目/src")
	r := s.rehearse("echo 2 >a; echo 2 >../top")
	testkit.Equal(t, fmt.Sprint(len(r.Walls), r.Walls[0].Kind, " ", r.Walls[0].Detail), "1write outside "+s.home+"/我的 项目/top")
	_, err := r.try()
	testkit.Fails(t, err, "nothing of the command can land")
}

func TestAFileThatIsOpenElsewhereIsAWall(t *testing.T) {
	s := newSite(t, "echo 1 >app.db; echo 1 >app.db-wal")
	file, err := os.OpenFile(s.dir+"/app.db-wal", os.O_RDWR, 0)
	testkit.Must(t, err)
	defer file.Close()
	r := s.rehearse("rm app.db-wal")
	testkit.Equal(t, fmt.Sprint(r.Walls[0].Kind, ": ", r.Walls[0].Detail), "open elsewhere: app.db-wal")

	r = s.rehearse("echo 2 >app.db")
	opened, err := os.OpenFile(s.dir+"/app.db", os.O_RDWR, 0) // during the review
	testkit.Must(t, err)
	defer opened.Close()
	_, err = r.try()
	testkit.Fails(t, err, "app.db: a running program")
}

func TestMoreThanUndoCanKeep(t *testing.T) {
	s := newSite(t, "truncate -s 4G a; truncate -s 33M b")
	testkit.Equal(t, s.rehearse("rm a").TooLarge, false)
	r := s.rehearse("rm a b")
	testkit.Equal(t, r.TooLarge, true)
	r.land()
	testkit.Contains(t, s.undo(), "Not restored", "a, b")
	s.prints("find ../state/undo -size +30M", "")
}
