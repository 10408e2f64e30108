# A stand-in for the Kueue operator's CRD, for the sandbox only. It has the real name, scope and status subresource,
# and keeps any field.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: kueues.kueue.openshift.io }
spec:
  group: kueue.openshift.io
  names: { kind: Kueue, plural: kueues }
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
