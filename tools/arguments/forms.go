package arguments

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

// A translation says what some arguments of other assistants' tools mean here.
type translation struct {
	names string
	// honour sets the arguments that m stands for. It reports false if the tool cannot do what m asks.
	honour func(o *object, m member) bool
}

// put keeps value, which m stands for, under one of the object's own names. It reports false if there is no such name.
func (o *object) put(own string, m member, value jsonValue) bool {
	_, ok := o.schema.Properties[own]
	if ok {
		o.set(own, member{m.name, value})
	}
	return ok
}

func renamed(own, names string) translation {
	return translation{names, func(o *object, m member) bool { return o.put(own, m, m.value) }}
}

func inverted(own, names string) translation {
	return translation{names, func(o *object, m member) bool {
		flag, ok := decodeAs[bool](booleanType, m.value)
		return ok && o.put(own, m, Encode(!flag))
	}}
}

func inMilliseconds(own, names string) translation {
	return translation{names, func(o *object, m member) bool {
		count, ok := decodeAs[float64](numberType, m.value)
		return ok && o.put(own, m, Encode(count/1000))
	}}
}

// flagIf turns a flag on for the words in on, and off for those in off.
func flagIf(own, names, on, off string) translation {
	return translation{names, func(o *object, m member) bool {
		word, _ := decodeAs[string](stringType, m.value)
		among := func(list string) bool { return slices.Contains(plainNames(list), plainName(word)) }
		return (among(on) || among(off)) && o.put(own, m, Encode(among(on)))
	}}
}

func ignored(names string) translation {
	return translation{names, func(*object, member) bool { return true }}
}

// ignoredIf passes arguments whose value asks for what the tool does anyway.
func ignoredIf[T bool | int | string](usual T, names string) translation {
	return translation{names, func(_ *object, m member) bool {
		wanted := Encode(usual)
		value, ok := as(typeOf(wanted), m.value)
		return ok && strings.EqualFold(string(value), string(wanted))
	}}
}

// endLine is the last line to read, or -1 or 0 for the file's last.
func endLine(o *object, m member) bool {
	last, ok := decodeAs[int](integerType, m.value)
	first, _ := decodeAs[int](integerType, o.get("offset"))
	first = max(first, 1)
	if ok && last > 0 && last < first {
		o.fault("%q is before the first line, %d", m.name, first)
		return true
	}
	return ok && (last == -1 || last == 0 || last > 0 && o.put("limit", m, Encode(last-first+1)))
}

// lineRange is the first and the last line to read.
func lineRange(o *object, m member) bool {
	ends, _ := decodeAs[[]jsonValue](arrayType, m.value)
	return len(ends) == 2 && o.put("offset", m, ends[0]) && endLine(o, member{m.name, ends[1]})
}

// entireFile overrides the range, which Cursor's tool requires in every call.
func entireFile(o *object, m member) bool {
	entire, ok := decodeAs[bool](booleanType, m.value)
	for _, name := range []string{"offset", "limit"} {
		if i, given := o.index[name]; given && entire {
			o.members[i].value = Encode(0)
		}
	}
	return ok
}

// patchCommand is the call as Codex's shell tools take it: ["apply_patch", patch], or a command that holds the patch.
func patchCommand(o *object, m member) bool {
	if argv, _ := decodeAs[[]string](arrayType, m.value); len(argv) == 2 && argv[0] == "apply_patch" {
		return o.put("input", m, Encode(argv[1]))
	}
	command, err := reshape("run_cmd", "command", m.value)
	return err == nil && bytes.Contains(command, []byte("*** Begin Patch")) && o.put("input", m, command)
}

// stepText is a plan step's text, or its number. A description beside another text is left to be a remark.
func stepText(o *object, m member) bool {
	if typeOf(m.value) == numberType {
		return true
	}
	if plainName(m.name) == "description" && o.get("text") != nil {
		return false
	}
	return o.put("text", m, m.value)
}

// reshape gives a built-in tool's argument its usual form, if it came in another that is well known.
func reshape(tool, name string, value jsonValue) (jsonValue, error) {
	switch [2]string{tool, name} {
	case [2]string{"run_cmd", "command"}:
		if argv, _ := decodeAs[[]jsonValue](arrayType, value); len(argv) > 0 {
			line, err := commandLine(argv)
			return Encode(line), err
		}
	case [2]string{"run_cmd", "timeout"}, [2]string{"job", "wait"}: // "90s", "2m"
		text, _ := decode[string](value)
		if duration, err := time.ParseDuration(text); err == nil {
			return Encode(duration.Seconds()), nil
		}
		// Other assistants count it in milliseconds. As seconds 120000 is past the hour that rein waits, and no round time as 7200 is.
		if count, _ := decodeAs[int](integerType, value); count > 3600 && count%500 == 0 {
			return Encode(float64(count) / 1000), nil
		}
	case [2]string{"plan", "steps"}: // ["first", "second"]
		if steps, ok := decodeAs[[]string](arrayType, value); ok {
			objects := make([]jsonValue, len(steps))
			for i, text := range steps {
				objects[i] = objectOf([]member{{"text", Encode(text)}})
			}
			return Encode(objects), nil
		}
	}
	return value, nil
}

// commandLine writes a program and its arguments as a line that makes bash run just that.
func commandLine(values []jsonValue) (string, error) {
	argv := make([]string, len(values))
	for i, value := range values {
		var ok bool
		if argv[i], ok = decodeAs[string](stringType, value); !ok {
			return "", errors.New("must be a string")
		}
	}
	if len(argv) == 1 || len(argv) == 3 && path.Base(argv[0]) == "bash" && (argv[1] == "-c" || argv[1] == "-lc") {
		return argv[len(argv)-1], nil
	}
	for i, word := range argv {
		// Quoted, ["rm", "a", "&&", "ls", "b"] would remove b. Unquoted, it would not be a list of arguments.
		quoted, err := syntax.Quote(word, syntax.LangBash)
		if err != nil || slices.Contains(strings.Fields("&& || | |& & ; > >> < 2> 2>&1 &>"), word) {
			return "", fmt.Errorf("is a list in which %.40q is unclear; give the command as one string", word)
		}
		argv[i] = quoted
	}
	return strings.Join(argv, " "), nil
}
