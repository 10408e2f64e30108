# A Kustomization that Flux keeps Ready on the old artifact, although its source has failed.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { namespace: flux-system, name: apps, generation: 1 }
spec:
  wait: true
  sourceRef: { kind: GitRepository, name: estate }
status:
  observedGeneration: 1
  lastAppliedRevision: main@sha1:3f9a1c07b2e84d5561c0aa7e9b3d2f1048c6e5d7
  conditions:
    - { type: Ready, status: "True", reason: ReconciliationSucceeded }
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: { namespace: flux-system, name: estate, generation: 1 }
spec: { url: https://git.example.com/estate }
status:
  observedGeneration: 1
  artifact: { revision: main@sha1:3f9a1c07b2e84d5561c0aa7e9b3d2f1048c6e5d7 }
  conditions:
    - { type: Ready, status: "False", reason: GitOperationFailed, message: the deploy key was refused }
