package secret

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"rein/internal/crash"
	"rein/internal/folders"
	"rein/internal/repo"
)

// reach is how much a look may take in.
type reach struct {
	folders.Reach
	fileSize int64
}

// How far a look at the workspace goes. Where one that somebody waits for falls short, a full one follows in the background.
var (
	glanceReach = reach{folders.Reach{Folders: 64, Entries: 1024}, 256 << 10}
	stepReach   = reach{folders.Reach{Folders: 512, Entries: 4096}, maxFileSize}
	fullReach   = reach{folders.Reach{Folders: 50_000, Entries: 500_000}, maxFileSize}
)

const (
	// headStart leaves the processor to the launch and the first request.
	headStart = 100 * time.Millisecond
	// patience is how long after its start a step waits for work in the background that it is not sure to need.
	patience = 2 * time.Second
	// restFactor keeps the full looks to a small share of one processor.
	restFactor = 10
)

// homeFiles are the secret files that are looked for in the home folder, beside [toolFiles].
var homeFiles = []string{
	".env", ".envrc", ".secrets", ".netrc", "_netrc", ".npmrc", ".yarnrc.yml", ".pypirc", ".pgpass", ".my.cnf", ".git-credentials",
	".gitconfig", ".config/git/config", ".config/pip/pip.conf", ".config/rclone/rclone.conf", ".s3cfg", ".vault-token", ".terraformrc",
	".terraform.d/credentials.tfrc.json", ".databrickscfg", ".kaggle/kaggle.json", ".streamlit/secrets.toml", ".bundle/config",
	".m2/settings.xml", ".gradle/gradle.properties", ".config/composer/auth.json", ".config/gcloud/application_default_credentials.json",
	".ssh/id_rsa", ".ssh/id_ecdsa", ".ssh/id_ed25519",
}

// Options say where a [Keeper] learns from. Each may be left out.
type Options struct {
	Workspace, Home string
	Environment     []string
	Keys            []string // from rein's settings
	KeyFile         string   // holds more of them, and may change
	StateDir        string   // keeps which revisions in git are of secret files, and never a value
}

// Keeper learns the secret values around a workspace, and hides them. It forgets none while rein runs.
// It is safe for concurrent use. A nil Keeper learns nothing, and hides secrets by their shapes alone.
type Keeper struct {
	options Options
	created time.Time
	life    context.Context
	end     context.CancelFunc
	begin   sync.Once
	values  index
	folders *folders.Cache
	search  *fileSearch

	mu        sync.Mutex
	files     map[string]watched // every file that is learnt from
	histories map[string]*history
	firstLook *task
	lastLook  *task
}

// NewKeeper returns a keeper. It reads nothing until it is started or used.
func NewKeeper(options Options) *Keeper {
	k := &Keeper{options: options, created: time.Now(), folders: newFolderCache(), files: map[string]watched{}, histories: map[string]*history{}}
	k.life, k.end = context.WithCancel(context.Background())
	k.search = newFileSearch(k)
	return k
}

// Start learns in the background, so that the first step need not wait.
func (k *Keeper) Start() {
	go func() {
		defer crash.Guard()
		k.begin.Do(k.firstGlance)
		select {
		case <-time.After(headStart):
			k.Refresh()
		case <-k.life.Done():
		}
	}()
}

// Add learns keys that rein has come by since its start.
func (k *Keeper) Add(keys ...string) { k.values.add(Keys(keys...)) }

// Close ends the work in the background.
func (k *Keeper) Close() {
	k.end()
	k.search.watcher.Close()
	for _, h := range k.knownHistories() {
		h.close()
	}
}

func (k *Keeper) firstGlance() {
	k.values.add(k.options.Keys)
	if file := k.options.KeyFile; file != "" {
		k.watch(file)
	}
	k.values.add(valuesOfEnvironment(k.options.Environment, k.project()))
	if home := k.options.Home; home != "" {
		for _, name := range slices.Concat(homeFiles, toolFiles) {
			k.watch(filepath.Join(home, name))
		}
	}
	if root := k.options.Workspace; root != "" {
		k.watch(filepath.Join(root, ".env"))
		if top := repo.Root(root); top != "" {
			k.watch(filepath.Join(top, ".env"))
			k.historyOf(top)
		}
	}
	k.look(glanceReach)
}

// MaskTyped is [Keeper.Mask] for what the user typed, who may have just saved the same key in a file.
// It first learns what is near at hand and small, and waits for more only if a word could be a key.
func (k *Keeper) MaskTyped(text string) string {
	if k != nil {
		k.begin.Do(k.firstGlance)
		if !k.look(glanceReach) && time.Since(k.created) > headStart {
			k.lookInBackground()
		}
		if slices.ContainsFunc(wordsOf(k.Mask(text)), looksRandom) {
			k.Refresh()
		}
	}
	return k.Mask(text)
}

// Refresh learns what has changed on disk and in git. It comes before output is masked.
func (k *Keeper) Refresh() {
	if k != nil {
		k.refresh(k.life)
	}
}

func (k *Keeper) refresh(ctx context.Context) {
	k.begin.Do(k.firstGlance)
	var tasks []*task
	for _, h := range k.knownHistories() {
		tasks = append(tasks, h.update())
	}
	if !k.look(stepReach) {
		tasks = append(tasks, k.lookInBackground())
	}
	for _, t := range tasks {
		t.waitBriefly(ctx)
	}
}

// Step is what a step works on.
type Step struct {
	Paths   []string // absolute
	Command string
	Dir     string // where the command starts; empty for the workspace
	Waiting func() // if set, is called when the wait for git's history grows long
}

// Learn is [Keeper.Refresh] for a step. It also learns from the secret files that the step names, wherever they lie.
// For a command that could print git's history it waits until all of that is learnt, and fails if ctx ends first.
func (k *Keeper) Learn(ctx context.Context, step Step) error {
	if k == nil {
		return nil
	}
	k.begin.Do(k.firstGlance)
	words := wordsOf(step.Command)
	paths := k.pathsAmong(words, step.Dir)
	k.watchSecret(slices.Concat(step.Paths, paths))
	var needed []*history
	if couldPrintHistory(words) {
		for _, root := range repositoriesOf(paths) {
			needed = append(needed, k.historyOf(root))
		}
	}
	k.refresh(ctx)
	for _, h := range needed {
		if err := h.await(ctx, step.Waiting); err != nil {
			return err
		}
		h.learnNamed(ctx, hashesAmong(words))
	}
	return nil
}

// LearnFiles learns from those of the paths that are secret files, and looks for no others.
func (k *Keeper) LearnFiles(paths []string) {
	if k != nil && k.watchSecret(paths) {
		k.readChanged(maxFileSize)
	}
}

// look finds the secret files within reach, reads all known ones that have changed, and reports whether it missed none.
func (k *Keeper) look(limit reach) (whole bool) {
	whole = k.options.Workspace == "" || k.search.find(limit)
	return k.readChanged(limit.fileSize) && whole
}

// lookInBackground starts a full look unless one is under way or has just ended, and returns the first one ever.
func (k *Keeper) lookInBackground() *task {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.lastLook == nil || k.lastLook.rested(restFactor) {
		k.lastLook = startTask(func() { k.look(fullReach) })
	}
	if k.firstLook == nil {
		k.firstLook = k.lastLook
	}
	return k.firstLook
}

// historyOf returns the history of the repository at root, whose settings are learnt from as well.
func (k *Keeper) historyOf(root string) *history {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.histories[root] == nil {
		k.histories[root] = newHistory(k, root)
		k.files[filepath.Join(repo.CommonDir(root), "config")] = watched{}
	}
	return k.histories[root]
}

func (k *Keeper) knownHistories() []*history {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Collect(maps.Values(k.histories))
}

func (k *Keeper) project() string { return filepath.Base(k.options.Workspace) }
