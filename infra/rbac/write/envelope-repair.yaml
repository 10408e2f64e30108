# Written by `npm run rbac` from the parts' declarations.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall:write:envelope-repair
  labels:
    app.kubernetes.io/name: rollcall
rules:
  - apiGroups:
      - placement.kubernetes-fleet.io
    resources:
      - works
    verbs:
      - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollcall:write:envelope-repair
  labels:
    app.kubernetes.io/name: rollcall
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rollcall:write:envelope-repair
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: rollcall:write:envelope-repair
