version: "2"
run:
  build-tags: [npm, llama]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, modernize, nolintlint, revive, unconvert, unparam, usestdlibvars, usetesting, wastedassign]
  settings:
    depguard:
      # Imports run one way; docs/architecture.md has the picture.
      rules:
        internal:
          files: ["${base-path}/internal/**"]
          deny:
            - { pkg: rein/tools, desc: internal knows nothing of the folders above it }
        tools:
          files: ["${base-path}/internal/**", "${base-path}/tools/**"]
          deny:
            - { pkg: rein/approval, desc: a tool prepares actions and never judges them }
            - { pkg: rein/plan, desc: the plan is built on the tools }
        gate:
          files: ["${base-path}/internal/**", "${base-path}/tools/**", "${base-path}/approval/**", "${base-path}/plan/**"]
          deny:
            - { pkg: rein/agent, desc: the loop knows the tools and the gate; they do not know the loop }
        screen:
          files: ["$all", "!${base-path}/ui/**", "!${base-path}/app/cli/**", "!${base-path}/app/e2e/**"]
          deny:
            - { pkg: rein/ui, desc: only the command line knows the screen }
            - { pkg: charm.land/bubble, desc: only the screen uses Bubble Tea }
        app:
          files: ["$all", "!${base-path}/main.go", "!${base-path}/app/**"]
          deny:
            - { pkg: rein/app$, desc: only main knows the app and its fronts }
            - { pkg: rein/app/, desc: only main knows the app and its fronts }
        fronts:
          files: ["${base-path}/app/*.go"]
          deny:
            - { pkg: rein/app/, desc: the app knows none of its fronts }
        tests:
          files: ["$all", "!$test", "!${base-path}/internal/testkit/**"]
          deny:
            - { pkg: rein/internal/testkit, desc: test support stays out of the program }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
