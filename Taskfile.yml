version: "3"

tasks:
  default:
    cmd: task --list
    silent: true

  build:
    desc: Build the three servers into bin/
    cmd: go build -o bin/ ./a360/cmd/a360-mcp ./blueprism/cmd/blueprism-mcp ./autopilot/cmd/autopilot-mcp

  test:
    desc: Run every test
    cmd: go test work {{.CLI_ARGS}}

  e2e:
    desc: Run the tests and the long ones on Gitea and real widget kits (Linux)
    cmd: bash .ci/e2e {{.CLI_ARGS}}

  wine:
    desc: Run the Windows builds of the tests and demos under Wine
    cmd: bash .ci/wine {{.CLI_ARGS}}

  corpus:
    desc: Fetch the real bots and exports that some tests read, into .corpus/
    cmd: bash .ci/corpus {{.CLI_ARGS}}

  lint:
    desc: Type-check and lint for Linux, Windows and macOS
    cmd: bash .ci/lint

  bench:
    desc: Run the benchmarks that need no other product
    cmd: go test work -p 1 -run '^$' -bench . {{.CLI_ARGS}}

  bench:autopilot:
    desc: Run autopilot side by side with three other browser servers (Linux)
    env:
      RPA_MCP_PEERS: "{{.ROOT_DIR}}/.ci/peers/node_modules"
    cmds:
      - npm --prefix .ci/peers install --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel=error
      - go test ./autopilot/internal/peers -run '^$' -bench . -benchtime 1x -timeout 30m {{.CLI_ARGS}}

  fuzz:
    desc: Run each fuzz target, for two minutes or as in "task fuzz -- 10s"
    cmd: bash .ci/fuzz {{.CLI_ARGS}}

  soak:
    desc: Check that 5,000 calls leave memory, files and goroutines flat (Linux)
    deps: [build]
    cmds:
      - npm --prefix .ci/node ci --no-audit --no-fund
      - for: [a360, blueprism, autopilot]
        cmd: XDG_DATA_HOME=$(mktemp -d) node .ci/node/soak.mjs {{.ITEM}} bin/{{.ITEM}}-mcp

  docs:
    desc: Regenerate the references, the import diagrams and the README's pictures
    cmds:
      - go test ./a360/cmd/a360-mcp ./blueprism/cmd/blueprism-mcp ./autopilot/cmd/autopilot-mcp ./shared/internal/architecture -run TestReference -update
      - bash .ci/pictures

  release:
    desc: Tag one server, as in "task release -- a360 v0.1.0"
    cmd: bash .ci/release {{.CLI_ARGS}}

  dist:
    desc: Write archives, bundles, npm packages and checksums to dist/
    cmd: bash .ci/dist {{.CLI_ARGS}}
