package composer

// Recall walks through earlier prompts and back to the draft that was being written.
type Recall struct {
	Prompts []string // oldest first
	back    int      // how far from the draft
	draft   string
}

// Add appends a prompt, unless it is the last already.
func (r *Recall) Add(text string) {
	r.back = 0
	if len(r.Prompts) == 0 || r.Prompts[len(r.Prompts)-1] != text {
		r.Prompts = append(r.Prompts, text)
	}
}

// Move shows the prompt that is a number of places earlier, or later if negative.
func (r *Recall) Move(in *Input, places int) {
	back := r.back + places
	if back < 0 || back > len(r.Prompts) {
		return
	}
	if r.back == 0 {
		r.draft = in.Text()
	}
	if r.back = back; back == 0 {
		in.Set(r.draft)
	} else {
		in.Set(r.Prompts[len(r.Prompts)-back])
	}
}
