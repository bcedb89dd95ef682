version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [float-compare, require-error]
    # A package imports only the layers before it. Tests may reach further, to build real inputs.
    depguard:
      rules:
        root:
          list-mode: strict
          files: ["${base-path}/*.go", "!$test"]
          allow: [$gostd]
        media:
          list-mode: lax
          files: ["${base-path}/media/**", "!$test"]
          deny:
            - &llm {pkg: github.com/recap/recap/llm, desc: it is a later layer}
            - &models {pkg: github.com/recap/recap/models, desc: it is a later layer}
            - &catalog {pkg: github.com/recap/recap/catalog, desc: it is a later layer}
            - &captioner {pkg: github.com/recap/recap/captioner, desc: it is a later layer}
            - &index {pkg: github.com/recap/recap/index, desc: it is a later layer}
            - &ingest {pkg: github.com/recap/recap/ingest, desc: it is a later layer}
            - &agent {pkg: github.com/recap/recap/agent, desc: it is a later layer}
            - &qa {pkg: github.com/recap/recap/qa, desc: it is a later layer}
            - &library {pkg: github.com/recap/recap/library, desc: it is a later layer}
            - &egoschema {pkg: github.com/recap/recap/egoschema, desc: it is a later layer}
            - &api {pkg: github.com/recap/recap/api, desc: it is a later layer}
        llm:
          list-mode: lax
          files: ["${base-path}/llm/**", "!$test"]
          deny: [*models, *catalog, *captioner, *index, *ingest, *agent, *qa, *library, *egoschema, *api]
        models:
          list-mode: lax
          files: ["${base-path}/models/**", "!$test"]
          deny: [*catalog, *captioner, *index, *ingest, *agent, *qa, *library, *egoschema, *api]
        catalog:
          list-mode: lax
          files: ["${base-path}/catalog/**", "!$test"]
          deny: [*captioner, *index, *ingest, *agent, *qa, *library, *egoschema, *api]
        captioner:
          list-mode: lax
          files: ["${base-path}/captioner/**", "!$test"]
          deny: [*index, *ingest, *agent, *qa, *library, *egoschema, *api]
        index:
          list-mode: lax
          files: ["${base-path}/index/**", "!$test"]
          deny: [*ingest, *agent, *qa, *library, *egoschema, *api]
        ingest:
          list-mode: lax
          files: ["${base-path}/ingest/**", "!$test"]
          deny: [*agent, *qa, *library, *egoschema, *api]
        agent:
          list-mode: lax
          files: ["${base-path}/agent/**", "!$test"]
          deny: [*qa, *library, *egoschema, *api]
        qa:
          list-mode: lax
          files: ["${base-path}/qa/**", "!$test"]
          deny: [*library, *egoschema, *api]
        library:
          list-mode: lax
          files: ["${base-path}/library/**", "!$test"]
          deny: [*egoschema, *api]
        evaluation:
          list-mode: lax
          files: ["${base-path}/egoschema/**", "${base-path}/score/**", "!$test"]
          deny: [*api]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
