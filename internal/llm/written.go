package llm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"rein/internal/lazy"
)

// A writtenCall is a call that stands in the text of a reply, in the markup that the model was trained on.
// It gets there when the server has no parser for that markup, or the parser fails.
type writtenCall struct {
	name       string
	args       string // empty if they cannot be read
	start, end int
}

// Parts of the patterns below. DeepSeek's bars come singly or in pairs, and in either width.
const (
	bars      = `[|｜]{1,2}`
	tagPrefix = `(?:` + bars + `\s*DSML\s*` + bars + `\s*|\w+:)?`
	toolsName = `(?:functions\.|default_api[.:])?([\w-]+)`

	wrapperTag   = `</?` + tagPrefix + `(?:tool_calls?|tool_use|tool_code|function_calls?|function|invoke|parameter)>`
	wrapperToken = `<` + bars + `(?:tool.calls.(?:section.)?begin|tool.calls?.(?:section.)?end|python_tag|call)` + bars + `>`
)

// maxOpening is how far into a call its tool's name may stand.
const maxOpening = 300

// A callForm is one way to open a call. The pattern's group is the tool's name, and the arguments follow that.
type callForm struct {
	pattern *regexp.Regexp
	// ambiguous means that an answer could look like this, so the name must be that of a tool on offer.
	ambiguous bool
}

var callForms = sync.OnceValue(func() []callForm {
	form := func(pattern string, ambiguous bool) callForm {
		return callForm{regexp.MustCompile(`^` + pattern), ambiguous}
	}
	return []callForm{
		form(`<`+tagPrefix+`(?:invoke|tool_call|tool_use)\s+name=["']`+toolsName, false),                                 // DeepSeek, Claude, MiniMax
		form(`<function=`+toolsName+`>`, false),                                                                          // Qwen3-Coder, Llama
		form(`<`+bars+`tool.call.begin`+bars+`>\s*(?:function<[^>]*>)?`+toolsName, false),                                // DeepSeek V3, Kimi
		form(`<(?:\|?tool_call|start_function_call)>\n?(?:call:)?`+toolsName+`\s*(?:<arg_key>|</tool_call|[{(])`, false), // GLM, Gemma
		form(toolsName+`\s*<arg_key>`, false),                                                                            // GLM, less its first tag
		form(`\[TOOL_CALLS\]\s*`+toolsName+`(?:\[ARGS\]|\{)`, false),                                                     // Mistral
		form(`(?:<\|channel\|>|assistant|commentary|\s)*to=functions\.([\w-]+)`, false),                                  // gpt-oss
		form(`<(?:function|tool|use_tool)\s+name=["']`+toolsName, true),
		form(`<`+toolsName+`>\s*[<{]`, true),
		form(`(?:\[|print\()?`+toolsName+`\((?:\{|\w+=)`, true),
		form(`(?:call:)?`+toolsName+`(?::\d+)? ?\{(?:"|\w+:)`, true),                     // Kimi and Gemini, less their tokens
		form(`\[(?i:tool[ _]call|call(?:ing|ed) (?:tool|function)):? *`+toolsName, true), // as a relay writes the history
		form(`Action: *`+toolsName+`\s+Action Input:`, true),
		form(`\{\s*["']name["']\s*:\s*["']`+toolsName+`["']\s*,\s*["'](?:arguments|parameters)`, true), // JSON that is broken
	}
})

// callWrappers matches the tags that stand around calls, between them, or are left of them.
var callWrappers = lazy.Regexp(`^(?:(?:` + wrapperTag + `|` + wrapperToken + `|\[TOOL_CALLS\])\s*)+`)

// findCalls returns the first call that is written in text, and those that follow it at once.
// What stands in code or in a quotation is an example, and no call.
func findCalls(text string, tools []Tool) (calls []writtenCall) {
	finder := callFinder{text: text, tools: tools}
	for at, startsLine := range placesInProse(text) {
		call, found := finder.callAt(at, startsLine)
		for found {
			calls = append(calls, call)
			next := strings.TrimLeft(text[call.end:], " \t\r\n,")
			call, found = finder.callAt(len(text)-len(next), true)
			found = found && len(calls) <= maxParts
		}
		if calls != nil {
			return calls
		}
	}
	return nil
}

type callFinder struct {
	text  string
	tools []Tool
	read  int // the end of the last JSON that held no call, inside which there is none either
}

// callAt reads a call that starts at a place, with the tags around it.
func (f *callFinder) callAt(start int, startsLine bool) (call writtenCall, found bool) {
	rest := f.text[start:]
	if start < f.read || !mayOpenCall(rest) {
		return call, false
	}
	if call, found = f.bareCallAt(start, false, startsLine); !found {
		wrappers := callWrappers().FindString(rest)
		if wrappers == "" {
			return call, false
		}
		inside := rest[len(wrappers):]
		if call, found = f.bareCallAt(start+len(wrappers), true, true); !found {
			// Tags that hold no readable call are still an attempt at one, unless a sentence merely names them.
			call.end, found = len(f.text), strings.HasPrefix(inside, "{") || startsLine && (inside == "" || inside[0] == '<')
			f.read = start + len(wrappers)
		}
	}
	call.start = start
	call.end += len(closingTags().FindString(f.text[call.end:]))
	return call, found
}

// closingTags matches what may follow a call's arguments and still belongs to it.
var closingTags = lazy.Regexp("^(?:\\s*(?:[\\])]|</[^<>]+>|(?:```)?<" + bars + `[^<>]*(?:end|call)` + bars + `>))*`)

// sentenceGoesOn matches what follows a tool's name that is only mentioned, as in "<function=f> opens a call" or "glob(path=p) lists".
var sentenceGoesOn = lazy.Regexp(`^(?:["']?>|\([^(){\n]*\)) \pL`)

// mayOpenCall spares an ordinary line the patterns.
func mayOpenCall(text string) bool {
	text = text[:min(len(text), maxOpening)]
	return strings.ContainsAny(text, "<{[=") || strings.HasPrefix(text, patchBegin) || strings.HasPrefix(text, "Action:")
}

// bareCallAt reads a call that starts at a place. With wrapped, tags have already said that it is one.
func (f *callFinder) bareCallAt(start int, wrapped, startsLine bool) (writtenCall, bool) {
	rest := f.text[start:]
	if body, ok := strings.CutPrefix(rest, patchBegin); ok && strings.HasPrefix(strings.TrimSpace(body), "***") {
		if at := strings.Index(rest, "\n"+patchEnd); at >= 0 {
			rest = rest[:at+1+len(patchEnd)]
		}
		return writtenCall{name: PatchTool, args: rest, end: start + len(rest)}, true
	}
	if list := strings.TrimLeft(rest[:min(len(rest), maxOpening)], "[ \r\n"); strings.HasPrefix(list, "{") {
		at := start + strings.IndexByte(rest, '{')
		object, size := leadingJSON(f.text[at:])
		f.read = at + size
		if object != "" {
			name, args := callInJSON(object)
			after, _, _ := strings.Cut(f.text[f.read:min(len(f.text), f.read+maxOpening)], "\n")
			inSentence := !startsLine && strings.Trim(after, "], \r") != "" && after[0] != '<'
			// A tool's name may be a plain word, and {"action": "plan", "input": "x"} an answer.
			likeCall := strings.HasPrefix(args, "{") || args != "" && strings.Contains(name, "_")
			found := name != "" && (wrapped || likeCall && f.offers(name) && !inSentence)
			return writtenCall{name: name, args: cmp.Or(args, "{}"), end: f.read}, found
		}
	}
	for _, form := range callForms() {
		match := form.pattern.FindStringSubmatchIndex(rest[:min(len(rest), maxOpening)])
		if match == nil || !wrapped && sentenceGoesOn().MatchString(rest[match[3]:min(len(rest), maxOpening)]) {
			continue
		}
		if name := rest[match[2]:match[3]]; !form.ambiguous || wrapped || f.offers(name) {
			args, size := writtenArgs(rest[match[3]:], toolNamed(f.tools, name))
			return writtenCall{name: name, args: args, end: start + match[3] + size}, true
		}
	}
	return writtenCall{}, false
}

func (f *callFinder) offers(name string) bool {
	return slices.Contains(editingTools, name) || toolNamed(f.tools, meantTool(name, f.tools)).Name != ""
}

// toolNamed returns the tool of that name, or else of that name in another letter case, or else the zero Tool.
func toolNamed(tools []Tool, name string) Tool {
	at := slices.IndexFunc(tools, func(tool Tool) bool { return tool.Name == name })
	if at < 0 {
		at = slices.IndexFunc(tools, func(tool Tool) bool { return strings.EqualFold(tool.Name, name) })
	}
	if at < 0 {
		return Tool{}
	}
	return tools[at]
}
