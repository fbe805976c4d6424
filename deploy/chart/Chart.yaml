apiVersion: v2
name: trimtab
description: Admission webhook that repairs Crossplane configurations and rejects those that loop
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [crossplane, admission, webhook]
