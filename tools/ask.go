package tools

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Question is something that only the user can tell. They pick one of the options, or answer in their own words.
type Question struct {
	Text    string   `json:"question"`
	Options []string `json:"options,omitempty"`
}

// ErrNobodyThere is the answer to a question in a run that nobody attends.
var ErrNobodyThere = errors.New("nobody is there to answer")

const answerStart = "The user answered: "

// Answered reports whether a call was a question, and its result is the user's answer.
func Answered(tool, result string) bool {
	return tool == AskTool && strings.HasPrefix(result, answerStart)
}

// Ask returns the tool with which the model puts a question to the user.
func Ask() Tool {
	return Define(AskTool, "Ask the user what only they can decide.", func(question Question) (*Action, error) {
		if question.Text = strings.TrimSpace(question.Text); question.Text == "" {
			return nil, errors.New("the question is empty")
		}
		question.Options = slices.DeleteFunc(question.Options, func(option string) bool { return strings.TrimSpace(option) == "" })
		run := func(ctx context.Context, grant Grant) (Result, error) {
			answer, err := grant.Ask(ctx, question)
			switch answer = grant.Secrets.MaskTyped(answer); {
			case errors.Is(err, ErrNobodyThere):
				return Result{Text: "Nobody is there to answer. Make the safest choice yourself, and say what you assumed.", Summary: "nobody is there"}, nil
			case err != nil:
				return Result{}, err
			case answer == "":
				return Result{Text: "The user gave no answer.", Summary: "no answer"}, nil
			}
			return Result{Text: answerStart + answer, Summary: answer}, nil
		}
		return &Action{Kind: Internal, Title: question.Text, Run: run}, nil
	})
}
