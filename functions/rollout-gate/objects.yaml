# For event.json: a gated Deployment whose only pod is not ready yet.
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: shop
  name: web
  uid: Deployment-web
  generation: 1
  labels:
    kube-rollcall/gate: "true"
  annotations:
    deployment.kubernetes.io/revision: "1"
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: main, image: web:1 }] }
  replicas: 1
status:
  observedGeneration: 1
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  namespace: shop
  name: web-r1
  uid: ReplicaSet-web-r1
  ownerReferences:
    - { apiVersion: apps/v1, kind: Deployment, name: web, uid: Deployment-web, controller: true }
  labels:
    app: web
    pod-template-hash: r1
  annotations:
    deployment.kubernetes.io/revision: "1"
spec:
  replicas: 1
  selector:
    matchLabels: { app: web, pod-template-hash: r1 }
  template:
    metadata: { labels: { app: web, pod-template-hash: r1 } }
    spec: { containers: [{ name: main, image: web:1 }] }
status:
  replicas: 1
  readyReplicas: 1
  availableReplicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  namespace: shop
  name: web-r1-0
  uid: Pod-web-r1-0
  ownerReferences:
    - { apiVersion: apps/v1, kind: ReplicaSet, name: web-r1, uid: ReplicaSet-web-r1, controller: true }
  labels:
    app: web
    pod-template-hash: r1
spec:
  containers:
    - { name: main, image: web:1 }
status:
  phase: Running
  conditions:
    - { type: Ready, status: "False" }
