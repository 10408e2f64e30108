# Written by `npm run rbac` from the parts' declarations.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall:secrets:control-plane-version
  labels:
    app.kubernetes.io/name: rollcall
rules:
  - apiGroups:
      - ""
    resources:
      - secrets
    resourceNames:
      - pull-secret
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollcall:secrets:control-plane-version
  labels:
    app.kubernetes.io/name: rollcall
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rollcall:secrets:control-plane-version
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: rollcall:secrets:control-plane-version
