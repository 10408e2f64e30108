# Written by `npm run rbac` from the parts' declarations.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall:write:update-run
  labels:
    app.kubernetes.io/name: rollcall
rules:
  - apiGroups:
      - placement.kubernetes-fleet.io
    resources:
      - approvalrequests
      - clusterapprovalrequests
    verbs:
      - create
      - delete
  - apiGroups:
      - placement.kubernetes-fleet.io
    resources:
      - clusterresourcebindings
      - resourcebindings
    verbs:
      - patch
      - delete
  - apiGroups:
      - placement.kubernetes-fleet.io
    resources:
      - approvalrequests/status
      - clusterapprovalrequests/status
      - clusterresourcebindings/status
      - clusterstagedupdateruns
      - clusterstagedupdateruns/status
      - resourcebindings/status
      - stagedupdateruns
      - stagedupdateruns/status
    verbs:
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollcall:write:update-run
  labels:
    app.kubernetes.io/name: rollcall
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rollcall:write:update-run
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: rollcall:write:update-run
