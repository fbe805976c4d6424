# Chart values for a first roll-out: nothing is changed or refused, also during
# an outage, and findings are only counted and written to the audit log.
registration:
  failurePolicy:
    compositions: Ignore
config:
  rules:
    environment-patches: audit
    resolve-policy: audit
    removed-keys: audit
    dropped-field: audit
    resolver-pruning: audit
    metadata-relay: audit
    recursion: audit
    patch-feedback: audit
    object-feedback: audit
    object-deadlock: audit
    object-itself: audit
    two-writers: audit
