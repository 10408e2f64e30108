# Stand-ins for HyperShift's CRDs, for the sandbox only. They have the real names, scope and status subresource,
# and keep any field.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: hostedclusters.hypershift.openshift.io }
spec:
  group: hypershift.openshift.io
  names: { kind: HostedCluster, plural: hostedclusters, shortNames: [hc, hcs] }
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: hostedcontrolplanes.hypershift.openshift.io }
spec:
  group: hypershift.openshift.io
  names: { kind: HostedControlPlane, plural: hostedcontrolplanes, shortNames: [hcp, hcps] }
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: controlplanecomponents.hypershift.openshift.io }
spec:
  group: hypershift.openshift.io
  names: { kind: ControlPlaneComponent, plural: controlplanecomponents, shortNames: [cpc, cpcs] }
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: nodepools.hypershift.openshift.io }
spec:
  group: hypershift.openshift.io
  names: { kind: NodePool, plural: nodepools, shortNames: [np, nps] }
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
