# For event.json: one cluster, with a bundle from Git that is not ready and one from Helm that is.
apiVersion: fleet.cattle.io/v1alpha1
kind: Cluster
metadata: { namespace: fleet-default, name: edge, labels: { env: prod } }
spec: {}
status: { namespace: cluster-edge }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: ClusterGroup
metadata: { namespace: fleet-default, name: prod }
spec: { selector: { matchLabels: { env: prod } } }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: GitRepo
metadata: { namespace: fleet-default, name: apps }
spec: { repo: "https://git.example.com/apps.git" }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: HelmOp
metadata: { namespace: fleet-default, name: metrics }
spec: { helm: { chart: metrics } }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: Bundle
metadata: { namespace: fleet-default, name: apps-web, labels: { fleet.cattle.io/repo-name: apps } }
spec: {}
---
apiVersion: fleet.cattle.io/v1alpha1
kind: BundleDeployment
metadata:
  namespace: cluster-edge
  name: apps-web
  labels:
    fleet.cattle.io/bundle-name: apps-web
    fleet.cattle.io/bundle-namespace: fleet-default
    fleet.cattle.io/cluster: edge
    fleet.cattle.io/cluster-namespace: fleet-default
    fleet.cattle.io/repo-name: apps
spec: { deploymentID: v2, stagedDeploymentID: v2 }
status:
  appliedDeploymentID: v2
  ready: false
  nonModified: true
  resources:
    - { apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web }
  nonReadyStatus:
    - apiVersion: apps/v1
      kind: Deployment
      namespace: shop
      name: web
      summary: { state: updating, transitioning: true, message: ["Available: 0/1"] }
  resourceCounts: { desiredReady: 1, notReady: 1 }
---
apiVersion: fleet.cattle.io/v1alpha1
kind: BundleDeployment
metadata:
  namespace: cluster-edge
  name: metrics
  labels:
    fleet.cattle.io/bundle-name: metrics
    fleet.cattle.io/bundle-namespace: fleet-default
    fleet.cattle.io/cluster: edge
    fleet.cattle.io/cluster-namespace: fleet-default
    fleet.cattle.io/fleet-helm-name: metrics
spec: { deploymentID: v1, stagedDeploymentID: v1 }
status: { appliedDeploymentID: v1, ready: true, nonModified: true }
