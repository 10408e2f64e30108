# Written by `npm run rbac` from the parts' declarations.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall:read:argo-cd
  labels:
    app.kubernetes.io/name: rollcall
rules:
  - apiGroups:
      - argoproj.io
    resources:
      - applications
      - applicationsets
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollcall:read:argo-cd
  labels:
    app.kubernetes.io/name: rollcall
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rollcall:read:argo-cd
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: rollcall:read:argo-cd
