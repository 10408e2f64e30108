# Stand-ins for KubeFleet's CRDs, for the sandbox only. They have the real names, scope, versions and status
# subresource, and keep any field. Only the two placement kinds validate anything.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: clusterresourceplacements.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ClusterResourcePlacement, plural: clusterresourceplacements, shortNames: [crp] }
  scope: Cluster
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: &schema
        openAPIV3Schema:
          type: object
          properties:
            status: { type: object, x-kubernetes-preserve-unknown-fields: true }
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              x-kubernetes-validations:
                - rule: has(self.policy) || !has(oldSelf.policy)
                  message: a policy cannot be removed
                - rule: >-
                    self.statusReportingScope != 'NamespaceAccessible' ||
                    (has(self.resourceSelectors) && self.resourceSelectors.exists_one(s, s.kind == 'Namespace'))
                  message: NamespaceAccessible needs exactly one resource selector of kind Namespace
              properties:
                policy:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    placementType:
                      type: string
                      enum: [PickAll, PickN, PickFixed]
                      default: PickAll
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: the placement type cannot be changed
                statusReportingScope:
                  type: string
                  enum: [ClusterScopeOnly, NamespaceAccessible]
                  default: ClusterScopeOnly
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: statusReportingScope cannot be changed
                resourceSelectors:
                  type: array
                  maxItems: 100
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [kind]
                    properties:
                      kind: { type: string }
    - { name: v1, served: true, storage: false, subresources: { status: {} }, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: resourceplacements.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ResourcePlacement, plural: resourceplacements, shortNames: [rp] }
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: &schema
        openAPIV3Schema:
          type: object
          properties:
            status: { type: object, x-kubernetes-preserve-unknown-fields: true }
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              x-kubernetes-validations:
                - rule: has(self.policy) || !has(oldSelf.policy)
                  message: a policy cannot be removed
              properties:
                policy:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    placementType:
                      type: string
                      enum: [PickAll, PickN, PickFixed]
                      default: PickAll
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: the placement type cannot be changed
    - { name: v1, served: true, storage: false, subresources: { status: {} }, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: clusterresourceplacementstatuses.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ClusterResourcePlacementStatus, plural: clusterresourceplacementstatuses, shortNames: [crps] }
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: clusterschedulingpolicysnapshots.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ClusterSchedulingPolicySnapshot, plural: clusterschedulingpolicysnapshots, shortNames: [csps] }
  scope: Cluster
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, subresources: { status: {} }, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: schedulingpolicysnapshots.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: SchedulingPolicySnapshot, plural: schedulingpolicysnapshots, shortNames: [sps] }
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
metadata: { name: clusterresourcesnapshots.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ClusterResourceSnapshot, plural: clusterresourcesnapshots, shortNames: [crs] }
  scope: Cluster
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, subresources: { status: {} }, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: resourcesnapshots.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ResourceSnapshot, plural: resourcesnapshots, shortNames: [rs] }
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
metadata: { name: clusterresourceoverridesnapshots.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ClusterResourceOverrideSnapshot, plural: clusterresourceoverridesnapshots }
  scope: Cluster
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: resourceoverridesnapshots.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ResourceOverrideSnapshot, plural: resourceoverridesnapshots }
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: clusterresourcebindings.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ClusterResourceBinding, plural: clusterresourcebindings, shortNames: [crb] }
  scope: Cluster
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, subresources: { status: {} }, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: resourcebindings.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ResourceBinding, plural: resourcebindings, shortNames: [rb] }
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
metadata: { name: clusterstagedupdatestrategies.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ClusterStagedUpdateStrategy, plural: clusterstagedupdatestrategies, shortNames: [csus] }
  scope: Cluster
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, subresources: { status: {} }, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: stagedupdatestrategies.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: StagedUpdateStrategy, plural: stagedupdatestrategies, shortNames: [sus] }
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: clusterstagedupdateruns.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ClusterStagedUpdateRun, plural: clusterstagedupdateruns, shortNames: [csur] }
  scope: Cluster
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, subresources: { status: {} }, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: stagedupdateruns.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: StagedUpdateRun, plural: stagedupdateruns, shortNames: [sur] }
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, subresources: { status: {} }, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: clusterapprovalrequests.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ClusterApprovalRequest, plural: clusterapprovalrequests, shortNames: [careq] }
  scope: Cluster
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, subresources: { status: {} }, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: approvalrequests.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: ApprovalRequest, plural: approvalrequests, shortNames: [areq] }
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, subresources: { status: {} }, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: works.placement.kubernetes-fleet.io }
spec:
  group: placement.kubernetes-fleet.io
  names: { kind: Work, plural: works }
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, subresources: { status: {} }, schema: *schema }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: memberclusters.cluster.kubernetes-fleet.io }
spec:
  group: cluster.kubernetes-fleet.io
  names: { kind: MemberCluster, plural: memberclusters }
  scope: Cluster
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: &schema
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
    - { name: v1, served: true, storage: false, subresources: { status: {} }, schema: *schema }
