# Written by `npm run rbac` from the parts' declarations.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall:read:control-plane-version
  labels:
    app.kubernetes.io/name: rollcall
rules:
  - apiGroups:
      - apps
    resources:
      - statefulsets
    resourceNames:
      - etcd
    verbs:
      - get
  - apiGroups:
      - hypershift.openshift.io
    resources:
      - controlplanecomponents
      - hostedclusters
      - hostedcontrolplanes
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollcall:read:control-plane-version
  labels:
    app.kubernetes.io/name: rollcall
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rollcall:read:control-plane-version
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: rollcall:read:control-plane-version
