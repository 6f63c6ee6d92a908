package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"rein/internal/testkit"

	"golang.org/x/net/dns/dnsmessage"
)

// fakeWeb is one local server, and a DNS server that knows only the names under loop.example, which lead to it.
type fakeWeb struct {
	fetcher
	*httptest.Server
	requests, queries atomic.Int32
}

func startWeb(t *testing.T, handler http.HandlerFunc) *fakeWeb {
	web := &fakeWeb{}
	web.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		web.requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(web.Close)
	dns, err := net.ListenPacket("udp", "127.0.0.1:0")
	testkit.Must(t, err)
	t.Cleanup(func() { dns.Close() })
	go web.answerNames(dns)
	web.fetcher = fetcher{timeout: time.Minute, lookupTime: time.Minute, proxy: through(nil), resolver: &net.Resolver{
		PreferGo: true,
		Dial: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("udp", dns.LocalAddr().String())
		},
	}}
	return web
}

func (web *fakeWeb) answerNames(dns net.PacketConn) {
	packet := make([]byte, 1500)
	for {
		n, from, err := dns.ReadFrom(packet)
		var m dnsmessage.Message
		if err != nil || m.Unpack(packet[:n]) != nil {
			return
		}
		web.queries.Add(1)
		m.Response, m.RecursionAvailable = true, true
		if q := m.Questions[0]; q.Type == dnsmessage.TypeA && strings.HasSuffix(q.Name.String(), "loop.example.") {
			m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}}}
		}
		answer, _ := m.Pack()
		_, _ = dns.WriteTo(answer, from)
	}
}

func through(proxy *url.URL) func(*url.URL) (*url.URL, error) {
	return func(*url.URL) (*url.URL, error) { return proxy, nil }
}

// asProxy sends every request to the local server as to a proxy, so that public names can be tried.
func (web *fakeWeb) asProxy() *fakeWeb {
	web.proxy = through(&url.URL{Scheme: "http", Host: web.Listener.Addr().String()})
	return web
}

func (web *fakeWeb) action(t *testing.T, address string, offset int) *Action {
	t.Helper()
	action, err := web.tool().Prepare(fmt.Sprintf(`{"url":%q,"offset":%d}`, address, offset))
	testkit.Must(t, err)
	return action
}

func runFetch(t *testing.T, action *Action) Result {
	t.Helper()
	result, err := action.Run(t.Context(), Grant{})
	if err != nil {
		return Result{Text: err.Error(), Failed: true}
	}
	return result
}

func TestFetchClassifiesHostsWithoutTheNetwork(t *testing.T) {
	web := startWeb(t, http.NotFound)
	for private, hosts := range map[bool]string{
		true: `localhost LOCALHOST.:3000 app.localhost ｌｏｃａｌｈｏｓｔ printer.local db.internal intranet 127.0.0.1 127.9.9.9:80 0.0.0.0 10.1.2.3
			172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 127.1 2130706433 0x7f.0.0.0x1 0177.0.0.1 docs.example@127.0.0.1
			[::1] [::] [fe80::1%25eth0] [fd00::1] [::ffff:10.0.0.1] [::127.0.0.1] [64:ff9b::a00:1]`,
		false: `docs.example localhost.example 127.0.0.1.example 例子.中国 localhost@docs.example 203.0.113.7 172.32.0.1 198.18.0.5 [2001:db8::1] [64:ff9b::cb00:7107]`,
	} {
		for host := range strings.FieldsSeq(hosts) {
			if action := web.action(t, "http://"+host+"/x", 0); action.Private != private {
				t.Errorf("%s: private is %v", host, action.Private)
			}
		}
	}
	for address, host := range map[string]string{
		"HTTPS://Docs.Example.:8443/a?b=c": "docs.example", "http://good.example@bad.example/": "bad.example", "http://ｂad。example": "bad.example",
	} {
		if action := web.action(t, address, 0); action.Host != host || action.Kind != Fetch {
			t.Errorf("%s: %+v", address, action)
		}
	}
	if title := web.action(t, " https://docs.example/a?b=c#d ", 0).Title; title != "https://docs.example/a?b=c#d" {
		t.Errorf("title %q", title)
	}
	for _, address := range []string{"", "docs.example/a", "file:///tmp/x", "ftp://docs.example", "http://", "http://./", "http://a b/"} {
		if _, err := web.tool().Prepare(fmt.Sprintf(`{"url":%q}`, address)); err == nil || !strings.Contains(err.Error(), "https://") {
			t.Errorf("%q: %v", address, err)
		}
	}
	if n := web.queries.Load(); n != 0 {
		t.Errorf("%d DNS queries before any verdict", n)
	}
}

func TestFetchAsksAgainWhenANameIsPrivate(t *testing.T) {
	hello := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html><h1>Hello</h1>") }
	for name, web := range map[string]*fakeWeb{"direct": startWeb(t, hello), "proxy": startWeb(t, hello).asProxy()} {
		first := web.action(t, strings.Replace(web.URL, "127.0.0.1", "loop.example", 1), 0)
		next := runFetch(t, first).Next
		if first.Private || next == nil || !next.Private || next.Title != first.Title || web.requests.Load() != 0 {
			t.Fatalf("%s: next %+v after %d requests", name, next, web.requests.Load())
		}
		if result := runFetch(t, next); result.Text != "# Hello" {
			t.Errorf("%s: %+v", name, result)
		}
	}
}

func TestFetchRedirects(t *testing.T) {
	web := startWeb(t, func(w http.ResponseWriter, r *http.Request) {
		switch to := r.URL.Query().Get("to"); {
		case to != "":
			http.Redirect(w, r, to, http.StatusFound)
		case r.URL.Path == "/loop":
			http.Redirect(w, r, map[string]string{"a.example": "//b.example/loop", "b.example": "//a.example/loop"}[r.Host], http.StatusFound)
		default:
			fmt.Fprint(w, r.Host+r.URL.Path)
		}
	}).asProxy()
	redirect := func(to string) Result { return runFetch(t, web.action(t, "http://a.example/?to="+to, 0)) }
	if result := redirect("/moved"); result.Text != "a.example/moved" || result.Next != nil {
		t.Errorf("within the host: %+v", result)
	}
	for to, private := range map[string]bool{"http://b.example/x": false, "http://a.example:81/x": false, web.URL + "/x": true} {
		before := web.requests.Load()
		next := redirect(to).Next
		if next == nil || next.Title != to || next.Private != private || web.requests.Load() != before+1 {
			t.Fatalf("%s: next is %+v", to, next)
		}
		if result := runFetch(t, next); "http://"+result.Text != to {
			t.Errorf("%s: %+v", to, result)
		}
	}
	if result := redirect("file:///tmp/x"); !result.Failed || result.Next != nil {
		t.Errorf("to a file: %+v", result)
	}
	result := redirect("/loop")
	for hops := 0; result.Next != nil && hops < 50; hops++ {
		result = runFetch(t, result.Next)
	}
	if !strings.Contains(result.Text, "gave up after 10 redirects") {
		t.Errorf("a loop: %+v", result)
	}
}

func TestFetchHonoursAllProxy(t *testing.T) {
	web := startWeb(t, http.NotFound)
	for name := range strings.FieldsSeq("HTTP_PROXY HTTPS_PROXY NO_PROXY ALL_PROXY") {
		t.Setenv(name, "")
		t.Setenv(strings.ToLower(name), "")
	}
	t.Setenv("all_proxy", web.URL)
	web.proxy = newFetcher().proxy
	if result := runFetch(t, web.action(t, "http://a.example/", 0)); web.requests.Load() != 1 {
		t.Errorf("the proxy was not asked: %+v", result)
	}
}

func TestFetchGivesALongPageInParts(t *testing.T) {
	page := strings.Repeat("中", 15_000) + strings.Repeat("a line\n", 8000)
	web := startWeb(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
	more := regexp.MustCompile(`\n\[\d+ more bytes: fetch again with offset (\d+)\]$`)
	var whole strings.Builder
	for {
		result := runFetch(t, web.action(t, web.URL, whole.Len()))
		if result.Failed || len(result.Text) > MaxResult || !utf8.ValidString(result.Text) {
			t.Fatalf("a part of %d bytes: %.100s", len(result.Text), result.Text)
		}
		whole.WriteString(more.ReplaceAllString(result.Text, ""))
		note := more.FindStringSubmatch(result.Text)
		if note == nil {
			break
		}
		if note[1] != fmt.Sprint(whole.Len()) {
			t.Fatalf("offset %s after %d bytes", note[1], whole.Len())
		}
	}
	if whole.String() != page {
		t.Error("the parts do not add up to the page")
	}
	if result := runFetch(t, web.action(t, web.URL, len(page))); !strings.Contains(result.Text, "past the end") {
		t.Errorf("%.100s", result.Text)
	}
}

func TestFetchFailures(t *testing.T) {
	hanging := make(chan struct{}, 2)
	web := startWeb(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/endless":
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat("x", 1<<20))
			}
		case "/short":
			w.Header().Set("Content-Length", "100")
		case "/picture":
			fmt.Fprint(w, "\x89PNG\r\n\x1a\n\x00")
		case "/hang":
			hanging <- struct{}{}
			<-r.Context().Done()
		default:
			http.Error(w, "no such page", http.StatusNotFound)
		}
	})
	for path, want := range map[string]string{"/endless": "limit of 10 MB", "/short": "broke off", "/picture": "not text (image/png)", "/": "HTTP 404 Not Found\nno such page"} {
		if result := runFetch(t, web.action(t, web.URL+path, 0)); !result.Failed || !strings.Contains(result.Text, want) {
			t.Errorf("%s: %.200s", path, result.Text)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-hanging; cancel() }()
	if _, err := web.action(t, web.URL+"/hang", 0).Run(ctx, Grant{}); !errors.Is(err, context.Canceled) {
		t.Errorf("interrupted: %v", err)
	}
	web.timeout = 20 * time.Millisecond
	if result := runFetch(t, web.action(t, web.URL+"/hang", 0)); !strings.Contains(result.Text, "took longer than 20ms") {
		t.Errorf("timed out: %+v", result)
	}
}
