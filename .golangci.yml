version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gochecknoinits
    - misspell
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      rules:
        shared-stays-small:
          files: ["**/shared/*/*.go"]
          deny:
            - { pkg: github.com/go-rod/rod, desc: only the servers link it }
            - { pkg: modernc.org/sqlite, desc: only the servers link it }
            - { pkg: github.com/99designs/keyring, desc: only autopilot links it }
        servers-use-the-adapter:
          files: ["**/internal/**", "!$test"]
          deny:
            - { pkg: github.com/mark3labs/mcp-go, desc: use shared/tool }
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(fmt\.Print(|f|ln)|print|println)$
          msg: stdout carries only the protocol
        - pattern: ^rod\..*\.Must
          msg: rod's Must methods panic
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go$
        linters: [forbidigo]
      # A failed write to a terminal or a buffer has nowhere to be reported.
      - linters: [errcheck]
        text: fmt\.Fprint

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
