// Package acp serves editors over the Agent Client Protocol, as a front on an [app.App].
//
// Each of the protocol's sessions is one conversation with an app of its own. The editor only shows and answers:
// rein writes every file itself, so the gate, the masks and undo work as they do on the screen.
package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"rein/app"
)

// The error codes of JSON-RPC.
const (
	codeInvalid = -32602
	codeFailed  = -32603
)

// server answers one editor.
type server struct {
	life    context.Context // ends when the editor has gone
	options app.Options
	editor  *sdk.AgentSideConnection

	mu       sync.Mutex // held while a session opens or closes, so that the end waits for both
	offers   sdk.ClientCapabilities
	sessions map[sdk.SessionId]*session
}

// Serve answers an editor until it goes away or ctx ends, and then ends all that was started.
// Each session has the options, in the folder that the editor names.
func Serve(ctx context.Context, options app.Options, in io.Reader, out io.Writer) error {
	life, end := context.WithCancel(ctx)
	s := &server{life: life, options: options, sessions: map[sdk.SessionId]*session{}}
	messages, feed := io.Pipe()
	s.editor = sdk.NewAgentSideConnection(s, out, messages)
	s.editor.SetLogger(slog.New(slog.DiscardHandler)) // it would quote messages, with their secrets
	go func() { feed.CloseWithError(copyMessages(feed, in)) }()
	select {
	case <-ctx.Done():
	case <-s.editor.Done():
	}
	end()

	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for id := range s.sessions {
		err = errors.Join(err, s.close(id))
	}
	return err
}

// failure gives an error, if there is one, the form in which editors show its text.
func failure(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.As(err, new(app.UsageError)):
		return invalid("%v", err)
	}
	return &sdk.RequestError{Code: codeFailed, Message: err.Error()}
}

func invalid[T any](format string, about T) error {
	return &sdk.RequestError{Code: codeInvalid, Message: fmt.Sprintf(format, about)}
}

func (s *server) Initialize(_ context.Context, request sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offers = request.ClientCapabilities
	return sdk.InitializeResponse{
		ProtocolVersion: 1,
		AgentInfo:       &sdk.Implementation{Name: "rein", Version: app.Version()},
		AuthMethods:     []sdk.AuthMethod{},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			McpCapabilities:    sdk.McpCapabilities{Http: true},
			PromptCapabilities: sdk.PromptCapabilities{Image: true, EmbeddedContext: true},
			SessionCapabilities: sdk.SessionCapabilities{
				List: &sdk.SessionListCapabilities{}, Resume: &sdk.SessionResumeCapabilities{}, Close: &sdk.SessionCloseCapabilities{},
			},
		},
	}, nil
}

// project opens the workspace that the editor names.
func (s *server) project(folder string, open func(app.Options) (*app.Project, error)) (*app.Project, error) {
	if !filepath.IsAbs(folder) {
		return nil, invalid("the workspace must be an absolute path, and %q is none", folder)
	}
	options := s.options
	options.Dir = folder
	project, err := open(options)
	return project, failure(err)
}

// open starts a session on a saved conversation, or on a new one if id is empty.
func (s *server) open(ctx context.Context, id sdk.SessionId, folder string, servers []sdk.McpServer) (*session, error) {
	project, err := s.project(folder, app.Open)
	if err != nil {
		return nil, err
	}
	addServers(project.Settings, servers)

	s.mu.Lock()
	defer s.mu.Unlock()
	if err := errors.Join(s.life.Err(), s.close(id)); err != nil { // a conversation can be open only once
		return nil, failure(err)
	}
	opened := &session{life: s.life, editor: s.editor, offers: s.offers, id: id, folder: folder}
	if err := opened.start(project); err != nil {
		return nil, failure(err)
	}
	s.sessions[opened.id] = opened
	context.AfterFunc(ctx, opened.offerCommands) // ctx ends once the response is out: only then does the editor know the session
	return opened, nil
}

// close ends a session, if it is open. It needs s.mu.
func (s *server) close(id sdk.SessionId) error {
	open := s.sessions[id]
	if open == nil {
		return nil
	}
	delete(s.sessions, id)
	return open.app.Close()
}

func (s *server) session(id sdk.SessionId) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if open := s.sessions[id]; open != nil {
		return open, nil
	}
	return nil, invalid("conversation %q is not open: load it, or start a new one", id)
}

func (s *server) NewSession(ctx context.Context, request sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	opened, err := s.open(ctx, "", request.Cwd, request.McpServers)
	if err != nil {
		return sdk.NewSessionResponse{}, err
	}
	return sdk.NewSessionResponse{SessionId: opened.id, Modes: opened.modes()}, nil
}

func (s *server) LoadSession(ctx context.Context, request sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	opened, err := s.open(ctx, request.SessionId, request.Cwd, request.McpServers)
	if err != nil {
		return sdk.LoadSessionResponse{}, err
	}
	opened.replay()
	return sdk.LoadSessionResponse{Modes: opened.modes()}, nil
}

func (s *server) ResumeSession(ctx context.Context, request sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	opened, err := s.open(ctx, request.SessionId, request.Cwd, request.McpServers)
	if err != nil {
		return sdk.ResumeSessionResponse{}, err
	}
	return sdk.ResumeSessionResponse{Modes: opened.modes()}, nil
}

func (s *server) CloseSession(_ context.Context, request sdk.CloseSessionRequest) (sdk.CloseSessionResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return sdk.CloseSessionResponse{}, failure(s.close(request.SessionId))
}

// ListSessions lists one workspace's conversations: by default those of the folder in which rein started.
func (s *server) ListSessions(_ context.Context, request sdk.ListSessionsRequest) (sdk.ListSessionsResponse, error) {
	listed := sdk.ListSessionsResponse{Sessions: []sdk.SessionInfo{}}
	folder, _ := filepath.Abs(s.options.Dir) // if this fails, the folder is refused below
	if request.Cwd != nil {
		folder = *request.Cwd
	}
	project, err := s.project(folder, app.OpenRecords)
	if err != nil {
		return listed, err
	}
	defer project.Secrets().Close()
	saved, err := project.Conversations()
	for _, each := range saved {
		listed.Sessions = append(listed.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(each.ID), Cwd: folder,
			Title: new(project.Secrets().Mask(each.Title)), UpdatedAt: new(each.Updated.Format(time.RFC3339)),
		})
	}
	return listed, failure(err)
}

func (s *server) Prompt(ctx context.Context, request sdk.PromptRequest) (sdk.PromptResponse, error) {
	open, err := s.session(request.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	reason, err := open.answer(ctx, request.Prompt)
	if ctx.Err() != nil {
		return sdk.PromptResponse{StopReason: sdk.StopReasonCancelled}, nil
	} else if err != nil {
		return sdk.PromptResponse{}, failure(errors.New(open.app.Secrets().Mask(err.Error())))
	}
	return sdk.PromptResponse{StopReason: reason}, nil
}

// Cancel has nothing to do, since the library ends the prompt's context.
func (*server) Cancel(context.Context, sdk.CancelNotification) error { return nil }

func (s *server) SetSessionMode(_ context.Context, request sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	open, err := s.session(request.SessionId)
	if err == nil {
		err = open.setMode(request.ModeId)
	}
	return sdk.SetSessionModeResponse{}, err
}

// The library wants these too. Initialize offers none of them.

func (*server) Authenticate(context.Context, sdk.AuthenticateRequest) (sdk.AuthenticateResponse, error) {
	return sdk.AuthenticateResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodAuthenticate)
}

func (*server) Logout(context.Context, sdk.LogoutRequest) (sdk.LogoutResponse, error) {
	return sdk.LogoutResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (*server) DeleteSession(context.Context, sdk.DeleteSessionRequest) (sdk.DeleteSessionResponse, error) {
	return sdk.DeleteSessionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionDelete)
}

func (*server) SetSessionConfigOption(context.Context, sdk.SetSessionConfigOptionRequest) (sdk.SetSessionConfigOptionResponse, error) {
	return sdk.SetSessionConfigOptionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionSetConfigOption)
}
