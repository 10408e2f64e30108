# Stand-ins for Rancher Fleet's CRDs, for the sandbox only. They have the real names, scope and status subresource,
# and keep any field.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: bundles.fleet.cattle.io }
spec:
  group: fleet.cattle.io
  names: { kind: Bundle, plural: bundles }
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: bundledeployments.fleet.cattle.io }
spec:
  group: fleet.cattle.io
  names: { kind: BundleDeployment, plural: bundledeployments }
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: bundlenamespacemappings.fleet.cattle.io }
spec:
  group: fleet.cattle.io
  names: { kind: BundleNamespaceMapping, plural: bundlenamespacemappings }
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: clusters.fleet.cattle.io }
spec:
  group: fleet.cattle.io
  names: { kind: Cluster, plural: clusters }
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: clustergroups.fleet.cattle.io }
spec:
  group: fleet.cattle.io
  names: { kind: ClusterGroup, plural: clustergroups }
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: gitrepos.fleet.cattle.io }
spec:
  group: fleet.cattle.io
  names: { kind: GitRepo, plural: gitrepos }
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: helmops.fleet.cattle.io }
spec:
  group: fleet.cattle.io
  names: { kind: HelmOp, plural: helmops }
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
