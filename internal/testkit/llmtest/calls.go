package llmtest

// Calling is a reply with calls, and the text before them.
func Calling(text string, calls ...Call) Reply { return Reply{Text: text, Calls: calls} }

// Read calls read_file.
func Read(path string) Call { return Tool("read_file", Args{"path": path}) }

// Write calls write_file.
func Write(path, content string) Call {
	return Tool("write_file", Args{"path": path, "content": content})
}

// Edit calls edit_file.
func Edit(path, from, to string) Call {
	return Tool("edit_file", Args{"path": path, "old_text": from, "new_text": to})
}

// Run calls run_cmd.
func Run(command string) Call { return Tool("run_cmd", Args{"command": command}) }

// Delegate calls delegate.
func Delegate(task string) Call { return Tool("delegate", Args{"task": task}) }

// Plan calls plan with steps, of which the first done are ticked.
func Plan(done int, steps ...string) Call {
	var list []Args
	for i, text := range steps {
		list = append(list, Args{"text": text, "done": i < done})
	}
	return Tool("plan", Args{"steps": list})
}
