# For event.json: a placement that is scheduled but not rolled out, and two Works for one envelope.
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterResourcePlacement
metadata:
  generation: 1
  name: shop
spec:
  resourceSelectors:
    - { group: "", version: v1, kind: Namespace, name: shop }
  strategy:
    type: External
  statusReportingScope: NamespaceAccessible
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterSchedulingPolicySnapshot
metadata:
  generation: 1
  name: shop-0
  labels:
    kubernetes-fleet.io/parent-CRP: shop
    kubernetes-fleet.io/is-latest-snapshot: "true"
    kubernetes-fleet.io/policy-index: "0"
spec:
  policyHash: AAAA
status:
  observedCRPGeneration: 1
  conditions:
    - {
        type: Scheduled,
        status: "True",
        reason: Scheduled,
        message: "",
        observedGeneration: 1,
        lastTransitionTime: "2026-01-01T00:00:00Z",
      }
  targetClusters:
    - { clusterName: edge, selected: true, reason: picked }
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterResourceSnapshot
metadata:
  generation: 1
  name: shop-0-snapshot
  labels:
    kubernetes-fleet.io/parent-CRP: shop
    kubernetes-fleet.io/is-latest-snapshot: "true"
    kubernetes-fleet.io/resource-index: "0"
  annotations:
    kubernetes-fleet.io/resource-hash: hash-0
spec:
  selectedResources:
    - { apiVersion: v1, kind: Namespace, metadata: { name: shop } }
    - { apiVersion: v1, kind: ConfigMap, metadata: { name: settings, namespace: shop } }
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterResourceBinding
metadata:
  generation: 1
  name: shop-edge
  labels:
    kubernetes-fleet.io/parent-CRP: shop
spec:
  state: Scheduled
  targetCluster: edge
  resourceSnapshotName: ""
  schedulingPolicySnapshotName: shop-0
  clusterDecision:
    clusterName: edge
    selected: true
    reason: picked
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: Work
metadata:
  name: web-envelope-1
  namespace: fleet-member-edge
  labels:
    kubernetes-fleet.io/parent-resource-binding: web-edge
    kubernetes-fleet.io/parent-CRP: web
    kubernetes-fleet.io/envelope-work: ResourceEnvelope
    kubernetes-fleet.io/envelope-name: settings
spec: {}
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: Work
metadata:
  name: web-envelope-2
  namespace: fleet-member-edge
  labels:
    kubernetes-fleet.io/parent-resource-binding: web-edge
    kubernetes-fleet.io/parent-CRP: web
    kubernetes-fleet.io/envelope-work: ResourceEnvelope
    kubernetes-fleet.io/envelope-name: settings
spec: {}
