- id: trimtab-check
  name: trimtab check
  description: Find Crossplane configurations that are ignored, go stale or loop. Needs Go.
  language: script
  entry: hack/trimtab.sh check
  files: \.(ya?ml|json)$
  exclude: (^|/)templates/
  # The files are each other's facts.
  require_serial: true
- id: trimtab-fix
  name: trimtab fix
  description: Write Trimtab's repairs into the files. Needs Go.
  language: script
  entry: hack/trimtab.sh fix
  files: \.(ya?ml|json)$
  exclude: (^|/)templates/
  require_serial: true
