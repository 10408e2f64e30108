# Written by `npm run rbac` from the parts' declarations.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall:write:placement-status
  labels:
    app.kubernetes.io/name: rollcall
rules:
  - apiGroups:
      - placement.kubernetes-fleet.io
    resources:
      - clusterresourceplacementstatuses
    verbs:
      - create
      - patch
  - apiGroups:
      - placement.kubernetes-fleet.io
    resources:
      - clusterresourceplacements/status
      - resourceplacements/status
    verbs:
      - patch
  - apiGroups:
      - placement.kubernetes-fleet.io
    resources:
      - clusterresourceplacements/finalizers
    verbs:
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollcall:write:placement-status
  labels:
    app.kubernetes.io/name: rollcall
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rollcall:write:placement-status
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: rollcall:write:placement-status
