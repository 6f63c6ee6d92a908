package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"rein/agent/history"
	"rein/plan"
	"rein/tools"
)

// conversation is what lasts from turn to turn. All of it follows from the saved events.
type conversation struct {
	agent     *Agent
	board     *plan.Board
	tools     []tools.Tool
	lastStep  atomic.Int64
	takeBacks takeBacks
	started   bool // the SessionStart hooks have run

	mu      sync.Mutex // keeps the file, the threads and the reader in one order
	file    *history.File
	thread  *thread
	usage   Usage
	ledger  ledger
	unsaved bool // the last write failed, and the user knows
}

// Conversation returns the id and the file of the open conversation, or nothing while it is empty.
func (a *Agent) Conversation() (id, path string) {
	c := a.current()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.file.Saved() {
		return "", ""
	}
	return c.file.ID, c.file.Path
}

// Title returns the open conversation's title, which is its first message unless it was renamed.
func (a *Agent) Title() string {
	c := a.current()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.file.Title
}

// Rename gives the open conversation a title, during a turn too.
func (a *Agent) Rename(title string) error {
	a.switching.Lock()
	defer a.switching.Unlock()
	if err := a.life.Err(); err != nil {
		return err
	}
	c := a.current()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.file.Rename(a.options.Secrets.MaskTyped(title))
}

func (c *conversation) nextStep() int { return int(c.lastStep.Add(1)) }

// record saves an event, applies it to the thread that it belongs to, and sends it to the reader.
func (c *conversation) record(to *thread, event Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recordLocked(to, event)
}

func (c *conversation) recordLocked(to *thread, event Event) {
	a := c.agent
	reply := event.Message
	event = event.masked(a.options.Secrets)
	event.Time = time.Now()
	err := c.save(event)
	c.ledger.apply(event)
	if event.Parent == to.parent {
		heard := event
		heard.Message = reply // the model gets its own words back as it signed them
		to.apply(heard)
	}
	a.outbox.put(event)
	if err != nil && !c.unsaved {
		a.Notify(fmt.Sprintf("The conversation cannot be saved: %v. rein holds it in memory and saves it as soon as it can.", err), true)
	}
	c.unsaved = err != nil
}

func (c *conversation) save(event Event) error {
	line, err := json.Marshal(event)
	if err != nil {
		return err
	}
	switch event.Kind {
	case Prompted:
		c.file.Entitle(cmp.Or(event.Typed, event.Text))
	case Acted:
		c.file.Entitle(event.Action.Title)
	default:
	}
	return c.file.Append(line)
}

func (c *conversation) close() error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.file.Close(); err != nil {
		return fmt.Errorf("conversation %s is not fully saved: %w", c.file.ID, err)
	}
	return nil
}
