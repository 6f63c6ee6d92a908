//go:build unix

package shell

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync"
	"syscall"
)

// theWatchdog is shared by all shells.
var theWatchdog watchdog

// watchdog is a small sh that outlives rein by a moment. It is sent the list of live groups whenever that changes,
// and when its input closes, as it does however rein ends, it kills those on the last list.
type watchdog struct {
	mu      sync.Mutex
	groups  []int // by their leaders
	holders int   // open shells: they keep it running between commands
	cmd     *exec.Cmd
	input   io.WriteCloser
}

const watchdogScript = `while read -r line; do ids=$line; done
for id in $ids; do kill -s KILL -- "-$id"; done
for id in $ids; do pkill -KILL -s "$id"; done`

func (w *watchdog) watch(leader int) { w.change(func() { w.groups = append(w.groups, leader) }) }

func (w *watchdog) forget(leader int) {
	w.change(func() { w.groups = slices.DeleteFunc(w.groups, func(other int) bool { return other == leader }) })
}

// holdWatchdog keeps the watchdog, once started, running until release is called.
func holdWatchdog() (release func()) {
	theWatchdog.change(func() { theWatchdog.holders++ })
	return sync.OnceFunc(func() { theWatchdog.change(func() { theWatchdog.holders-- }) })
}

func (w *watchdog) change(apply func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	apply()
	if w.cmd == nil && (len(w.groups) == 0 || w.start() != nil) {
		return
	}
	var line []byte
	for _, leader := range w.groups {
		line = fmt.Append(line, leader, " ")
	}
	if _, err := w.input.Write(append(line, '\n')); err != nil || len(w.groups)+w.holders == 0 {
		w.input.Close()
		_ = w.cmd.Wait()
		w.cmd = nil
	}
}

func (w *watchdog) start() (err error) {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{"PATH=/usr/bin:/bin"}, &syscall.SysProcAttr{Setsid: true}
	if w.input, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err == nil {
		w.cmd = cmd
	}
	return err
}
