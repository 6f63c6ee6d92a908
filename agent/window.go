package agent

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"rein/internal/crash"
	"rein/internal/llm"
)

const (
	// unknownWindow stands in for a context window that nobody states.
	unknownWindow = 128_000
	// The smallest windows that servers commonly have. A request that fits them does not wait to learn the real one.
	smallLocalWindow, smallHostedWindow = 4096, 32_768
	longestWindowWait                   = 3 * time.Second
)

// gaugedModel is a client, and what is known of its context window.
type gaugedModel struct {
	client    Model
	window    atomic.Int64 // zero while unknown
	overflow  atomic.Int64 // the most that the server takes, in rein's estimate, as an overflow has shown
	measuring atomic.Bool

	measured     context.Context // is done once the window has been looked up, whatever came of it
	markMeasured context.CancelFunc
	replaced     context.Context // is done once the user has switched to another
	markReplaced context.CancelFunc
}

func newModel(client Model) *gaugedModel {
	m := &gaugedModel{client: client}
	m.measured, m.markMeasured = context.WithCancel(context.Background())
	m.replaced, m.markReplaced = context.WithCancel(context.Background())
	m.window.Store(int64(client.Options().ContextWindow))
	return m
}

// limit is the most tokens that a request can hold and leave room for the answer.
func (m *gaugedModel) limit() int {
	window := cmp.Or(int(m.window.Load()), unknownWindow)
	window -= min(m.client.Options().MaxTokens, window/4)
	return min(window, cmp.Or(int(m.overflow.Load()), window))
}

// measure looks the window up in the background, so that no step waits for it.
func (m *gaugedModel) measure(ctx context.Context, learnt func()) {
	if m.measuring.Swap(true) {
		return
	}
	go func() {
		defer crash.Guard()
		defer m.measuring.Store(false)
		defer m.markMeasured()
		window := int64(m.client.Window(ctx))
		if before := m.window.Load(); window > 0 && window != before {
			if m.window.Store(window); before > 0 && window > before {
				m.overflow.Store(0) // the server has been given more room
			}
			learnt()
		}
	}()
}

// awaitWindow holds back a request that may not fit until the server has stated its window.
func (l *loop) awaitWindow(ctx context.Context) {
	m, small := l.model(), smallHostedWindow
	if m.window.Load() > 0 || m.measured.Err() != nil {
		return
	}
	if m.client.Options().Local() {
		small = smallLocalWindow
	}
	if l.estimate() <= small*fullShare/100 {
		return
	}
	m.measure(l.agent.life, l.agent.showUsage)
	select {
	case <-m.measured.Done():
	case <-time.After(longestWindowWait):
	case <-ctx.Done():
	}
}

// overflowed keeps later requests under the size of one that the server refused, and within the window that it named.
func (m *gaugedModel) overflowed(estimate int, fault *llm.Error) {
	limit := estimate
	if fault.Window > 0 {
		m.window.Store(int64(cmp.Or(m.client.Options().ContextWindow, fault.Window)))
		limit = estimate * fault.Window / max(fault.Sent, estimate, fault.Window) // the server may count more than rein does
	}
	m.overflow.Store(int64(limit))
}
