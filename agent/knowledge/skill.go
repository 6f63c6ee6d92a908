package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"rein/internal/llm"
	"rein/tools"
)

const (
	maxSkills      = 200
	maxName        = 200
	maxDescription = 3 << 10 // 1,024 Chinese characters
)

// Skill is a folder of instructions for one kind of task.
type Skill struct {
	Name, Description string

	manual bool // only the user calls it, so the prompt does not list it
	path   string
	source source
}

func (l *loader) addSkills(from source, dir string) {
	entries, _ := os.ReadDir(dir) // most of these folders do not exist
	for _, entry := range entries {
		path, text := l.readFirst(from, filepath.Join(dir, entry.Name()), []string{"SKILL.md", "skill.md"})
		if text == "" {
			continue
		}
		matter, body, err := splitFrontMatter(text)
		if err != nil {
			l.notice("%s is not loaded: %v.", from.show(path), err)
			continue
		}
		name := strings.Join(strings.Fields(cmp.Or(matter.get("name"), entry.Name())), "-")
		if _, taken := findSkill(l.skills, name); taken {
			continue
		}
		if len(l.skills) == maxSkills {
			l.notice("Only %d skills are loaded: %s and those after it in its folder are left out.", maxSkills, from.show(path))
			return
		}
		l.skills = append(l.skills, Skill{
			Name: tools.Clip(name, maxName), Description: matter.description(body),
			manual: strings.EqualFold(matter.get("disable-model-invocation"), "true"), path: path, source: from,
		})
	}
}

func listSkills(skills []Skill) string {
	var list strings.Builder
	for _, skill := range skills {
		if !skill.manual {
			fmt.Fprintf(&list, "\n- %s: %s", skill.Name, skill.Description)
		}
	}
	if list.Len() == 0 {
		return ""
	}
	return "\n\nWhen a task matches one of these skills, load it with the skill tool first." + list.String()
}

func findSkill(skills []Skill, name string) (Skill, bool) {
	i := slices.IndexFunc(skills, func(s Skill) bool { return strings.EqualFold(s.Name, strings.Trim(name, " /")) })
	if i < 0 {
		return Skill{}, false
	}
	return skills[i], true
}

type skillArgs struct {
	Name string `json:"name"`
}

// SkillCalls returns the call that loads a skill if the message starts with its /NAME, and otherwise nothing.
func SkillCalls(skills []Skill, message string) []llm.Call {
	word := firstWord(message)
	skill, ok := findSkill(skills, word)
	if !ok || !strings.HasPrefix(word, "/") {
		return nil
	}
	return []llm.Call{tools.NewCall(tools.SkillTool, skillArgs{skill.Name})}
}

func firstWord(message string) string {
	return message[:strings.IndexFunc(message+" ", unicode.IsSpace)]
}

// Tools returns the skill tool, or nothing when there are no skills.
func (k Knowledge) Tools() []tools.Tool {
	if len(k.Skills) == 0 {
		return nil
	}
	return []tools.Tool{tools.Define(tools.SkillTool, "Load a skill's instructions by its name.", func(args skillArgs) (*tools.Action, error) {
		skill, ok := findSkill(k.Skills, args.Name)
		if !ok {
			return nil, fmt.Errorf("there is no skill named %q; the system prompt lists the skills", args.Name)
		}
		return &tools.Action{Kind: tools.Internal, Title: skill.Name, Run: func(context.Context, tools.Grant) (tools.Result, error) {
			text, err := skill.instructions()
			return tools.Result{Text: text, Summary: skill.source.show(skill.path)}, err
		}}, nil
	}).SideBySide()}
}

// instructions reads the skill's body as it is now, and says where its other files are.
func (s Skill) instructions() (string, error) {
	file := s.source.show(s.path)
	body, _, err := s.source.read(s.path)
	if err == nil {
		_, body, err = splitFrontMatter(body)
	}
	if err != nil {
		return "", fmt.Errorf("cannot load %s: %w", file, err)
	}
	head := fmt.Sprintf("Skill %s. The files that it names are in %s/\n\n", s.Name, s.source.show(filepath.Dir(s.path)))
	rest := fmt.Sprintf("\n[Cut here. Read the rest in %s]", file)
	if text := head + body; len(text) <= tools.MaxResult {
		return text, nil
	}
	return tools.Clip(head+body, tools.MaxResult-len(rest)) + rest, nil
}
