package arguments

import (
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Models are trained on other assistants' tools, and send those tools' arguments. This file lists what they mean.
// Names are separated by spaces, and each stands for its snake, camel and kebab forms.

// synonyms are names that mean the same in any tool, an MCP server's too.
var synonyms = [...]string{
	"path file_path file filename target_file absolute_path relative_path",
	"old_text old_string old_str",
	"new_text new_string new_str",
	"content contents file_text file_content",
	"command cmd command_line",
	"cwd workdir working_dir working_directory",
	"url uri",
}

const (
	folderNames = "dir directory folder dir_path directory_path folder_path target_directory relative_workspace_path search_path search_directory"
	// remarks say why a call is made.
	remarks = "explanation justification reasoning rationale thought task_progress"
	// builtInRemarks could be data to a server, such as an issue's description, but not to rein's own tools.
	builtInRemarks = "description reason purpose intent comment note why"
	// flagsThatAskForNothing are off unless they are asked for. Any other false may forbid something, as "overwrite": false does.
	flagsThatAskForNothing = "append prepend dry_run force verbose debug quiet multiline invert invert_match whole_word backup " +
		"background run_in_background interactive tty pty login sudo requires_approval require_user_approval no_ignore"
)

// translationsFor returns what the arguments that a tool lacks mean to it, in the order in which they are tried.
func translationsFor(builtIn string) []translation {
	all := append(ownTranslations(builtIn), ignored(remarks), ignoredIf(false, flagsThatAskForNothing))
	if builtIn != "" {
		all = append(all, ignored(builtInRemarks))
	}
	return all
}

func ownTranslations(tool string) []translation {
	switch tool {
	case "list_dir":
		return []translation{renamed("path", folderNames), ignoredIf(false, "recursive"), ignoredIf(1, "depth max_depth")}
	case "read_file":
		return []translation{
			renamed("offset", "start_line line_start from_line first_line start_line_one_indexed line_offset"),
			renamed("limit", "max_lines num_lines n_lines line_count lines"),
			{"end_line line_end to_line last_line end_line_one_indexed end_line_one_indexed_inclusive", endLine},
			{"view_range line_range", lineRange},
			{"should_read_entire_file", entireFile},
			ignoredIf("view", "command"), ignoredIf("utf-8", "encoding"),
		}
	case "glob":
		return []translation{
			renamed("pattern", "glob glob_pattern file_pattern"), renamed("path", folderNames+" cwd"), renamed("limit", "head_limit max_results"),
			ignoredIf(true, "recursive respect_git_ignore case_sensitive"),
		}
	case "grep":
		return []translation{
			renamed("pattern", "regex regexp query search_pattern"), renamed("path", folderNames+" cwd"),
			renamed("glob", "include includes include_pattern file_pattern glob_pattern file_glob"),
			renamed("ignore_case", "-i case_insensitive insensitive"), inverted("ignore_case", "case_sensitive"),
			renamed("context", "-C context_lines"), renamed("before", "-B before_context"), renamed("after", "-A after_context"),
			renamed("files_only", "-l files_with_matches names_only"), flagIf("files_only", "output_mode", "files_with_matches", "content"),
			renamed("literal", "-F fixed_strings"), inverted("literal", "is_regex is_regexp use_regex"),
			renamed("limit", "head_limit max_results max_matches total_max_matches"),
			ignored("-n line_numbers"), ignoredIf(true, "-r recursive respect_git_ignore"), ignoredIf(0, "offset"),
		}
	case "write_file":
		return []translation{
			renamed("content", "text code"), ignored("line_count"), ignoredIf("create", "command"),
			ignoredIf(true, "overwrite create_dirs create_directories"), ignoredIf("overwrite", "mode"), ignoredIf("w", "mode"),
		}
	case "edit_file":
		return []translation{
			renamed("old_text", "old old_content search find"), renamed("new_text", "new new_content replace replacement"),
			renamed("replace_all", "all allow_multiple"), flagIf("replace_all", "expected_replacements", "", "1"),
			ignored("instruction instructions"), ignoredIf("str_replace", "command"),
		}
	case "apply_patch":
		return []translation{renamed("input", "patch patch_text diff content"), {"command cmd", patchCommand}}
	case "run_cmd":
		return []translation{
			renamed("command", "script"), renamed("cwd", folderNames),
			renamed("timeout", "timeout_seconds timeout_secs timeout_sec timeout_s"), inMilliseconds("timeout", "timeout_ms timeout_millis"),
			renamed("background", "run_in_background is_background in_background"), inverted("background", "blocking"),
			renamed("unsandboxed", "dangerously_disable_sandbox with_escalated_permissions"),
			flagIf("unsandboxed", "sandbox_permissions", "require_escalated", "use_default"),
			ignoredIf("bash", "shell"), ignoredIf("/bin/bash", "shell"),
		}
	case "job":
		return []translation{
			renamed("id", "job job_id bash_id shell_id task_id session_id"), renamed("stop", "kill terminate"),
			renamed("wait", "wait_seconds timeout timeout_seconds"), inMilliseconds("wait", "wait_ms timeout_ms yield_time_ms"),
		}
	case "fetch_url":
		return []translation{renamed("url", "link href"), renamed("offset", "start_index"), ignored("prompt"), ignoredIf("markdown", "format")}
	case "plan": // and its steps
		return []translation{
			renamed("steps", "plan todos items tasks"), {"step content title task", stepText}, {"description", stepText},
			renamed("done", "completed checked"), flagIf("done", "status", "completed complete done", "pending in_progress todo not_started"),
			ignored("id active_form priority"), renamed("summary", "design overview"),
		}
	case "ask":
		return []translation{renamed("question", "prompt message text"), renamed("options", "choices answers suggestions"), ignored("header")}
	case "delegate":
		return []translation{
			renamed("task", "prompt message instructions instruction"),
			ignoredIf("general-purpose", "subagent_type"), ignoredIf("general", "subagent_type"),
		}
	case "skill":
		return []translation{renamed("name", "skill skill_name command"), ignoredIf("", "args arguments")}
	}
	return nil
}

// ownName returns the one property of schema that name is another spelling of, or else a synonym of.
func ownName(schema *jsonschema.Schema, name string) (string, bool) {
	name = plainName(name)
	groups := [][]string{{name}}
	for _, group := range synonyms {
		if names := plainNames(group); slices.Contains(names, name) {
			groups = append(groups, names)
		}
	}
	for _, names := range groups {
		var found []string
		for own := range schema.Properties {
			if slices.Contains(names, plainName(own)) {
				found = append(found, own)
			}
		}
		if len(found) == 1 {
			return found[0], true
		}
	}
	return "", false
}

// plainName makes file_path, filePath and File-Path equal. A flag keeps its case, because -C is not -c.
func plainName(name string) string {
	if len(name) == 2 && name[0] == '-' {
		return name
	}
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func plainNames(list string) []string {
	names := strings.Fields(list)
	for i, name := range names {
		names[i] = plainName(name)
	}
	return names
}
