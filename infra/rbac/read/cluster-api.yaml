# Written by `npm run rbac` from the parts' declarations.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall:read:cluster-api
  labels:
    app.kubernetes.io/name: rollcall
rules:
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - clusters
      - machinedeployments
      - machines
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollcall:read:cluster-api
  labels:
    app.kubernetes.io/name: rollcall
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rollcall:read:cluster-api
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: rollcall:read:cluster-api
