# Written by `npm run rbac` from the parts' declarations.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall:write:cluster-group
  labels:
    app.kubernetes.io/name: rollcall
rules:
  - apiGroups:
      - fleet.cattle.io
    resources:
      - clustergroups/status
    verbs:
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollcall:write:cluster-group
  labels:
    app.kubernetes.io/name: rollcall
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rollcall:write:cluster-group
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: rollcall:write:cluster-group
