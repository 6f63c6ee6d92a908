package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"rein/agent"
	"rein/approval"
	"rein/internal/safetext"
	"rein/internal/words"
	"rein/tools"
)

// The answers to a permission request.
const (
	allow  sdk.PermissionOptionId = "allow"
	always sdk.PermissionOptionId = "always"
	edits  sdk.PermissionOptionId = "edits"
	reject sdk.PermissionOptionId = "reject"
	later  sdk.PermissionOptionId = "later"

	cancelled sdk.PermissionOptionId = "" // the editor gave up the turn
)

const laterAnswer = "I will answer in my next message. End your turn now, with the question."

// newQuestion returns the context of a question for which steps wait. It ends when the question is withdrawn.
func (s *session) newQuestion(ctx context.Context, steps []int) context.Context {
	s.withdraw()
	ctx, cancel := context.WithCancel(ctx)
	s.withdraw, s.asked = cancel, steps
	return ctx
}

// choose waits for the user to pick an option. A failure, or an option that was not offered, counts as a rejection.
func (s *session) choose(ctx context.Context, about sdk.ToolCallUpdate, options []sdk.PermissionOption) sdk.PermissionOptionId {
	response, err := s.editor.RequestPermission(ctx, sdk.RequestPermissionRequest{SessionId: s.id, ToolCall: about, Options: options})
	picked := response.Outcome.Selected
	switch {
	case ctx.Err() != nil, err == nil && picked == nil:
		return cancelled
	case err != nil:
		s.app.Warn("The editor could not ask you, which counts as a no: " + err.Error())
	case slices.ContainsFunc(options, func(option sdk.PermissionOption) bool { return option.OptionId == picked.OptionId }):
		return picked.OptionId
	}
	return reject
}

// review puts a step to the user, and goes on showing other steps meanwhile.
func (s *session) review(ctx context.Context, event agent.Event) {
	review, shown := event.Review, s.calls[event.Step]
	title := shown.title
	if len(event.Steps) > 1 {
		title = "Change " + safetext.Visible(s.app.Secrets().Mask(review.Title))
	}
	diffs, locations := s.diffs(review.Files)
	content := append(s.proposal(review), diffs...)
	about := sdk.ToolCallUpdate{
		ToolCallId: callID(event.Step), Title: sdk.PatchSet(title), Kind: sdk.PatchSet(shown.kind),
		Status: sdk.PatchSet(sdk.ToolCallStatusPending), Content: sdk.PatchSet(content),
	}
	if len(locations) > 0 {
		about.Locations = sdk.PatchSet(locations)
	}
	// Some editors draw a call from its updates alone, and others from the request.
	s.send(sdk.SessionUpdate{ToolCallUpdate: &sdk.SessionToolCallUpdate{
		ToolCallId: about.ToolCallId, Status: about.Status, Content: about.Content, Locations: about.Locations,
	}})
	go s.decide(ctx, review, about)
}

// decide waits for the user. What they accept is the review's own subject: no text comes back from the editor.
func (s *session) decide(ctx context.Context, review *agent.Review, about sdk.ToolCallUpdate) {
	decision := agent.Decision{Accept: true, Subject: review.Subject}
	switch s.choose(ctx, about, s.options(review)) {
	case allow:
	case always:
		decision.Rules = review.Verdict.Rules
	case edits:
		s.app.SetMode(approval.ModeEdits)
		s.tellMode()
	case cancelled:
		if ctx.Err() == nil { // otherwise the step is ending already, and another turn may have begun
			s.app.Agent.Interrupt()
		}
		return
	default:
		decision.Accept = false
	}
	review.Answer <- decision
}

func (s *session) options(review *agent.Review) []sdk.PermissionOption {
	yes := "Allow"
	switch {
	case review.Kind == tools.Proposal:
		yes = "Accept the plan"
	case review.AsksToKeep():
		yes = "Keep the changes"
	case review.MetWall():
		yes = "Run it for real"
	}
	options := []sdk.PermissionOption{{OptionId: allow, Kind: sdk.PermissionOptionKindAllowOnce, Name: yes}}
	if rules := review.Verdict.Rules; len(rules) > 0 {
		name := "Always allow " + safetext.Visible(s.app.Secrets().MaskKnown(strings.Join(rules, ", ")))
		options = append(options, sdk.PermissionOption{OptionId: always, Kind: sdk.PermissionOptionKindAllowAlways, Name: name})
	}
	if review.Verdict.Mode == approval.ModeEdits {
		options = append(options, sdk.PermissionOption{OptionId: edits, Kind: sdk.PermissionOptionKindAllowAlways, Name: "Always allow edits in this conversation"})
	}
	return append(options, sdk.PermissionOption{OptionId: reject, Kind: sdk.PermissionOptionKindRejectOnce, Name: "Reject"})
}

// proposal is all that a review says besides its diffs.
func (s *session) proposal(review *agent.Review) []sdk.ToolCallContent {
	var facts []string
	add := func(format, fact string) {
		if fact != "" {
			facts = append(facts, fmt.Sprintf(format, fact))
		}
	}
	add("rein asks because: %s", review.Verdict.Reason)
	add("A sub-agent asks, whose task is: %s", review.Asker)
	add("It starts in %s.", review.Folder)
	if review.Background {
		facts = append(facts, "It goes on in the background.")
	}
	var output string
	if r := review.Rehearsed; r != nil {
		output = r.Output
		add("It ran in a sealed copy and ended with status %s. Nothing has changed yet.", strconv.Itoa(r.Status))
		add("It met a wall: %s. A yes runs it again, with no sandbox.", r.Wall)
		add("Git: %s", r.Git)
		if len(r.BuildOutput) > 0 {
			add("Build output in %s lands too.", words.Some(r.BuildOutput, 10))
		}
	}
	mask := s.app.Secrets().MaskKnown
	return slices.Concat(
		code(safetext.Visible(mask(cmp.Or(review.Command, review.Arguments)))), markdown(mask(review.Plan)),
		prose(mask(strings.Join(facts, "\n"))), code(output),
	)
}

// inquire puts a question of the model or of an MCP server to the user: as a form if the editor has those.
func (s *session) inquire(ctx context.Context, event agent.Event) {
	question, ask := *event.Question, s.pickAnswer
	if question.Asker != "" {
		question.Text = question.Asker + " asks: " + question.Text
	}
	if offered := s.offers.Elicitation; offered != nil && offered.Form != nil {
		ask = s.fillForm
	}
	if answer := ask(ctx, question); ctx.Err() == nil {
		question.Answer <- answer
	}
}

func (s *session) fillForm(ctx context.Context, question agent.Question) string {
	fields := map[string]sdk.ElicitationPropertySchema{"text": {String: &sdk.ElicitationPropertySchemaString{Title: new("Your own answer")}}}
	if len(question.Options) > 0 {
		fields["choice"] = sdk.ElicitationPropertySchema{String: &sdk.ElicitationPropertySchemaString{Title: new("Choose"), Enum: question.Options}}
	}
	response, err := s.editor.CreateElicitation(ctx, sdk.CreateElicitationRequest{Form: &sdk.CreateElicitationForm{
		Message: question.Text, Session: &sdk.ElicitationSessionScope{SessionId: s.id},
		RequestedSchema: sdk.ElicitationSchema{Type: "object", Properties: fields},
	}})
	if err != nil || response.Accept == nil {
		return ""
	}
	var parts []string
	for _, field := range []string{"choice", "text"} {
		if given := response.Accept.Content[field].String; given != nil {
			parts = append(parts, string(*given))
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// pickAnswer asks through a permission request, which takes no typed text.
func (s *session) pickAnswer(ctx context.Context, question agent.Question) string {
	answers := map[sdk.PermissionOptionId]string{later: laterAnswer}
	var options []sdk.PermissionOption
	for i, text := range question.Options {
		id := sdk.PermissionOptionId(strconv.Itoa(i + 1))
		answers[id] = text
		options = append(options, sdk.PermissionOption{OptionId: id, Kind: sdk.PermissionOptionKindAllowOnce, Name: safetext.Visible(text)})
	}
	if question.Asker == "" {
		options = append(options, sdk.PermissionOption{OptionId: later, Kind: sdk.PermissionOptionKindAllowOnce, Name: "Answer in my next message"})
	}
	return answers[s.confirm(ctx, "A question for you", prose(question.Text), options...)]
}

// confirm asks about something that is no step, under a call of its own. It adds the option that declines.
func (s *session) confirm(ctx context.Context, title string, content []sdk.ToolCallContent, options ...sdk.PermissionOption) sdk.PermissionOptionId {
	id := s.showPage(title, sdk.ToolCallStatusPending, content)
	options = append(options, sdk.PermissionOption{OptionId: reject, Kind: sdk.PermissionOptionKindRejectOnce, Name: "Skip"})
	picked := s.choose(ctx, sdk.ToolCallUpdate{ToolCallId: id, Title: sdk.PatchSet(title), Content: sdk.PatchSet(content)}, options)
	if ctx.Err() == nil { // otherwise the turn may be over
		s.send(sdk.UpdateToolCall(id, sdk.WithUpdateStatus(sdk.ToolCallStatusCompleted)))
	}
	return picked
}

// showPage shows content that belongs to no step. Only a call can carry that.
func (s *session) showPage(title string, status sdk.ToolCallStatus, content []sdk.ToolCallContent) sdk.ToolCallId {
	id := sdk.ToolCallId(rand.Text())
	s.send(sdk.StartToolCall(id, title, sdk.WithStartKind(sdk.ToolKindOther), sdk.WithStartStatus(status), sdk.WithStartContent(content)))
	return id
}
