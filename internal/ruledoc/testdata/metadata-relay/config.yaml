relay:
  apiGroups: [example.org]
