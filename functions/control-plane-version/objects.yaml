# For event.json: a control plane whose components have finished the upgrade to 4.20.2.
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  namespace: clusters
  name: blue
  generation: 1
spec:
  infraID: blue-x7k2p
  etcd:
    managementType: Managed
    managed: { storage: { type: PersistentVolume } }
  platform:
    type: None
  pullSecret:
    name: pull-secret
  services:
    - { service: APIServer, servicePublishingStrategy: { type: LoadBalancer } }
    - { service: OAuthServer, servicePublishingStrategy: { type: Route } }
    - { service: Konnectivity, servicePublishingStrategy: { type: Route } }
    - { service: Ignition, servicePublishingStrategy: { type: Route } }
  networking: {}
  release:
    image: registry.invalid/ocp@sha256:36a138e3d72c8194e1c233d62af638989da4c46612be07843a712a5604698c5a
---
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedControlPlane
metadata:
  namespace: clusters-blue
  name: blue
  generation: 1
  annotations:
    hypershift.openshift.io/cluster: clusters/blue
spec:
  infraID: blue-x7k2p
  etcd:
    managementType: Managed
    managed: { storage: { type: PersistentVolume } }
  platform:
    type: None
  pullSecret:
    name: pull-secret
  services:
    - { service: APIServer, servicePublishingStrategy: { type: LoadBalancer } }
    - { service: OAuthServer, servicePublishingStrategy: { type: Route } }
    - { service: Konnectivity, servicePublishingStrategy: { type: Route } }
    - { service: Ignition, servicePublishingStrategy: { type: Route } }
  dns:
    baseDomain: example.com
  issuerURL: https://kubernetes.default.svc
  sshKey: {}
  releaseImage: registry.invalid/ocp@sha256:36a138e3d72c8194e1c233d62af638989da4c46612be07843a712a5604698c5a
status:
  controlPlaneVersion:
    desired:
      {
        version: 4.20.2,
        image: registry.invalid/ocp@sha256:36a138e3d72c8194e1c233d62af638989da4c46612be07843a712a5604698c5a,
      }
    observedGeneration: 1
    history:
      [
        {
          state: Partial,
          startedTime: "2026-03-06T11:40:00Z",
          version: 4.20.2,
          image: registry.invalid/ocp@sha256:36a138e3d72c8194e1c233d62af638989da4c46612be07843a712a5604698c5a,
        },
        {
          state: Completed,
          startedTime: "2026-02-02T09:00:00Z",
          completionTime: "2026-02-02T09:12:00Z",
          version: 4.20.1,
          image: registry.invalid/ocp@sha256:c4988c3b6cd2b68a3c9ef82152fe2cd2b8594f445ae6fd87430f11c1849be92c,
        },
      ]
---
apiVersion: hypershift.openshift.io/v1beta1
kind: ControlPlaneComponent
metadata:
  namespace: clusters-blue
  name: kube-apiserver
spec: {}
status:
  version: 4.20.2
  conditions:
    - {
        type: RolloutComplete,
        status: "True",
        reason: AsExpected,
        message: "",
        lastTransitionTime: "2026-01-01T00:00:00Z",
      }
