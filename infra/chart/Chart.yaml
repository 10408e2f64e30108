# Written by `npm run chart`.
apiVersion: v2
name: rollcall
description: Keeps the status of Kubernetes fleets true from outside the cluster
version: 0.2.0
appVersion: 0.2.0
