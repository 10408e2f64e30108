# Written by `npm run rbac` from the parts' declarations.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollcall:watcher
  labels:
    app.kubernetes.io/name: rollcall
rules:
  - apiGroups:
      - ""
    resources:
      - namespaces
      - pods
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - nodes
    verbs:
      - get
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - list
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - gitrepos.fleet.cattle.io
    verbs:
      - get
  - apiGroups:
      - apps
    resources:
      - controllerrevisions
      - daemonsets
      - deployments
      - replicasets
      - statefulsets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - statefulsets
    resourceNames:
      - etcd
    verbs:
      - get
  - apiGroups:
      - argoproj.io
    resources:
      - applications
      - applicationsets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - cluster.kubernetes-fleet.io
    resources:
      - memberclusters
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - cluster.kubernetes-fleet.io
    resources:
      - memberclusters
    verbs:
      - get
      - list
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
  - apiGroups:
      - discovery.k8s.io
    resources:
      - endpointslices
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - fleet.cattle.io
    resources:
      - bundledeployments
      - bundlenamespacemappings
      - bundles
      - clustergroups
      - clusters
      - gitrepos
      - helmops
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - hypershift.openshift.io
    resources:
      - controlplanecomponents
      - hostedclusters
      - hostedcontrolplanes
      - nodepools
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - kueue.openshift.io
    resources:
      - kueues
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - kustomize.toolkit.fluxcd.io
    resources:
      - kustomizations
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - placement.kubernetes-fleet.io
    resources:
      - approvalrequests
      - clusterapprovalrequests
      - clusterresourcebindings
      - clusterresourceplacements
      - clusterresourceplacementstatuses
      - clusterresourcesnapshots
      - clusterschedulingpolicysnapshots
      - clusterstagedupdateruns
      - clusterstagedupdatestrategies
      - resourcebindings
      - resourceplacements
      - resourcesnapshots
      - schedulingpolicysnapshots
      - stagedupdateruns
      - stagedupdatestrategies
      - works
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
  - apiGroups:
      - source.toolkit.fluxcd.io
    resources:
      - buckets
      - gitrepositories
      - helmcharts
      - helmrepositories
      - ocirepositories
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollcall:watcher
  labels:
    app.kubernetes.io/name: rollcall
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rollcall:watcher
subjects:
  - kind: ServiceAccount
    namespace: rollcall
    name: rollcall-watcher
