package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"golang.org/x/oauth2"

	"rein/internal/stored"
)

const tokensVersion = 1

// TokenFile is the path of the private file that holds the sign-ins of all workspaces.
type TokenFile string

type tokenDocument struct {
	Version int      `json:"version"`
	SignIns []signIn `json:"sign_ins"`
}

// signIn is what is kept for one server. It goes by the URL, since any workspace may give its own server any name.
type signIn struct {
	URL string `json:"url"`

	AccessToken  string    `json:"access_token,omitempty"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	Expiry       time.Time `json:"expiry,omitzero"`

	// These are what a refresh needs.
	Endpoint     string           `json:"endpoint,omitempty"`
	Resource     string           `json:"resource,omitempty"`
	ClientID     string           `json:"client_id,omitempty"`
	ClientSecret string           `json:"client_secret,omitempty"`
	Style        oauth2.AuthStyle `json:"style,omitempty"`

	// The next sign-in asks for these scopes again, and for what the server has demanded since in a WWW-Authenticate header.
	Scopes    []string `json:"scopes,omitempty"`
	Challenge []string `json:"challenge,omitempty"`
}

func (in *signIn) take(token *oauth2.Token) {
	in.AccessToken, in.RefreshToken, in.Expiry = token.AccessToken, token.RefreshToken, token.Expiry
}

func (in *signIn) expired() bool {
	return !(&oauth2.Token{AccessToken: in.AccessToken, Expiry: in.Expiry}).Valid()
}

func (f TokenFile) read() ([]signIn, error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var doc tokenDocument
	if err = json.Unmarshal(data, &doc); doc.Version != tokensVersion && doc.Version != 0 {
		return nil, stored.OtherFormat(string(f), doc.Version, tokensVersion)
	} else if err != nil {
		return nil, fmt.Errorf("%s is damaged: delete it and sign in again", f)
	}
	return doc.SignIns, nil
}

// find returns the sign-in for a URL, which has no token if there is none.
func (f TokenFile) find(url string) (signIn, error) {
	all, err := f.read()
	in, _ := takeOut(all, url)
	return in, err
}

func takeOut(all []signIn, url string) (in signIn, others []signIn) {
	at := slices.IndexFunc(all, func(in signIn) bool { return in.URL == url })
	if at < 0 {
		return signIn{URL: url}, all
	}
	return all[at], slices.Concat(all[:at], all[at+1:])
}

// update changes a sign-in under a lock that all reins share. One that is left with nothing of use is dropped.
func (f TokenFile) update(url string, change func(*signIn) error) (signIn, error) {
	lock, err := stored.Lock(string(f)+".lock", 2*signInRequestTime)
	if err != nil {
		return signIn{}, fmt.Errorf("cannot lock %s: %w", f, err)
	}
	defer lock.Close()
	all, err := f.read()
	if err != nil {
		return signIn{}, err
	}
	in, all := takeOut(all, url)
	if err := change(&in); err != nil {
		return signIn{}, err
	}
	if in.AccessToken != "" || len(in.Scopes)+len(in.Challenge) > 0 {
		all = append(all, in)
	}
	data, err := json.MarshalIndent(tokenDocument{tokensVersion, all}, "", "  ")
	if err != nil {
		return signIn{}, err
	}
	return in, stored.Replace(string(f), append(data, '\n'))
}

// Has reports whether there is a token for the server at a URL.
func (f TokenFile) Has(url string) bool {
	in, _ := f.find(url)
	return in.AccessToken != ""
}

// Forget deletes all that is kept for the server at a URL.
func (f TokenFile) Forget(url string) error {
	_, err := f.update(url, func(in *signIn) error { *in = signIn{}; return nil })
	return err
}
