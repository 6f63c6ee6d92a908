// Package agent runs the loop between the model, the gate and the tools, and reports it as events.
//
// An [Agent] holds one conversation. A prompt starts a turn, in which a loop takes steps; a sub-agent is a further loop.
//
//	queue.go, turn.go     take prompts, and run one turn at a time
//	loop.go               asks the model and performs its calls, until it answers
//	model.go              gets the model's next reply; stream.go sends the request, and window.go knows how much fits
//	calls.go              orders the calls of one reply; refusal.go stops those that follow a refusal
//	step.go               the road of one call: prepare, judge, ask (review.go), checkpoint, run
//	edits.go              makes one change of consecutive edits; rehearse.go does so of a command
//	hooks.go              runs the user's hooks; hook_calls.go has those around a call, and hook_changes.go what they change
//	language_servers.go   brings in the errors that a change adds; editor.go attachments and unsaved buffers
//	delegate.go           sub-agents
//	event.go, emit.go     what readers are told; mask.go takes the secrets out, and outbox.go delivers it
//	conversation.go       saves each event; open.go and rewind.go rebuild the state from saved ones
//	thread.go             the history that a model sees, as a fold over events; notes.go and servers.go add rein's own notes
//	context.go            keeps that history within the window, by stubs and by summary.go
//	counter.go            counts tokens and their cost; context_use.go splits the context into its parts
//	restore.go            undo, redo and rewind; rewind_message.go goes back to a message, and takeback.go reverses one step
//	question.go           puts a question to the user; aside.go answers one of theirs, and keeps nothing
//
// Locks are taken in this order: Agent.switching, Agent.mu, the plan board's, conversation.mu, the outbox's.
// The semaphores, which may be held while the user decides, come before them all: delegating, writing, reviewing.
package agent
