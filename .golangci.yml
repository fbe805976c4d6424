version: "2"
run:
  timeout: 30m
linters:
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - gocyclo
    - gosec
    - misspell
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    gocyclo:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        pure-rules:
          files: ["**/pkg/rules/**", "**/internal/{compose,facts,flow,gotemplate,kubeobject,ownership,transform,tree}/**", "!$test"]
          deny:
            - {pkg: time, desc: rules have no clock}
            - {pkg: os, desc: rules read only their input}
            - {pkg: net, desc: rules have no client}
            - {pkg: k8s.io/client-go, desc: rules have no client}
            - {pkg: sigs.k8s.io/controller-runtime, desc: rules have no client}
            - {pkg: github.com/go-logr, desc: rules have no logger}
            - {pkg: github.com/trimtab-dev/trimtab/pkg/admission, desc: imports point towards pkg/rules}
            - {pkg: github.com/trimtab-dev/trimtab/internal/cluster, desc: imports point towards pkg/rules}
            - {pkg: github.com/trimtab-dev/trimtab/internal/lint, desc: imports point towards pkg/rules}
        admission:
          files: ["**/pkg/admission/**"]
          deny:
            - {pkg: github.com/trimtab-dev/trimtab/internal/cluster, desc: "admission, cluster and lint stay apart"}
            - {pkg: github.com/trimtab-dev/trimtab/internal/lint, desc: "admission, cluster and lint stay apart"}
        cluster:
          files: ["**/internal/cluster/**"]
          deny:
            - {pkg: github.com/trimtab-dev/trimtab/pkg/admission, desc: "admission, cluster and lint stay apart"}
            - {pkg: github.com/trimtab-dev/trimtab/internal/lint, desc: "admission, cluster and lint stay apart"}
        lint:
          files: ["**/internal/lint/**"]
          deny:
            - {pkg: github.com/trimtab-dev/trimtab/pkg/admission, desc: "admission, cluster and lint stay apart"}
            - {pkg: github.com/trimtab-dev/trimtab/internal/cluster, desc: "admission, cluster and lint stay apart"}
  exclusions:
    rules:
      # Tests make up credentials, run programs and read files that they name themselves, and seed their randomness.
      - path: (_test\.go|^e2e/|^internal/rulestest/)
        linters: [gosec]
        text: G(101|204|302|304|404|702|703)
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
