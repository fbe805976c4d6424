groups:
  - name: trimtab
    rules:
      - alert: TrimtabDown
        expr: absent(trimtab_leader)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica is running, so writes to a Composition's spec are refused.
      - alert: TrimtabNoLeader
        expr: sum(trimtab_leader) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No replica leads, so tombstones do not retire by themselves.
      - alert: TrimtabRuleErrors
        expr: sum by (rule) (increase(trimtab_rule_errors_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Rule {{ $labels.rule }} fails and is being skipped.
      - alert: TrimtabRefusingReviews
        expr: sum(rate(trimtab_reviews_total{outcome="refused"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Reviews are malformed, too large or too many.
      - alert: TrimtabSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(trimtab_review_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One review in a hundred takes over a second.
      - alert: TrimtabCertificateExpiring
        expr: min(trimtab_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
        for: 1h
        labels: {severity: critical}
        annotations:
          summary: The serving certificate runs out within a week.
