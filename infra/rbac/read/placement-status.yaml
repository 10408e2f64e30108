# Written by `npm run rbac` from the parts' declarations.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall:read:placement-status
  labels:
    app.kubernetes.io/name: rollcall
rules:
  - apiGroups:
      - cluster.kubernetes-fleet.io
    resources:
      - memberclusters
    verbs:
      - get
      - list
  - apiGroups:
      - placement.kubernetes-fleet.io
    resources:
      - clusterresourcebindings
      - clusterresourceplacements
      - clusterresourceplacementstatuses
      - clusterresourcesnapshots
      - clusterschedulingpolicysnapshots
      - resourcebindings
      - resourceplacements
      - resourcesnapshots
      - schedulingpolicysnapshots
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - placement.kubernetes-fleet.io
    resources:
      - clusterresourceoverridesnapshots
      - resourceoverridesnapshots
    verbs:
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollcall:read:placement-status
  labels:
    app.kubernetes.io/name: rollcall
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rollcall:read:placement-status
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: rollcall:read:placement-status
