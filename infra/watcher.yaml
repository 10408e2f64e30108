# The watcher as a Deployment, for a stack deployed with watcherPod=true. It also needs infra/rbac/watcher.yaml.
# Set the image (infra/Dockerfile), the table and the cluster's name; add --only if the stack has that parameter.
apiVersion: v1
kind: Namespace
metadata:
  name: rollcall
  labels: { pod-security.kubernetes.io/enforce: restricted }
---
apiVersion: v1
kind: ServiceAccount
metadata: { namespace: rollcall, name: rollcall-watcher }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: rollcall
  name: rollcall-watcher
  labels: { app.kubernetes.io/name: rollcall-watcher }
spec:
  replicas: 2 # One is active; the other takes over when its lease ends.
  selector:
    matchLabels: { app.kubernetes.io/name: rollcall-watcher }
  template:
    metadata:
      labels: { app.kubernetes.io/name: rollcall-watcher }
    spec:
      serviceAccountName: rollcall-watcher
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: rollcall-watcher }
      containers:
        - name: watcher
          image: registry.example.com/rollcall:TAG
          # The pod's own address is the one that is probed, in an IPv4 and an IPv6 cluster alike.
          args: [watch, --table=rollcall-prod, --cluster-name=hub, "--health=[$(POD_IP)]:8080"]
          env:
            - { name: POD_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
            - { name: AWS_REGION, value: us-east-1 }
          ports:
            - { name: health, containerPort: 8080 }
          # The port opens once the cluster, the table and the queues have answered.
          startupProbe:
            httpGet: { path: /healthz, port: health }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: health }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: health }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 50m, memory: 192Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
