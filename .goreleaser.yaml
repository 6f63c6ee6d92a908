# goreleaser release --snapshot --clean builds everything into dist/. See docs/install.md.
version: 2
project_name: rein

before:
  hooks:
    - go run ./app/cli/manual build {{ .Version }}

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X rein/app.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

snapshot:
  version_template: "{{ if and (eq .Summary .Tag) .IsGitClean }}{{ .Version }}{{ else }}{{ incpatch .Version }}-dev.{{ .ShortCommit }}{{ end }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    wrap_in_directory: true
    files:
      - LICENSE
      - README*.md
      - CHANGELOG*.md
      - docs/**
      - { src: packaging/apparmor-profile, strip_parent: true }
      - { src: build/completions/*, dst: completions }
      - { src: build/man/*, dst: man }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .PackageName }}_{{ .Version }}_{{ .Arch }}"
    maintainer: The rein authors
    license: MIT
    section: devel
    description: |-
      Terminal coding assistant for your own model
      You see every step, what you approved is exactly what is written,
      and every change can be undone.
    recommends: [git]
    scripts: { postinstall: packaging/postinst, postremove: packaging/postrm }
    contents:
      - { src: packaging/apparmor-profile, dst: /usr/share/rein/apparmor-profile }
      - { src: build/man/*, dst: /usr/share/man/man1/ }
      - { src: build/completions/rein.bash, dst: /usr/share/bash-completion/completions/rein }
      - { src: build/completions/_rein, dst: /usr/share/zsh/vendor-completions/_rein }
      - { src: build/completions/rein.fish, dst: /usr/share/fish/vendor_completions.d/rein.fish }
      - { src: docs/*, dst: /usr/share/doc/rein/ }
      - { src: LICENSE, dst: /usr/share/doc/rein/copyright }

checksum:
  name_template: checksums.txt

release:
  disable: true
