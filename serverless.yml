# The stack of docs/install/aws.md. `npm run package` builds it offline into .serverless/, `npm run deploy` deploys it.
# infra/stack adds the rest for the functions below: the table, queues, roles, access entries, alarms and dashboard.
service: rollcall
frameworkVersion: "4"
configValidationMode: error

plugins:
  - ./infra/stack/plugin.mjs

# Set these under your stage (`params.prod`), or for one command with `--param NAME=VALUE`. Lists are comma-separated.
params:
  default:
    region: # Where the stack is. Required to deploy, unless each command has --region.
    cluster: "" # The EKS cluster's name, and the cluster's key in the table. Required to deploy.
    kubeconfigSecret: "" # For a cluster that is not EKS: the name or ARN of a secret that holds its kubeconfig.
    subnets: "" # For a private endpoint: subnets that reach it,
    securityGroups: "" # and security groups that it admits.
    only: all # The parts that run.
    write: none # The parts that may change the cluster.
    kinds: "" # Further kinds to judge, as PLURAL.GROUP. `npm run -s rbac -- KINDS` prints the role to apply for them.
    rules: "" # A file that says what ready means for a kind, as for --rules.
    releases: "" # A file that maps release images to {version, image}.
    registry: true # Whether to ask registries about other release images.
    registryMirrors: "" # SOURCE=MIRROR prefixes to try first.
    registryCa: "" # A file with a further CA to trust for registries.
    pullSecrets: false # Whether control-plane-version may read pull secrets.
    concurrency: 5 # Instances of each function at most. This is what shields the API server.
    resyncMinutes: 10 # How often every target is rebuilt; 0 for never.
    watcherPod: false # Whether to add a role for the Deployment of infra/watcher.yaml.
    alarmTopic: "" # An SNS topic's ARN. Default: a new topic.
    existingTable: false # Whether to use the table that an earlier stack of this stage left behind.
    alert: "" # Who is told of incidents: KIND=TO, where TO is a URL or, better, the ARN of a secret that holds one.
    link: "" # Where `rollcall serve` is reached. Alerts link to their incident there.
    alertAfterMinutes: 2 # How long a failure or a silent agent lasts before it is an incident.
    stuckAfterMinutes: 30 # The same for what has drifted, is unknown or makes no progress.
    resolveAfterMinutes: 2 # How long a cause must be gone before its incident resolves.
    notify: "" # Where events go: a URL, an SNS topic's ARN, or the ARN of a secret that holds the URL.
    notifySecret: "" # The name or ARN of a secret to sign CloudEvents to a URL with.
    retainDays: "" # How long the journal keeps an entry; 0 for ever. Empty: as the table remembers, and 90 in a new one.
    silentAfterMinutes: 45 # How long a cluster's agent may be silent before it counts as offline.
    recordEvents: false # Whether the functions log each event that they get, for `rollcall invoke` to replay.
    fleetAlarmMinutes: 0 # Alarm when any object has been failed this long, in steps of 5; 0 for no alarm.

provider:
  name: aws
  runtime: nodejs24.x
  architecture: arm64
  stage: prod
  region: ${param:region, "us-east-1"} # The fallback is only for offline commands.
  memorySize: 512
  timeout: 60
  logRetentionInDays: 30
  versionFunctions: false
  environment:
    ROLLCALL_TABLE: ${self:service}-${sls:stage}
    ROLLCALL_CLUSTER: ${param:cluster}
    ROLLCALL_KUBECONFIG_SECRET: ${param:kubeconfigSecret}
    ROLLCALL_ONLY: ${param:only}
    ROLLCALL_WRITE: ${param:write}
    ROLLCALL_KINDS: ${param:kinds}
    ROLLCALL_RECORD_EVENTS: ${param:recordEvents}
    ROLLCALL_SILENT_AFTER_MINUTES: ${param:silentAfterMinutes}

package:
  individually: true
  excludeDevDependencies: false
  patterns: ["!**"]

custom:
  fifo: &fifo
    batchSize: 10
    functionResponseType: ReportBatchItemFailures
    maximumConcurrency: ${param:concurrency}

# Each functions/NAME/handler.ts is bundled into build/NAME/, which becomes its artifact.
functions:
  fleet-status:
    description: Rolls BundleDeployments up into Bundles, GitRepos, HelmOps, Clusters and ClusterGroups
    handler: build/fleet-status/handler.handler
    memorySize: 1024
    role: FleetStatusRole
    events:
      - sqs: { <<: *fifo, arn: !GetAtt FleetStatusQueue.Arn }

  control-plane-version:
    description: Keeps the version history of HyperShift control planes
    handler: build/control-plane-version/handler.handler
    role: ControlPlaneVersionRole
    events:
      - sqs: { <<: *fifo, arn: !GetAtt ControlPlaneVersionQueue.Arn }

  update-run:
    description: Drives KubeFleet's staged update runs
    handler: build/update-run/handler.handler
    role: UpdateRunRole
    events:
      - sqs: { <<: *fifo, arn: !GetAtt UpdateRunQueue.Arn }

  placement-status:
    description: Computes KubeFleet's placement status and repairs duplicate envelopes
    handler: build/placement-status/handler.handler
    role: PlacementStatusRole
    events:
      - sqs: { <<: *fifo, arn: !GetAtt PlacementStatusQueue.Arn }

  rollout-gate:
    description: Says when a gated workload has really settled
    handler: build/rollout-gate/handler.handler
    role: RolloutGateRole
    events:
      - sqs: { <<: *fifo, arn: !GetAtt RolloutGateQueue.Arn }

  verdicts:
    description: Journals the verdicts of Argo CD, Flux, Cluster API, NodePools and further kinds, and writes nothing
    handler: build/verdicts/handler.handler
    role: VerdictsRole
    events:
      - sqs: { <<: *fifo, arn: !GetAtt VerdictsQueue.Arn }

  watcher:
    description: Sends the names of changed objects to the queues. One run is active, for up to 14 minutes
    handler: build/watcher/handler.handler
    timeout: 900
    role: WatcherRole
    # The next minute's run is the retry.
    maximumRetryAttempts: 0
    maximumEventAge: 60
    environment:
      ROLLCALL_RESYNC_MINUTES: ${param:resyncMinutes}
      ROLLCALL_RETAIN_DAYS: ${param:retainDays}
      ROLLCALL_ALERT: ${param:alert}
      ROLLCALL_LINK: ${param:link}
      ROLLCALL_ALERT_AFTER_MINUTES: ${param:alertAfterMinutes}
      ROLLCALL_STUCK_AFTER_MINUTES: ${param:stuckAfterMinutes}
      ROLLCALL_RESOLVE_AFTER_MINUTES: ${param:resolveAfterMinutes}
      ROLLCALL_NOTIFY: ${param:notify}
      ROLLCALL_NOTIFY_SECRET_ID: ${param:notifySecret}
    events:
      - schedule: rate(1 minute)
