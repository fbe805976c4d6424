# Chart values that refuse what would otherwise be repaired, so that Git and the
# cluster never differ. The denial shows the repair, and `trimtab fix` makes it.
# Objects are still pruned: a removed key has no repair that could be written in Git.
config:
  rules:
    environment-patches: deny
    resolve-policy: deny
    function-input: deny
    xr-write: deny
    ignored-fields: deny
