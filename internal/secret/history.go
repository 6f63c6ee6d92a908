package secret

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"rein/internal/folders"
	"rein/internal/repo"
	"rein/internal/stored"
)

// worthKeeping is how long a search must have taken for its result to be saved.
var worthKeeping = 100 * time.Millisecond

// history learns from every revision of the secret files in one repository: on any branch, in the stashes,
// the reflogs and the index. It reads each commit once.
type history struct {
	keeper            *Keeper
	root              string
	gitDir, commonDir string

	mu     sync.Mutex
	last   *task
	stamps []folders.Stamp // of git's folders when the last task began; nil if they had not settled

	tips atomic.Pointer[[]string] // those of searched, for others than a task

	// Only a task uses these, and one runs at a time.
	searched searched
	index    folders.Stamp
	learnt   map[string]bool // blobs
}

// searched is how far a history has been searched. It is kept from run to run, since a long history takes minutes.
// It is only a cache: a file of another version is passed over, and the search is done again.
type searched struct {
	Version int                 `json:"version"`
	Tips    []string            `json:"tips"`  // all commits up to these
	Blobs   map[string]fileKind `json:"blobs"` // the revisions of secret files in them
}

func newHistory(k *Keeper, root string) *history {
	return &history{keeper: k, root: root, gitDir: repo.GitDir(root), commonDir: repo.CommonDir(root)}
}

// update starts to learn what git has gained, unless that is under way or nothing has changed, and returns the latest task.
func (h *history) update() *task {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.last != nil && !h.last.finished() {
		return h.last
	}
	now := h.currentStamps()
	if h.last == nil || h.stamps == nil || !slices.Equal(now, h.stamps) {
		h.stamps = now
		if slices.ContainsFunc(now, func(s folders.Stamp) bool { return !s.Settled() }) {
			h.stamps = nil
		}
		h.last = startTask(func() { h.learn(h.keeper.life) })
	}
	return h.last
}

// currentStamps tells without asking git whether it may have gained anything: it makes a lock file beside whatever it changes.
func (h *history) currentStamps() (stamps []folders.Stamp) {
	for _, dir := range slices.Compact([]string{h.gitDir, h.commonDir, filepath.Join(h.commonDir, "reftable")}) {
		s, _ := folders.StampOf(dir) // a folder that is missing keeps one stamp too
		stamps = append(stamps, s)
	}
	note := func(f *folders.Folder) { stamps = append(stamps, f.Stamp) }
	_ = h.keeper.folders.WalkAll(h.keeper.life, filepath.Join(h.commonDir, "refs"), nil, note) // it fails only as rein closes, or past its limit
	return stamps
}

// await returns once all that git holds now is learnt. A task that was under way may have begun before the last commit.
func (h *history) await(ctx context.Context, waiting func()) error {
	t := h.update()
	if t.waitBriefly(ctx); !t.finished() && waiting != nil {
		waiting()
	}
	if !t.wait(ctx) || !h.update().wait(ctx) {
		return ctx.Err()
	}
	return nil
}

// close waits until git, which was told to end, has ended.
func (h *history) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.last != nil {
		<-h.last.done
	}
}

// learn keeps what it found before a failure. What git cannot read here, it cannot print for a command either.
func (h *history) learn(ctx context.Context) {
	if h.learnt == nil {
		h.learnt, h.searched = map[string]bool{}, h.load()
	}
	g := git{ctx, h.root}
	if tips, err := g.tips(); err == nil && !slices.Equal(tips, h.searched.Tips) {
		began := time.Now()
		if g.committed(tips, h.searched.Tips, h.searched.Blobs) == nil {
			if h.searched.Tips = tips; time.Since(began) > worthKeeping {
				h.save()
			}
		}
	}
	h.tips.Store(new(h.searched.Tips))
	blobs := maps.Clone(h.searched.Blobs)
	if now, _ := folders.StampOf(filepath.Join(h.gitDir, "index")); now != h.index && g.staged(blobs) == nil {
		h.index = now
	}
	maps.DeleteFunc(blobs, func(blob string, _ fileKind) bool { return h.learnt[blob] })
	for _, blob := range h.learnBlobs(g, blobs) {
		h.learnt[blob] = true
	}
}

// learnNamed learns from commits that only their hashes still lead to, such as a dropped stash. It follows [history.await].
func (h *history) learnNamed(ctx context.Context, hashes []string) {
	g, blobs := git{ctx, h.root}, map[string]fileKind{}
	if tips := h.tips.Load(); tips != nil && len(hashes) > 0 && g.committed(hashes, *tips, blobs) == nil {
		h.learnBlobs(g, blobs)
	}
}

func (h *history) learnBlobs(g git, blobs map[string]fileKind) (read []string) {
	var values []string
	_ = g.read(slices.Collect(maps.Keys(blobs)), func(blob string, data []byte) {
		read = append(read, blob)
		for _, value := range valuesIn(data, blobs[blob], h.keeper.project()) {
			values = append(values, strings.Clone(value)) // so that the revision can be freed
		}
	})
	h.keeper.values.add(values)
	return read
}

func (h *history) cacheFile() string {
	if h.keeper.options.StateDir == "" {
		return ""
	}
	return filepath.Join(h.keeper.options.StateDir, "secret-revisions", fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(h.commonDir))))
}

func (h *history) load() searched {
	var s searched
	if data, err := os.ReadFile(h.cacheFile()); err != nil || json.Unmarshal(data, &s) != nil || s.Version != tableVersion || s.Blobs == nil {
		return searched{Version: tableVersion, Blobs: map[string]fileKind{}}
	}
	return s
}

// save may fail unnoticed: the next run then searches again.
func (h *history) save() {
	data, err := json.Marshal(h.searched)
	if file := h.cacheFile(); file != "" && err == nil && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = stored.Replace(file, data)
	}
}
