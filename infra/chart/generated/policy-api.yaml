# Written by `npm run chart`.
group: admissionregistration.k8s.io
versions:
  - v1
  - v1beta1
needs: It needs Kubernetes 1.36, or 1.34 with the API server's flags --feature-gates=MutatingAdmissionPolicy=true and --runtime-config=admissionregistration.k8s.io/v1beta1=true.
secondsAnnotation: kube-rollcall/hold-seconds
shared:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: holds.takeover.kube-rollcall.io
      labels:
        app.kubernetes.io/name: rollcall
        app.kubernetes.io/component: takeover
    spec:
      group: takeover.kube-rollcall.io
      scope: Cluster
      names:
        kind: Hold
        plural: holds
      versions:
        - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: Keeps the policies of one part in force. Rollcall creates and renews it while it writes that part., required: [spec], properties: {spec: {type: object, required: [expiresAt], properties: {expiresAt: {type: string, format: date-time, description: The policies hold nothing from this time on.}, namespaces: {type: array, items: {type: string}, description: From the -n of takeover and of the watcher. An object must be in each.}, letGo: {type: array, items: {type: string}, description: 'The objects that are not held, each as KIND/NAMESPACE/NAME.'}, confirmed: {type: boolean, description: Rollcall has seen the API server act on this Hold.}}}}}}, additionalPrinterColumns: [{name: Expires, type: string, jsonPath: .spec.expiresAt}, {name: Confirmed, type: boolean, jsonPath: .spec.confirmed}]}
