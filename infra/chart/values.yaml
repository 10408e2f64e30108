# docs/install/helm.md is the manual. values.schema.json refuses a misspelt name or part.

image:
  repository: "" # Required. No image is published: build one from infra/Dockerfile.
  tag: "" # Default: the chart's appVersion.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The key of the record on the volume, and the hub's name in metrics and events. Under another name the record is empty.
clusterName: hub

# The parts that run. Default: all.
only: []
# The parts that may change the cluster, or true for all that run but update-run and envelope-repair.
write: []
# Further kinds to judge, as PLURAL.GROUP: certificates.cert-manager.io, jobs.batch, services. They are only read.
kinds: []
# What ready means for a kind, as a list like Flux's healthCheckExprs (docs/systems/other-kinds.md).
rules: []
# Whether to hold the written parts' fields against stock Fleet and HyperShift, by admission policy (docs/reference/takeover.md).
takeover: false
# How long after Rollcall's death the fields stay held. It should outlast a restart of the pod.
takeoverLeaseSeconds: 120
# v1 or v1beta1, for `helm template`, which cannot ask the server.
takeoverApiVersion: ""
# Whether control-plane-version may read pull secrets, for a private release registry.
pullSecrets: false

# One message for one cause (docs/tasks/alerts.md).
alerts:
  secretName: "" # A Secret in the release's namespace, with each sink's URL under the sink's kind.
  sinks: [] # Any of slack, teams, pagerduty, alertmanager and cloudevents.
  alertAfter: 2m # How long a failure or a silent agent lasts before it is an incident.
  stuckAfter: 30m # The same for what has drifted, is unknown or makes no progress.
  resolveAfter: 2m # How long a cause must be gone before its incident resolves.
  link: "" # Where people reach `rollcall serve`. Alerts link to their incident there.

# The live page, in a second container (docs/tasks/share.md). Viewers sign in with their own Kubernetes token.
serve:
  enabled: false
  hosts: [] # The names by which it is reached, such as an Ingress's. The host of alerts.link is one already.
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 1Gi }
  extraArgs: [] # Further flags of `rollcall serve`, such as --tls-cert with extraVolumes.

# Sends each change of verdict as a CloudEvent (docs/reference/journal.md).
notify:
  secretName: "" # A Secret in the release's namespace.
  urlKey: url # Its key for the URL, or for an SNS topic's ARN.
  signingKey: secret # Its key for the signing secret, if it has one.

retain: "" # How long the journal keeps an entry, such as 90d; 0 for ever. Empty: as the store remembers, and 90d in a new one.
log: json # Or text.

persistence:
  enabled: true # Without a volume, the history and unsent events are lost whenever the pod is replaced.
  size: 2Gi
  storageClass: "" # Default: the cluster's. The database needs POSIX locks, so prefer a block volume to NFS.
  existingClaim: ""

# These two need the Prometheus Operator. The labels are those by which your Prometheus selects them.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels: { grafana_dashboard: "1" }

resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 1Gi }

serviceAccount:
  annotations: {}
# On OpenShift, which assigns the group itself, set fsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

extraArgs: [] # Further flags of `rollcall run`, such as --silent-after=1h.
extraEnv: [] # Such as HTTPS_PROXY and NO_PROXY.
extraVolumes: [] # Such as a ConfigMap for --releases or --registry-ca.
extraVolumeMounts: []
