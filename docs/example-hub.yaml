# A made-up Fleet hub, for getting-started.md: a commit has broken its canary, and another cluster has drifted.
apiVersion: fleet.cattle.io/v1alpha1
kind: GitRepo
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  name: shop
  namespace: fleet-default
spec:
  repo: https://git.example/shop.git
status:
  commit: 9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40
  conditions:
    - {
        lastUpdateTime: "2026-03-06T11:38:00Z",
        message: 'ErrApplied(1) [Cluster fleet-default/eu-north: admission webhook "policy.example.com" denied the request: images must be signed]; OutOfSync(1) [Cluster fleet-default/eu-west]; WaitApplied(2) [Cluster fleet-default/ap-south]',
        status: "False",
        type: Ready,
      }
  desiredReadyClusters: 4
  display:
    error: true
    message: 'admission webhook "policy.example.com" denied the request: images must be signed'
    readyBundleDeployments: 6/8
    state: ErrApplied
  gitJobStatus: Current
  observedGeneration: 1
  perClusterResourceCounts:
    fleet-default/ap-south:
      { desiredReady: 4, missing: 0, modified: 0, notReady: 0, orphaned: 0, ready: 4, unknown: 0, waitApplied: 0 }
    fleet-default/eu-north:
      { desiredReady: 4, missing: 0, modified: 0, notReady: 0, orphaned: 0, ready: 4, unknown: 0, waitApplied: 0 }
    fleet-default/eu-west:
      { desiredReady: 4, missing: 0, modified: 0, notReady: 0, orphaned: 0, ready: 4, unknown: 0, waitApplied: 0 }
    fleet-default/us-east:
      { desiredReady: 4, missing: 0, modified: 0, notReady: 0, orphaned: 0, ready: 4, unknown: 0, waitApplied: 0 }
  readyClusters: 2
  resourceCounts:
    desiredReady: 16
    missing: 0
    modified: 0
    notReady: 0
    orphaned: 0
    ready: 16
    unknown: 0
    waitApplied: 0
  resources:
    - {
        apiVersion: apps/v1,
        id: shop/checkout,
        kind: Deployment,
        name: checkout,
        namespace: shop,
        perClusterState: { ready: [fleet-default/ap-south, fleet-default/us-east] },
        state: ErrApplied,
        type: apps.deployment,
      }
    - {
        apiVersion: apps/v1,
        id: shop/web,
        kind: Deployment,
        name: web,
        namespace: shop,
        perClusterState:
          { ready: [fleet-default/ap-south, fleet-default/eu-north, fleet-default/eu-west, fleet-default/us-east] },
        state: Ready,
        type: apps.deployment,
      }
    - {
        apiVersion: v1,
        id: shop/checkout,
        kind: Service,
        name: checkout,
        namespace: shop,
        perClusterState: { ready: [fleet-default/ap-south, fleet-default/us-east] },
        state: ErrApplied,
        type: service,
      }
    - {
        apiVersion: v1,
        id: shop/web,
        kind: Service,
        name: web,
        namespace: shop,
        perClusterState:
          { ready: [fleet-default/ap-south, fleet-default/eu-north, fleet-default/eu-west, fleet-default/us-east] },
        state: Ready,
        type: service,
      }
  summary:
    desiredReady: 8
    errApplied: 1
    nonReadyResources:
      [
        {
          bundleState: ErrApplied,
          message: 'admission webhook "policy.example.com" denied the request: images must be signed',
          name: shop-checkout,
        },
        { bundleState: OutOfSync, name: shop-checkout },
      ]
    outOfSync: 1
    ready: 6
---
apiVersion: fleet.cattle.io/v1alpha1
kind: Bundle
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 2
  labels:
    fleet.cattle.io/commit: 9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40
    fleet.cattle.io/repo-name: shop
  name: shop-checkout
  namespace: fleet-default
spec:
  resources:
    - { content: "# checkout at 9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40", name: checkout.yaml }
  rolloutStrategy:
    partitions:
      [
        { clusterSelector: { matchLabels: { region: eu } }, maxUnavailable: 1, name: canary },
        { clusterSelector: { matchExpressions: [{ key: region, operator: NotIn, values: [eu] }] }, name: rest },
      ]
  targets:
    - { clusterSelector: { matchLabels: { env: prod } } }
status:
  conditions:
    - {
        lastUpdateTime: "2026-03-06T11:38:00Z",
        message: 'ErrApplied(1) [Cluster fleet-default/eu-north: admission webhook "policy.example.com" denied the request: images must be signed]; OutOfSync(1) [Cluster fleet-default/eu-west]; WaitApplied(2) [Cluster fleet-default/ap-south]',
        status: "False",
        type: Ready,
      }
  display:
    readyClusters: 0/4
    state: ErrApplied
  maxUnavailable: 4
  maxUnavailablePartitions: 0
  newlyCreated: 0
  observedGeneration: 2
  partitions:
    - {
        count: 2,
        maxUnavailable: 1,
        name: canary,
        summary:
          {
            desiredReady: 2,
            errApplied: 1,
            nonReadyResources:
              [
                {
                  bundleState: ErrApplied,
                  message: 'admission webhook "policy.example.com" denied the request: images must be signed',
                  name: fleet-default/eu-north,
                },
                { bundleState: WaitApplied, name: fleet-default/eu-west },
              ],
            ready: 0,
            waitApplied: 1,
          },
        unavailable: 1,
      }
    - {
        count: 2,
        maxUnavailable: 2,
        name: rest,
        summary:
          {
            desiredReady: 2,
            nonReadyResources:
              [
                { bundleState: WaitApplied, name: fleet-default/ap-south },
                { bundleState: WaitApplied, name: fleet-default/us-east },
              ],
            ready: 0,
            waitApplied: 2,
          },
      }
  resourceKey:
    - { apiVersion: apps/v1, kind: Deployment, name: checkout, namespace: shop }
    - { apiVersion: v1, kind: Service, name: checkout, namespace: shop }
  summary:
    desiredReady: 4
    errApplied: 1
    nonReadyResources:
      [
        { bundleState: WaitApplied, name: fleet-default/ap-south },
        {
          bundleState: ErrApplied,
          message: 'admission webhook "policy.example.com" denied the request: images must be signed',
          name: fleet-default/eu-north,
        },
        { bundleState: OutOfSync, name: fleet-default/eu-west },
        { bundleState: WaitApplied, name: fleet-default/us-east },
      ]
    outOfSync: 1
    ready: 0
    waitApplied: 2
  unavailable: 1
  unavailablePartitions: 1
---
apiVersion: fleet.cattle.io/v1alpha1
kind: Bundle
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  labels:
    fleet.cattle.io/commit: 9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40
    fleet.cattle.io/repo-name: shop
  name: shop-web
  namespace: fleet-default
spec:
  resources:
    - { content: "# web at 4f1c09b7d2e85a36c1f0e94b7a2d58c3e6f1b0a9", name: web.yaml }
  rolloutStrategy:
    partitions:
      [
        { clusterSelector: { matchLabels: { region: eu } }, maxUnavailable: 1, name: canary },
        { clusterSelector: { matchExpressions: [{ key: region, operator: NotIn, values: [eu] }] }, name: rest },
      ]
  targets:
    - { clusterSelector: { matchLabels: { env: prod } } }
status:
  conditions:
    - { lastUpdateTime: "2026-03-06T11:38:00Z", status: "True", type: Ready }
  display:
    readyClusters: 4/4
  maxUnavailable: 4
  maxUnavailablePartitions: 0
  newlyCreated: 0
  observedGeneration: 1
  partitions:
    - { count: 2, maxUnavailable: 1, name: canary, summary: { desiredReady: 2, ready: 2 } }
    - {
        count: 2,
        maxUnavailable: 2,
        name: rest,
        summary:
          {
            desiredReady: 2,
            modified: 1,
            nonReadyResources:
              [
                {
                  bundleState: Modified,
                  modifiedStatus:
                    [
                      {
                        apiVersion: apps/v1,
                        kind: Deployment,
                        name: web,
                        namespace: shop,
                        patch: '{"spec":{"replicas":3}}',
                      },
                    ],
                  name: fleet-default/us-east,
                },
              ],
            ready: 1,
          },
      }
  resourceKey:
    - { apiVersion: apps/v1, kind: Deployment, name: web, namespace: shop }
    - { apiVersion: v1, kind: Service, name: web, namespace: shop }
  summary:
    desiredReady: 4
    ready: 4
  unavailable: 0
  unavailablePartitions: 0
---
apiVersion: fleet.cattle.io/v1alpha1
kind: BundleDeployment
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  labels:
    fleet.cattle.io/bundle-name: shop-checkout
    fleet.cattle.io/bundle-namespace: fleet-default
    fleet.cattle.io/cluster: ap-south
    fleet.cattle.io/cluster-namespace: fleet-default
    fleet.cattle.io/commit: 9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40
    fleet.cattle.io/content-name: s-26fd15acf324504b48476fb95d314d9a04915e55c908d857737684c225a69
    fleet.cattle.io/managed: "true"
    fleet.cattle.io/repo-name: shop
  name: shop-checkout
  namespace: cluster-ap-south
spec:
  deploymentID: s-22862fcd569144db3f85fbdec605d4d6a112f9af16cc6eea3451b5fccda03:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  options:
    helm: {}
  stagedDeploymentID: s-22862fcd569144db3f85fbdec605d4d6a112f9af16cc6eea3451b5fccda03:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  stagedOptions:
    helm: {}
status:
  appliedDeploymentID: s-22862fcd569144db3f85fbdec605d4d6a112f9af16cc6eea3451b5fccda03:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  nonModified: true
  ready: true
  resourceCounts:
    desiredReady: 2
    modified: 0
    notReady: 0
    ready: 2
  resources:
    - { apiVersion: apps/v1, kind: Deployment, name: checkout, namespace: shop }
    - { apiVersion: v1, kind: Service, name: checkout, namespace: shop }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: BundleDeployment
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  labels:
    fleet.cattle.io/bundle-name: shop-web
    fleet.cattle.io/bundle-namespace: fleet-default
    fleet.cattle.io/cluster: ap-south
    fleet.cattle.io/cluster-namespace: fleet-default
    fleet.cattle.io/commit: 9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40
    fleet.cattle.io/content-name: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e
    fleet.cattle.io/managed: "true"
    fleet.cattle.io/repo-name: shop
  name: shop-web
  namespace: cluster-ap-south
spec:
  deploymentID: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  options:
    helm: {}
  stagedDeploymentID: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  stagedOptions:
    helm: {}
status:
  appliedDeploymentID: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  nonModified: true
  ready: true
  resourceCounts:
    desiredReady: 2
    modified: 0
    notReady: 0
    ready: 2
  resources:
    - { apiVersion: apps/v1, kind: Deployment, name: web, namespace: shop }
    - { apiVersion: v1, kind: Service, name: web, namespace: shop }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: BundleDeployment
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 2
  labels:
    fleet.cattle.io/bundle-name: shop-checkout
    fleet.cattle.io/bundle-namespace: fleet-default
    fleet.cattle.io/cluster: eu-north
    fleet.cattle.io/cluster-namespace: fleet-default
    fleet.cattle.io/commit: 9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40
    fleet.cattle.io/content-name: s-26fd15acf324504b48476fb95d314d9a04915e55c908d857737684c225a69
    fleet.cattle.io/managed: "true"
    fleet.cattle.io/repo-name: shop
  name: shop-checkout
  namespace: cluster-eu-north
spec:
  deploymentID: s-26fd15acf324504b48476fb95d314d9a04915e55c908d857737684c225a69:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  options:
    helm: {}
  stagedDeploymentID: s-26fd15acf324504b48476fb95d314d9a04915e55c908d857737684c225a69:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  stagedOptions:
    helm: {}
status:
  conditions:
    - {
        message: 'admission webhook "policy.example.com" denied the request: images must be signed',
        status: "False",
        type: Deployed,
        lastUpdateTime: "2026-03-06T11:38:00Z",
      }
  nonModified: true
  ready: true
  resourceCounts:
    desiredReady: 2
    modified: 0
    notReady: 0
    ready: 2
  resources:
    - { apiVersion: apps/v1, kind: Deployment, name: checkout, namespace: shop }
    - { apiVersion: v1, kind: Service, name: checkout, namespace: shop }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: BundleDeployment
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  labels:
    fleet.cattle.io/bundle-name: shop-web
    fleet.cattle.io/bundle-namespace: fleet-default
    fleet.cattle.io/cluster: eu-north
    fleet.cattle.io/cluster-namespace: fleet-default
    fleet.cattle.io/commit: 9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40
    fleet.cattle.io/content-name: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e
    fleet.cattle.io/managed: "true"
    fleet.cattle.io/repo-name: shop
  name: shop-web
  namespace: cluster-eu-north
spec:
  deploymentID: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  options:
    helm: {}
  stagedDeploymentID: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  stagedOptions:
    helm: {}
status:
  appliedDeploymentID: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  nonModified: true
  ready: true
  resourceCounts:
    desiredReady: 2
    modified: 0
    notReady: 0
    ready: 2
  resources:
    - { apiVersion: apps/v1, kind: Deployment, name: web, namespace: shop }
    - { apiVersion: v1, kind: Service, name: web, namespace: shop }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: BundleDeployment
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 2
  labels:
    fleet.cattle.io/bundle-name: shop-checkout
    fleet.cattle.io/bundle-namespace: fleet-default
    fleet.cattle.io/cluster: eu-west
    fleet.cattle.io/cluster-namespace: fleet-default
    fleet.cattle.io/commit: 9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40
    fleet.cattle.io/content-name: s-26fd15acf324504b48476fb95d314d9a04915e55c908d857737684c225a69
    fleet.cattle.io/managed: "true"
    fleet.cattle.io/repo-name: shop
  name: shop-checkout
  namespace: cluster-eu-west
spec:
  deploymentID: s-22862fcd569144db3f85fbdec605d4d6a112f9af16cc6eea3451b5fccda03:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  options:
    helm: {}
  stagedDeploymentID: s-26fd15acf324504b48476fb95d314d9a04915e55c908d857737684c225a69:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  stagedOptions:
    helm: {}
status:
  appliedDeploymentID: s-22862fcd569144db3f85fbdec605d4d6a112f9af16cc6eea3451b5fccda03:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  nonModified: true
  ready: true
  resourceCounts:
    desiredReady: 2
    modified: 0
    notReady: 0
    ready: 2
  resources:
    - { apiVersion: apps/v1, kind: Deployment, name: checkout, namespace: shop }
    - { apiVersion: v1, kind: Service, name: checkout, namespace: shop }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: BundleDeployment
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  labels:
    fleet.cattle.io/bundle-name: shop-web
    fleet.cattle.io/bundle-namespace: fleet-default
    fleet.cattle.io/cluster: eu-west
    fleet.cattle.io/cluster-namespace: fleet-default
    fleet.cattle.io/commit: 9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40
    fleet.cattle.io/content-name: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e
    fleet.cattle.io/managed: "true"
    fleet.cattle.io/repo-name: shop
  name: shop-web
  namespace: cluster-eu-west
spec:
  deploymentID: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  options:
    helm: {}
  stagedDeploymentID: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  stagedOptions:
    helm: {}
status:
  appliedDeploymentID: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  nonModified: true
  ready: true
  resourceCounts:
    desiredReady: 2
    modified: 0
    notReady: 0
    ready: 2
  resources:
    - { apiVersion: apps/v1, kind: Deployment, name: web, namespace: shop }
    - { apiVersion: v1, kind: Service, name: web, namespace: shop }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: BundleDeployment
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  labels:
    fleet.cattle.io/bundle-name: shop-checkout
    fleet.cattle.io/bundle-namespace: fleet-default
    fleet.cattle.io/cluster: us-east
    fleet.cattle.io/cluster-namespace: fleet-default
    fleet.cattle.io/commit: 9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40
    fleet.cattle.io/content-name: s-26fd15acf324504b48476fb95d314d9a04915e55c908d857737684c225a69
    fleet.cattle.io/managed: "true"
    fleet.cattle.io/repo-name: shop
  name: shop-checkout
  namespace: cluster-us-east
spec:
  deploymentID: s-22862fcd569144db3f85fbdec605d4d6a112f9af16cc6eea3451b5fccda03:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  options:
    helm: {}
  stagedDeploymentID: s-22862fcd569144db3f85fbdec605d4d6a112f9af16cc6eea3451b5fccda03:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  stagedOptions:
    helm: {}
status:
  appliedDeploymentID: s-22862fcd569144db3f85fbdec605d4d6a112f9af16cc6eea3451b5fccda03:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  nonModified: true
  ready: true
  resourceCounts:
    desiredReady: 2
    modified: 0
    notReady: 0
    ready: 2
  resources:
    - { apiVersion: apps/v1, kind: Deployment, name: checkout, namespace: shop }
    - { apiVersion: v1, kind: Service, name: checkout, namespace: shop }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: BundleDeployment
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  labels:
    fleet.cattle.io/bundle-name: shop-web
    fleet.cattle.io/bundle-namespace: fleet-default
    fleet.cattle.io/cluster: us-east
    fleet.cattle.io/cluster-namespace: fleet-default
    fleet.cattle.io/commit: 9b2e71c4a05d83f6e1c7b94a2f08d5e3c6a17b40
    fleet.cattle.io/content-name: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e
    fleet.cattle.io/managed: "true"
    fleet.cattle.io/repo-name: shop
  name: shop-web
  namespace: cluster-us-east
spec:
  deploymentID: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  options:
    helm: {}
  stagedDeploymentID: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  stagedOptions:
    helm: {}
status:
  appliedDeploymentID: s-8200d5b9840a88e0c322aa3ad3b869899758b18665a4d289f6b34e904a56e:2b3eb1c0044dd55963b580c402f9703533c40396e53a2aa27a2ba991ec15d145
  modifiedStatus:
    - { apiVersion: apps/v1, kind: Deployment, name: web, namespace: shop, patch: '{"spec":{"replicas":3}}' }
  nonModified: false
  ready: true
  resourceCounts:
    desiredReady: 2
    modified: 1
    notReady: 0
    ready: 1
  resources:
    - { apiVersion: apps/v1, kind: Deployment, name: web, namespace: shop }
    - { apiVersion: v1, kind: Service, name: web, namespace: shop }
  conditions:
    - { type: Ready, status: "False", lastUpdateTime: "2026-03-06T11:51:00Z" }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: Cluster
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  labels:
    env: prod
    region: ap
  name: ap-south
  namespace: fleet-default
spec: {}
status:
  agent:
    lastSeen: "2026-03-06T12:00:00Z"
  conditions:
    - { lastUpdateTime: "2026-03-06T11:38:00Z", status: "True", type: Ready }
  desiredReadyGitRepos: 1
  desiredReadyHelmOps: 0
  display:
    readyBundles: 2/2
  namespace: cluster-ap-south
  readyGitRepos: 1
  readyHelmOps: 0
  resourceCounts:
    desiredReady: 4
    missing: 0
    modified: 0
    notReady: 0
    orphaned: 0
    ready: 4
    unknown: 0
    waitApplied: 0
  summary:
    desiredReady: 2
    ready: 2
---
apiVersion: fleet.cattle.io/v1alpha1
kind: Cluster
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  labels:
    env: prod
    region: eu
  name: eu-north
  namespace: fleet-default
spec: {}
status:
  agent:
    lastSeen: "2026-03-06T12:00:00Z"
  conditions:
    - {
        lastUpdateTime: "2026-03-06T11:38:00Z",
        message: 'ErrApplied(1) [Bundle shop-checkout: admission webhook "policy.example.com" denied the request: images must be signed]',
        status: "False",
        type: Ready,
      }
  desiredReadyGitRepos: 1
  desiredReadyHelmOps: 0
  display:
    readyBundles: 1/2
    state: ErrApplied
  namespace: cluster-eu-north
  readyGitRepos: 0
  readyHelmOps: 0
  resourceCounts:
    desiredReady: 4
    missing: 0
    modified: 0
    notReady: 0
    orphaned: 0
    ready: 4
    unknown: 0
    waitApplied: 0
  summary:
    desiredReady: 2
    errApplied: 1
    nonReadyResources:
      [
        {
          bundleState: ErrApplied,
          message: 'admission webhook "policy.example.com" denied the request: images must be signed',
          name: shop-checkout,
        },
      ]
    ready: 1
---
apiVersion: fleet.cattle.io/v1alpha1
kind: Cluster
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  labels:
    env: prod
    region: eu
  name: eu-west
  namespace: fleet-default
spec: {}
status:
  agent:
    lastSeen: "2026-03-06T12:00:00Z"
  conditions:
    - {
        lastUpdateTime: "2026-03-06T11:38:00Z",
        message: "OutOfSync(1) [Bundle shop-checkout]",
        status: "False",
        type: Ready,
      }
  desiredReadyGitRepos: 1
  desiredReadyHelmOps: 0
  display:
    readyBundles: 1/2
    state: OutOfSync
  namespace: cluster-eu-west
  readyGitRepos: 0
  readyHelmOps: 0
  resourceCounts:
    desiredReady: 4
    missing: 0
    modified: 0
    notReady: 0
    orphaned: 0
    ready: 4
    unknown: 0
    waitApplied: 0
  summary:
    desiredReady: 2
    nonReadyResources: [{ bundleState: OutOfSync, name: shop-checkout }]
    outOfSync: 1
    ready: 1
---
apiVersion: fleet.cattle.io/v1alpha1
kind: Cluster
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  labels:
    env: prod
    region: us
  name: us-east
  namespace: fleet-default
spec: {}
status:
  agent:
    lastSeen: "2026-03-06T12:00:00Z"
  conditions:
    - { lastUpdateTime: "2026-03-06T11:38:00Z", status: "True", type: Ready }
  desiredReadyGitRepos: 1
  desiredReadyHelmOps: 0
  display:
    readyBundles: 2/2
  namespace: cluster-us-east
  readyGitRepos: 1
  readyHelmOps: 0
  resourceCounts:
    desiredReady: 4
    missing: 0
    modified: 0
    notReady: 0
    orphaned: 0
    ready: 4
    unknown: 0
    waitApplied: 0
  summary:
    desiredReady: 2
    ready: 2
---
apiVersion: fleet.cattle.io/v1alpha1
kind: ClusterGroup
metadata:
  creationTimestamp: "2026-02-02T09:00:00Z"
  generation: 1
  name: prod
  namespace: fleet-default
spec:
  selector:
    matchLabels: { env: prod }
status:
  clusterCount: 4
  conditions:
    - {
        lastUpdateTime: "2026-03-06T11:38:00Z",
        message: 'ErrApplied(1) [Bundle shop-checkout: admission webhook "policy.example.com" denied the request: images must be signed]; OutOfSync(1) [Bundle shop-checkout]',
        status: "False",
        type: Ready,
      }
  display:
    readyBundles: 6/8
    readyClusters: 2/4 (eu-north,eu-west)
    state: ErrApplied
  nonReadyClusterCount: 2
  nonReadyClusters:
    - eu-north
    - eu-west
  resourceCounts:
    desiredReady: 16
    missing: 0
    modified: 0
    notReady: 0
    orphaned: 0
    ready: 16
    unknown: 0
    waitApplied: 0
  summary:
    desiredReady: 8
    errApplied: 1
    nonReadyResources:
      [
        {
          bundleState: ErrApplied,
          message: 'admission webhook "policy.example.com" denied the request: images must be signed',
          name: shop-checkout,
        },
        { bundleState: OutOfSync, name: shop-checkout },
      ]
    outOfSync: 1
    ready: 6
