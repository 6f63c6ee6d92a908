//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// randomScript works on a few relative names, so that its steps meet. A step that fails does so in the seal too.
func randomScript(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	steps := []string{"echo changed >> notes.txt"}
	for range 4 + r.IntN(12) {
		file := func() string {
			return pick("a.txt", "src/b.txt", "'src/说 明.md'", "new/deep/c", "dist/app.js", "link")
		}
		folder := pick("src", "new", "new/deep", "dist")
		steps = append(steps, pick(
			fmt.Sprintf("echo %d > %s", r.IntN(9), file()), fmt.Sprintf(`printf '%d\r\n\0' >> %s`, r.IntN(9), file()),
			"sed -i s/one/two/ "+file(), "rm -f "+file(), "mv "+file()+" "+file(), "cp "+file()+" "+file(),
			"chmod "+pick("755 ", "600 ")+file(), "ln -sfn a.txt link", "mkdir -p "+folder, "rm -rf "+folder, "echo x > "+folder,
		))
	}
	return "{\n" + strings.Join(steps, "\n") + "\n} 2>/dev/null\necho finished-$((1+1))\n"
}

// tree lists every path but git's own, with its kind, mode, target and content.
func (f *fixture) tree() string {
	return f.bash(`find . -name .git -prune -o -printf '%p %y %m %l\n' -type f -exec cksum {} \; | sort`)
}

func TestARandomScriptLandsAsItWouldHaveRun(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			script := randomScript(rand.New(rand.NewPCG(seed, 16)))
			t.Log(script)
			run := llmtest.Calling("", llmtest.Run("bash script.sh"))
			f := sealedRepository(t).talkTo(llmtest.Start(t, run, llmtest.Say("Left alone."), run, llmtest.Say("All done.")))
			f.write("script.sh", script)
			f.write("dist/app.js", "old\n")
			before := f.tree()
			plain := bareFixture(t)
			plain.bash(fmt.Sprintf("cp -a %q/. . && bash script.sh", f.dir))

			d := f.sit(120, 40)
			d.enter("try")
			d.answer("n", "finished-2")
			d.waitIdle("Left alone.")
			testkit.Equal(t, f.tree(), before)

			d.enter("again")
			d.answer("y", "finished-2")
			d.waitIdle("All done.")
			testkit.Equal(t, f.tree(), plain.tree())

			d.say("/undo", "Undid")
			testkit.Equal(t, f.tree(), before)
		})
	}
}
