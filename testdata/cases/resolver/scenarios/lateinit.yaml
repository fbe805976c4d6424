# step 1: server-side apply
apiVersion: rr.example.org/v1
kind: Thing
metadata:
  name: lateinit
  labels:
    lateinit: "y"
spec:
  forProvider:
    fooIdRef:
      name: a
---
# step 2: server-side apply
apiVersion: rr.example.org/v1
kind: Thing
metadata:
  name: lateinit
  labels:
    lateinit: "y"
spec:
  forProvider:
    fooIdRef:
      name: a
    barIdRef:
      name: b
