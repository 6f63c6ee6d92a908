package agent

import (
	"sync"
	"time"

	"rein/internal/crash"
	"rein/internal/safetext"
)

// maxLiveOutput is how much of a command's output waits for a slow reader; older output is dropped.
const maxLiveOutput = 16 << 10

// outbox hands events to their reader without ever blocking the sender.
type outbox struct {
	batches chan []Event
	wake    chan struct{}
	closed  chan struct{}

	mu      sync.Mutex
	pending []Event
	output  map[int]int // where in pending each step's live output is
}

func newOutbox() *outbox {
	o := &outbox{batches: make(chan []Event), wake: make(chan struct{}, 1), closed: make(chan struct{}), output: map[int]int{}}
	go o.deliver()
	return o
}

func (o *outbox) put(event Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if event.Time.IsZero() {
		event.Time = time.Now()
	}
	if event.Kind == Printing {
		event.Text = safetext.Tail(event.Text, maxLiveOutput)
		if at, waiting := o.output[event.Step]; waiting {
			o.pending[at].Text = safetext.Tail(o.pending[at].Text, maxLiveOutput-len(event.Text)) + event.Text
			return
		}
		o.output[event.Step] = len(o.pending)
	}
	o.pending = append(o.pending, event)
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

func (o *outbox) deliver() {
	defer crash.Guard()
	defer close(o.batches)
	for {
		select {
		case <-o.wake:
		case <-o.closed:
			return
		}
		o.mu.Lock()
		batch := o.pending
		o.pending = nil
		clear(o.output)
		o.mu.Unlock()
		if len(batch) == 0 {
			continue
		}
		select {
		case o.batches <- batch:
		case <-o.closed:
			return
		}
	}
}

func (o *outbox) close() { close(o.closed) }
