package acp

import (
	sdk "github.com/coder/acp-go-sdk"

	"rein/approval"
	"rein/internal/words"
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
	state := &sdk.SessionModeState{CurrentModeId: s.mode()}
	add := func(id sdk.SessionModeId, about string) {
		state.AvailableModes = append(state.AvailableModes, sdk.SessionMode{Id: id, Name: words.Capital(string(id)), Description: new(words.Capital(about))})
	}
	for _, mode := range approval.Modes {
		add(sdk.SessionModeId(mode), mode.About())
	}
	add(planMode, "changes nothing until you accept a plan")
	return state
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
