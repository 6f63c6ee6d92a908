package llm

import "strings"

const thinkOpen, thinkClose = "<think>", "</think>"

// thinkSplitter sends a leading <think> block to thought and all else to text, wherever the pieces break.
// A later tag is ordinary text: the model may be writing about one.
type thinkSplitter struct {
	thought, text func(string)
	held          string // what may be the start of a tag
	state         thinkState
}

type thinkState int

const (
	beforeThink thinkState = iota
	inThink
	afterThink
	inAnswer
)

func (s *thinkSplitter) write(piece string) {
	piece, s.held = s.held+piece, ""
	switch s.state {
	case beforeThink:
		start := strings.TrimLeft(piece, " \t\r\n")
		near := len(piece)-len(start) < maxHeld
		if rest, ok := strings.CutPrefix(start, thinkOpen); ok && near {
			s.state = inThink
			s.write(rest)
		} else if strings.HasPrefix(thinkOpen, start) && near {
			s.held = piece
		} else {
			s.state = inAnswer
			s.text(piece)
		}
	case inThink:
		thought, rest, closed := strings.Cut(piece, thinkClose)
		if at := strings.LastIndexByte(piece, '<'); !closed && at >= 0 && strings.HasPrefix(thinkClose, piece[at:]) {
			thought, s.held = piece[:at], piece[at:]
		}
		s.thought(thought)
		if closed {
			s.state = afterThink
			s.write(rest)
		}
	case afterThink:
		if piece = strings.TrimLeft(piece, " \t\r\n"); piece != "" {
			s.state = inAnswer
			s.text(piece)
		}
	case inAnswer:
		s.text(piece)
	}
}

// endBlock passes on blank text that was held back, so that it stays in the block that it came in.
func (s *thinkSplitter) endBlock() {
	if s.state == beforeThink && isBlank(s.held) {
		s.text(s.held)
		s.held = ""
	}
}

func (s *thinkSplitter) flush() {
	if s.state == inThink {
		s.thought(s.held)
	} else {
		s.text(s.held)
	}
}

// splitUnopenedThink finds the reasoning of a model whose chat template wrote the opening tag for it.
func splitUnopenedThink(text string) (thought, answer string) {
	thought, answer, closed := strings.Cut(text, "\n"+thinkClose+"\n")
	if !closed || strings.Contains(thought, thinkOpen) || strings.Count(thought, "```")%2 == 1 {
		return "", text
	}
	return thought, strings.TrimLeft(answer, "\n")
}
