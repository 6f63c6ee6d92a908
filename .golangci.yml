version: "2"
run:
  build-tags: [npm]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, modernize, nolintlint, revive, unconvert, unparam, usestdlibvars, usetesting, wastedassign]
  settings:
    depguard:
      # Imports run one way; docs/architecture.md has the picture.
      rules:
        leaves:
          files: ["**/internal/**", "!**/internal/cli/**", "!**/internal/demo/**", "!**/internal/mcp/**", "!**/internal/knowledge/**", "!**/internal/transcript/**", "!**/internal/e2e/**"]
          deny:
            - { pkg: rein/tools, desc: a leaf imports no package above it }
            - { pkg: rein/plan, desc: a leaf imports no package above it }
            - { pkg: rein/approval, desc: a leaf imports no package above it }
            - { pkg: rein/agent, desc: a leaf imports no package above it }
            - { pkg: rein/internal/demo, desc: a leaf imports no package above it }
            - { pkg: rein/internal/knowledge, desc: a leaf imports no package above it }
            - { pkg: rein/internal/mcp, desc: a leaf imports no package above it }
            - { pkg: rein/internal/transcript, desc: a leaf imports no package above it }
        low-leaves:
          files: ["**/internal/**", "!**/internal/{cli,demo,mcp,knowledge,transcript,e2e,llm,config,webpage}/**"]
          deny:
            - { pkg: rein/internal/llm, desc: a small leaf knows no model }
            - { pkg: rein/internal/config, desc: a small leaf is handed its settings }
            - { pkg: rein/internal/webpage, desc: a small leaf knows no web page }
        readers:
          files: ["**/agent/**", "**/approval/**", "**/tools/**", "**/plan/**", "**/internal/{mcp,knowledge}/**"]
          deny:
            - { pkg: rein/internal/transcript, desc: the loop knows none of its readers }
            - { pkg: rein/internal/demo, desc: only the command line knows the demo }
        tools:
          files: ["**/tools/**", "**/plan/**", "**/approval/**", "**/internal/mcp/**", "**/internal/knowledge/**"]
          deny:
            - { pkg: rein/agent, desc: the loop knows the tools and the gate; they do not know the loop }
        gate:
          files: ["**/tools/**", "**/plan/**", "**/internal/mcp/**", "**/internal/knowledge/**"]
          deny:
            - { pkg: rein/approval, desc: a tool prepares actions and never judges them }
        screen:
          files: ["$all", "!**/ui/**", "!**/internal/cli/**", "!**/internal/e2e/**"]
          deny:
            - { pkg: rein/ui, desc: only the command line knows the screen }
            - { pkg: charm.land/bubble, desc: only the screen uses Bubble Tea }
        wiring:
          files: ["$all", "!**/main.go", "!**/internal/cli/**", "!**/internal/e2e/**"]
          deny:
            - { pkg: rein/internal/cli, desc: only main knows the command line }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
