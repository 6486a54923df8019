version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - forbidigo
    - gocritic
    - gosec
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    # The layers of docs/architecture.md. Each rule denies all of internal/ but what it allows, so a new folder has to be
    # placed before anything below the top layer may use it.
    depguard:
      rules:
        layer-0:
          list-mode: lax
          files: ["**/internal/kube/**", "!$test"]
          deny: &internal
            - {pkg: github.com/podsteward/podsteward/internal, desc: "layers import only downward: see docs/architecture.md"}
          allow:
            - &kube github.com/podsteward/podsteward/internal/kube/
        layer-1:
          list-mode: lax
          files: ["**/internal/{preset,diagnose,check,hook,podrun,ownership,convert,reload,incident}/**", "!$test"]
          deny: *internal
          allow:
            - *kube
            - &preset github.com/podsteward/podsteward/internal/preset
            - &diagnose github.com/podsteward/podsteward/internal/diagnose
            - &check github.com/podsteward/podsteward/internal/check
            - &hook github.com/podsteward/podsteward/internal/hook
            - &podrun github.com/podsteward/podsteward/internal/podrun
            - &ownership github.com/podsteward/podsteward/internal/ownership
            - &convert github.com/podsteward/podsteward/internal/convert
            - &reload github.com/podsteward/podsteward/internal/reload
            - &incident github.com/podsteward/podsteward/internal/incident
        pure:
          list-mode: lax
          files: ["**/internal/{kube,preset,diagnose,check,hook,podrun,ownership,convert,reload,incident}/**", "!$test"]
          deny:
            - {pkg: context, desc: layers 0 and 1 take no context}
            - {pkg: net/http, desc: layers 0 and 1 take no client}
            - {pkg: k8s.io/client-go, desc: layers 0 and 1 take no client}
            - {pkg: sigs.k8s.io/controller-runtime, desc: layers 0 and 1 take no client}
          allow:
            - k8s.io/client-go/kubernetes/scheme$
        layer-2:
          list-mode: lax
          files: ["**/internal/cluster/**", "!$test"]
          deny: *internal
          allow: [*kube, *preset, *diagnose, *check, *hook, *podrun, *ownership, *convert, *reload, *incident, &cluster github.com/podsteward/podsteward/internal/cluster/]
        layer-3:
          list-mode: lax
          files: ["**/internal/{state,publish}/**", "!$test"]
          deny: *internal
          allow: [*kube, *preset, *diagnose, *check, *hook, *podrun, *ownership, *convert, *reload, *incident, *cluster]
        # Queries run with a user's credentials and no operator. Their folders do not import each other.
        layer-4-queries:
          list-mode: lax
          files: ["**/internal/query/*/**", "!$test"]
          deny: *internal
          allow: [*kube, *preset, *diagnose, *check, *hook, *podrun, *ownership, *convert, *reload, *incident, *cluster]
        layer-4-status:
          list-mode: lax
          files: ["**/internal/query/*.go", "!$test"]
          deny: *internal
          allow: [*kube, *preset, *diagnose, *check, *hook, *podrun, *ownership, *convert, *reload, *incident, *cluster, github.com/podsteward/podsteward/internal/query/]
        layer-4-controllers:
          list-mode: lax
          files: ["**/internal/controller/**", "!$test"]
          deny: *internal
          allow:
            [*kube, *preset, *diagnose, *check, *hook, *podrun, *ownership, *convert, *reload, *incident, *cluster,
            &state github.com/podsteward/podsteward/internal/state, &publish github.com/podsteward/podsteward/internal/publish]
        layer-4-webhooks:
          list-mode: lax
          files: ["**/internal/webhook/**", "!$test"]
          deny: *internal
          allow:
            [*kube, *preset, *diagnose, *check, *hook, *podrun, *ownership, *convert, *reload, *incident, *cluster, *state, *publish,
            github.com/podsteward/podsteward/internal/webhook$]
        small-binary:
          list-mode: lax
          files: ["**/internal/**", "**/cmd/**", "!$test"]
          deny:
            - {pkg: html/template, desc: &templates "templates call methods by name, so the linker keeps them all: the operator would take 10 MiB more"}
            - {pkg: text/template, desc: *templates}
        one-writer:
          list-mode: lax
          files: ["**/internal/**", "!**/internal/publish/**", "!$test"]
          deny:
            - {pkg: k8s.io/client-go/tools/events, desc: package publish writes all Events}
            - {pkg: k8s.io/client-go/tools/record, desc: package publish writes all Events}
            - {pkg: github.com/prometheus/client_golang/prometheus/promauto, desc: package publish has all metrics}
    forbidigo:
      forbid:
        - {pattern: '^(time\.(Now|Since|Until)|metav1\.Now|clock\.RealClock)$', msg: take a clock or the time as an argument}
        - {pattern: '[cC]lient(\(\))?\.Status$', msg: package publish writes every status}
    gosec:
      # It takes every name that holds "secret" or "token" for a credential, and Kubernetes has many.
      excludes: [G101]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - {linters: [forbidigo], path-except: ^internal/}
      - {linters: [forbidigo], path: _test\.go$}
      - {linters: [forbidigo], path: ^internal/cli/, text: RealClock}
      - {linters: [forbidigo], path: ^internal/publish/, text: Status}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/podsteward/podsteward]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
