package acp

import (
	sdk "github.com/coder/acp-go-sdk"

	"rein/approval"
)

// planMode lies over the approval mode, which holds again once a plan is accepted.
const planMode sdk.SessionModeId = "plan"

func (s *session) mode() sdk.SessionModeId {
	if s.app.Agent.Planning() {
		return planMode
	}
	return sdk.SessionModeId(s.app.Mode())
}

func (s *session) modes() *sdk.SessionModeState {
	return &sdk.SessionModeState{CurrentModeId: s.mode(), AvailableModes: []sdk.SessionMode{
		{Id: sdk.SessionModeId(approval.ModeAsk), Name: "Ask", Description: new("Asks before every change")},
		{Id: sdk.SessionModeId(approval.ModeEdits), Name: "Edits", Description: new("Edits files unasked")},
		{Id: sdk.SessionModeId(approval.ModeAll), Name: "All", Description: new("Asks only for sensitive things")},
		{Id: planMode, Name: "Plan", Description: new("Changes nothing until you accept a plan")},
	}}
}

func (s *session) setMode(id sdk.SessionModeId) error {
	if id != planMode {
		mode, err := approval.ParseMode(string(id))
		if err != nil {
			return invalid("there is no mode %q: choose ask, edits, all or plan", id)
		}
		s.app.SetMode(mode)
	}
	s.app.Agent.SetPlanning(id == planMode)
	s.tellMode()
	return nil
}

// tellMode sends the mode if it has changed.
func (s *session) tellMode() {
	s.modeMu.Lock()
	defer s.modeMu.Unlock()
	if mode := s.mode(); mode != s.modeTold {
		s.modeTold = mode
		s.send(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: mode}})
	}
}
