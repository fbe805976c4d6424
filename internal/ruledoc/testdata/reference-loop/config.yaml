rules:
  resolver-pruning: "off"
