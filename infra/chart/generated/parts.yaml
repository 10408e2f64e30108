# Written by `npm run chart`.
bundle:
  irreversible: false
  rules:
    read:
      - apiGroups: ['']
        resources: [namespaces]
        verbs: [get, list, watch]
      - apiGroups: [fleet.cattle.io]
        resources: [bundledeployments, bundlenamespacemappings, bundles, clustergroups, clusters]
        verbs: [get, list, watch]
    write:
      - apiGroups: [fleet.cattle.io]
        resources: [bundles/status]
        verbs: [patch]
    secrets: []
  takeover:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-bundle.bundles
        annotations: {kube-rollcall/holds: 'summary,display,Ready'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: coordination.k8s.io/v1, kind: Lease}
        matchConstraints: {resourceRules: [{apiGroups: [fleet.cattle.io], apiVersions: [v1alpha1], operations: [UPDATE], resources: [bundles/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: lease-is-alive, expression: 'has(params.spec) && has(params.spec.renewTime) && has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.renewTime) + duration(string(params.spec.leaseDurationSeconds) + "s"))'}, {name: covered-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("")'}, {name: watched-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("")'}, {name: not-let-go, expression: '!params.metadata.?annotations[?"kube-rollcall/let-go"].orValue("").contains(",Bundle/" + request.namespace + "/" + request.name + ",")'}, {name: no-upstream-failure, expression: '!oldObject.status.?conditions.orValue([]).exists(c, c.?type.orValue("") == "Ready" && c.?status.orValue("") == "False" && c.?reason.orValue("") == "Error" && !c.?message.orValue("").contains(") [Cluster "))'}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: "(has(oldObject.status.summary) ? (has(object.status.summary) && object.status.summary == oldObject.status.summary ? [] : [JSONPatch{op: \"add\", path: \"/status/summary\", value: oldObject.status.summary}]) : has(object.status.summary) ? [JSONPatch{op: \"remove\", path: \"/status/summary\"}] : []) +\n(has(oldObject.status.display) ? (has(object.status.display) && object.status.display == oldObject.status.display ? [] : [JSONPatch{op: \"add\", path: \"/status/display\", value: oldObject.status.display}]) : has(object.status.display) ? [JSONPatch{op: \"remove\", path: \"/status/display\"}] : []) +\n(object.status.?conditions.orValue([]).exists(c, c.?type.orValue(\"\") == \"Ready\" && c.?status.orValue(\"\") == \"False\" && c.?reason.orValue(\"\") == \"Error\" && !c.?message.orValue(\"\").contains(\") [Cluster \")) ? [] : object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\") >= 0 ? (size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) > 0 ? [JSONPatch{op: \"replace\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\")), value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"remove\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\"))}]) : size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) == 0 ? [] : has(object.status.conditions) ? [JSONPatch{op: \"add\", path: \"/status/conditions/-\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"add\", path: \"/status/conditions\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")}])"}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-bundle.bundles
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        policyName: rollcall-bundle.bundles
        paramRef: {namespace: kube-system, name: rollcall-bundle, parameterNotFoundAction: Allow}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:bundle
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-bundle], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:bundle
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:see-lease:bundle
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:bundle
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-bundle], verbs: [get, patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:bundle
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:renew-lease:bundle
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:bundle
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-bundle.bundles], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:bundle
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:bundle
    - apiVersion: coordination.k8s.io/v1
      kind: Lease
      metadata:
        namespace: kube-system
        name: rollcall-bundle
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        leaseDurationSeconds: 0
resource-key:
  irreversible: false
  rules:
    read:
      - apiGroups: ['']
        resources: [namespaces]
        verbs: [get, list, watch]
      - apiGroups: [fleet.cattle.io]
        resources: [bundledeployments, bundlenamespacemappings, bundles, clustergroups, clusters]
        verbs: [get, list, watch]
    write:
      - apiGroups: [fleet.cattle.io]
        resources: [bundles/status]
        verbs: [patch]
    secrets: []
  takeover:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-resource-key.bundles
        annotations: {kube-rollcall/holds: resourceKey}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: coordination.k8s.io/v1, kind: Lease}
        matchConstraints: {resourceRules: [{apiGroups: [fleet.cattle.io], apiVersions: [v1alpha1], operations: [UPDATE], resources: [bundles/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: lease-is-alive, expression: 'has(params.spec) && has(params.spec.renewTime) && has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.renewTime) + duration(string(params.spec.leaseDurationSeconds) + "s"))'}, {name: covered-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("")'}, {name: watched-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("")'}, {name: not-let-go, expression: '!params.metadata.?annotations[?"kube-rollcall/let-go"].orValue("").contains(",Bundle/" + request.namespace + "/" + request.name + ",")'}, {name: no-upstream-failure, expression: '!oldObject.status.?conditions.orValue([]).exists(c, c.?type.orValue("") == "Ready" && c.?status.orValue("") == "False" && c.?reason.orValue("") == "Error" && !c.?message.orValue("").contains(") [Cluster "))'}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: '(has(oldObject.status.resourceKey) ? (has(object.status.resourceKey) && object.status.resourceKey == oldObject.status.resourceKey ? [] : [JSONPatch{op: "add", path: "/status/resourceKey", value: oldObject.status.resourceKey}]) : has(object.status.resourceKey) ? [JSONPatch{op: "remove", path: "/status/resourceKey"}] : [])'}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-resource-key.bundles
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        policyName: rollcall-resource-key.bundles
        paramRef: {namespace: kube-system, name: rollcall-resource-key, parameterNotFoundAction: Allow}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:resource-key
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-resource-key], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:resource-key
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:see-lease:resource-key
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:resource-key
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-resource-key], verbs: [get, patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:resource-key
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:renew-lease:resource-key
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:resource-key
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-resource-key.bundles], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:resource-key
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:resource-key
    - apiVersion: coordination.k8s.io/v1
      kind: Lease
      metadata:
        namespace: kube-system
        name: rollcall-resource-key
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        leaseDurationSeconds: 0
gitrepo:
  irreversible: false
  rules:
    read:
      - apiGroups: ['']
        resources: [namespaces]
        verbs: [get, list, watch]
      - apiGroups: [apiextensions.k8s.io]
        resources: [customresourcedefinitions]
        resourceNames: [gitrepos.fleet.cattle.io]
        verbs: [get]
      - apiGroups: [fleet.cattle.io]
        resources: [bundledeployments, bundlenamespacemappings, bundles, clustergroups, clusters, gitrepos]
        verbs: [get, list, watch]
    write:
      - apiGroups: [fleet.cattle.io]
        resources: [gitrepos/status]
        verbs: [patch]
    secrets: []
  takeover:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-gitrepo.gitrepos
        annotations: {kube-rollcall/holds: 'summary,display,resources,resourceCounts,perClusterResourceCounts,readyClusters,desiredReadyClusters,Ready'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: coordination.k8s.io/v1, kind: Lease}
        matchConstraints: {resourceRules: [{apiGroups: [fleet.cattle.io], apiVersions: [v1alpha1], operations: [UPDATE], resources: [gitrepos/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: lease-is-alive, expression: 'has(params.spec) && has(params.spec.renewTime) && has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.renewTime) + duration(string(params.spec.leaseDurationSeconds) + "s"))'}, {name: covered-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("")'}, {name: watched-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("")'}, {name: not-let-go, expression: '!params.metadata.?annotations[?"kube-rollcall/let-go"].orValue("").contains(",GitRepo/" + request.namespace + "/" + request.name + ",")'}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: "(has(oldObject.status.summary) ? (has(object.status.summary) && object.status.summary == oldObject.status.summary ? [] : [JSONPatch{op: \"add\", path: \"/status/summary\", value: oldObject.status.summary}]) : has(object.status.summary) ? [JSONPatch{op: \"remove\", path: \"/status/summary\"}] : []) +\n(has(oldObject.status.display) ? (has(object.status.display) && object.status.display == oldObject.status.display ? [] : [JSONPatch{op: \"add\", path: \"/status/display\", value: oldObject.status.display}]) : has(object.status.display) ? [JSONPatch{op: \"remove\", path: \"/status/display\"}] : []) +\n(has(oldObject.status.resources) ? (has(object.status.resources) && object.status.resources == oldObject.status.resources ? [] : [JSONPatch{op: \"add\", path: \"/status/resources\", value: oldObject.status.resources}]) : has(object.status.resources) ? [JSONPatch{op: \"remove\", path: \"/status/resources\"}] : []) +\n(has(oldObject.status.resourceCounts) ? (has(object.status.resourceCounts) && object.status.resourceCounts == oldObject.status.resourceCounts ? [] : [JSONPatch{op: \"add\", path: \"/status/resourceCounts\", value: oldObject.status.resourceCounts}]) : has(object.status.resourceCounts) ? [JSONPatch{op: \"remove\", path: \"/status/resourceCounts\"}] : []) +\n(has(oldObject.status.perClusterResourceCounts) ? (has(object.status.perClusterResourceCounts) && object.status.perClusterResourceCounts == oldObject.status.perClusterResourceCounts ? [] : [JSONPatch{op: \"add\", path: \"/status/perClusterResourceCounts\", value: oldObject.status.perClusterResourceCounts}]) : has(object.status.perClusterResourceCounts) ? [JSONPatch{op: \"remove\", path: \"/status/perClusterResourceCounts\"}] : []) +\n(has(oldObject.status.readyClusters) ? (has(object.status.readyClusters) && object.status.readyClusters == oldObject.status.readyClusters ? [] : [JSONPatch{op: \"add\", path: \"/status/readyClusters\", value: oldObject.status.readyClusters}]) : has(object.status.readyClusters) ? [JSONPatch{op: \"remove\", path: \"/status/readyClusters\"}] : []) +\n(has(oldObject.status.desiredReadyClusters) ? (has(object.status.desiredReadyClusters) && object.status.desiredReadyClusters == oldObject.status.desiredReadyClusters ? [] : [JSONPatch{op: \"add\", path: \"/status/desiredReadyClusters\", value: oldObject.status.desiredReadyClusters}]) : has(object.status.desiredReadyClusters) ? [JSONPatch{op: \"remove\", path: \"/status/desiredReadyClusters\"}] : []) +\n(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\") >= 0 ? (size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) > 0 ? [JSONPatch{op: \"replace\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\")), value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"remove\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\"))}]) : size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) == 0 ? [] : has(object.status.conditions) ? [JSONPatch{op: \"add\", path: \"/status/conditions/-\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"add\", path: \"/status/conditions\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")}])"}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-gitrepo.gitrepos
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        policyName: rollcall-gitrepo.gitrepos
        paramRef: {namespace: kube-system, name: rollcall-gitrepo, parameterNotFoundAction: Allow}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:gitrepo
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-gitrepo], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:gitrepo
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:see-lease:gitrepo
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:gitrepo
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-gitrepo], verbs: [get, patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:gitrepo
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:renew-lease:gitrepo
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:gitrepo
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-gitrepo.gitrepos], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:gitrepo
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:gitrepo
    - apiVersion: coordination.k8s.io/v1
      kind: Lease
      metadata:
        namespace: kube-system
        name: rollcall-gitrepo
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        leaseDurationSeconds: 0
helmop:
  irreversible: false
  rules:
    read:
      - apiGroups: ['']
        resources: [namespaces]
        verbs: [get, list, watch]
      - apiGroups: [apiextensions.k8s.io]
        resources: [customresourcedefinitions]
        resourceNames: [gitrepos.fleet.cattle.io]
        verbs: [get]
      - apiGroups: [fleet.cattle.io]
        resources: [bundledeployments, bundlenamespacemappings, bundles, clustergroups, clusters, helmops]
        verbs: [get, list, watch]
    write:
      - apiGroups: [fleet.cattle.io]
        resources: [helmops/status]
        verbs: [patch]
    secrets: []
  takeover:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-helmop.helmops
        annotations: {kube-rollcall/holds: 'summary,display,resources,resourceCounts,perClusterResourceCounts,readyClusters,desiredReadyClusters,Ready'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: coordination.k8s.io/v1, kind: Lease}
        matchConstraints: {resourceRules: [{apiGroups: [fleet.cattle.io], apiVersions: [v1alpha1], operations: [UPDATE], resources: [helmops/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: lease-is-alive, expression: 'has(params.spec) && has(params.spec.renewTime) && has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.renewTime) + duration(string(params.spec.leaseDurationSeconds) + "s"))'}, {name: covered-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("")'}, {name: watched-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("")'}, {name: not-let-go, expression: '!params.metadata.?annotations[?"kube-rollcall/let-go"].orValue("").contains(",HelmOp/" + request.namespace + "/" + request.name + ",")'}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: "(has(oldObject.status.summary) ? (has(object.status.summary) && object.status.summary == oldObject.status.summary ? [] : [JSONPatch{op: \"add\", path: \"/status/summary\", value: oldObject.status.summary}]) : has(object.status.summary) ? [JSONPatch{op: \"remove\", path: \"/status/summary\"}] : []) +\n(has(oldObject.status.display) ? (has(object.status.display) && object.status.display == oldObject.status.display ? [] : [JSONPatch{op: \"add\", path: \"/status/display\", value: oldObject.status.display}]) : has(object.status.display) ? [JSONPatch{op: \"remove\", path: \"/status/display\"}] : []) +\n(has(oldObject.status.resources) ? (has(object.status.resources) && object.status.resources == oldObject.status.resources ? [] : [JSONPatch{op: \"add\", path: \"/status/resources\", value: oldObject.status.resources}]) : has(object.status.resources) ? [JSONPatch{op: \"remove\", path: \"/status/resources\"}] : []) +\n(has(oldObject.status.resourceCounts) ? (has(object.status.resourceCounts) && object.status.resourceCounts == oldObject.status.resourceCounts ? [] : [JSONPatch{op: \"add\", path: \"/status/resourceCounts\", value: oldObject.status.resourceCounts}]) : has(object.status.resourceCounts) ? [JSONPatch{op: \"remove\", path: \"/status/resourceCounts\"}] : []) +\n(has(oldObject.status.perClusterResourceCounts) ? (has(object.status.perClusterResourceCounts) && object.status.perClusterResourceCounts == oldObject.status.perClusterResourceCounts ? [] : [JSONPatch{op: \"add\", path: \"/status/perClusterResourceCounts\", value: oldObject.status.perClusterResourceCounts}]) : has(object.status.perClusterResourceCounts) ? [JSONPatch{op: \"remove\", path: \"/status/perClusterResourceCounts\"}] : []) +\n(has(oldObject.status.readyClusters) ? (has(object.status.readyClusters) && object.status.readyClusters == oldObject.status.readyClusters ? [] : [JSONPatch{op: \"add\", path: \"/status/readyClusters\", value: oldObject.status.readyClusters}]) : has(object.status.readyClusters) ? [JSONPatch{op: \"remove\", path: \"/status/readyClusters\"}] : []) +\n(has(oldObject.status.desiredReadyClusters) ? (has(object.status.desiredReadyClusters) && object.status.desiredReadyClusters == oldObject.status.desiredReadyClusters ? [] : [JSONPatch{op: \"add\", path: \"/status/desiredReadyClusters\", value: oldObject.status.desiredReadyClusters}]) : has(object.status.desiredReadyClusters) ? [JSONPatch{op: \"remove\", path: \"/status/desiredReadyClusters\"}] : []) +\n(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\") >= 0 ? (size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) > 0 ? [JSONPatch{op: \"replace\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\")), value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"remove\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\"))}]) : size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) == 0 ? [] : has(object.status.conditions) ? [JSONPatch{op: \"add\", path: \"/status/conditions/-\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"add\", path: \"/status/conditions\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")}])"}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-helmop.helmops
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        policyName: rollcall-helmop.helmops
        paramRef: {namespace: kube-system, name: rollcall-helmop, parameterNotFoundAction: Allow}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:helmop
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-helmop], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:helmop
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:see-lease:helmop
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:helmop
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-helmop], verbs: [get, patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:helmop
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:renew-lease:helmop
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:helmop
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-helmop.helmops], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:helmop
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:helmop
    - apiVersion: coordination.k8s.io/v1
      kind: Lease
      metadata:
        namespace: kube-system
        name: rollcall-helmop
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        leaseDurationSeconds: 0
cluster:
  irreversible: false
  rules:
    read:
      - apiGroups: [apiextensions.k8s.io]
        resources: [customresourcedefinitions]
        resourceNames: [gitrepos.fleet.cattle.io]
        verbs: [get]
      - apiGroups: [fleet.cattle.io]
        resources: [bundledeployments, clusters, gitrepos, helmops]
        verbs: [get, list, watch]
    write:
      - apiGroups: [fleet.cattle.io]
        resources: [clusters/status]
        verbs: [patch]
    secrets: []
  takeover:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-cluster.clusters
        annotations: {kube-rollcall/holds: 'summary,display,resourceCounts,readyGitRepos,desiredReadyGitRepos,readyHelmOps,desiredReadyHelmOps,Ready'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: coordination.k8s.io/v1, kind: Lease}
        matchConstraints: {resourceRules: [{apiGroups: [fleet.cattle.io], apiVersions: [v1alpha1], operations: [UPDATE], resources: [clusters/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: lease-is-alive, expression: 'has(params.spec) && has(params.spec.renewTime) && has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.renewTime) + duration(string(params.spec.leaseDurationSeconds) + "s"))'}, {name: covered-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("")'}, {name: watched-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("")'}, {name: not-let-go, expression: '!params.metadata.?annotations[?"kube-rollcall/let-go"].orValue("").contains(",Cluster/" + request.namespace + "/" + request.name + ",")'}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: "(has(oldObject.status.summary) ? (has(object.status.summary) && object.status.summary == oldObject.status.summary ? [] : [JSONPatch{op: \"add\", path: \"/status/summary\", value: oldObject.status.summary}]) : has(object.status.summary) ? [JSONPatch{op: \"remove\", path: \"/status/summary\"}] : []) +\n(has(oldObject.status.display) ? (has(object.status.display) && object.status.display == oldObject.status.display ? [] : [JSONPatch{op: \"add\", path: \"/status/display\", value: oldObject.status.display}]) : has(object.status.display) ? [JSONPatch{op: \"remove\", path: \"/status/display\"}] : []) +\n(has(oldObject.status.resourceCounts) ? (has(object.status.resourceCounts) && object.status.resourceCounts == oldObject.status.resourceCounts ? [] : [JSONPatch{op: \"add\", path: \"/status/resourceCounts\", value: oldObject.status.resourceCounts}]) : has(object.status.resourceCounts) ? [JSONPatch{op: \"remove\", path: \"/status/resourceCounts\"}] : []) +\n(has(oldObject.status.readyGitRepos) ? (has(object.status.readyGitRepos) && object.status.readyGitRepos == oldObject.status.readyGitRepos ? [] : [JSONPatch{op: \"add\", path: \"/status/readyGitRepos\", value: oldObject.status.readyGitRepos}]) : has(object.status.readyGitRepos) ? [JSONPatch{op: \"remove\", path: \"/status/readyGitRepos\"}] : []) +\n(has(oldObject.status.desiredReadyGitRepos) ? (has(object.status.desiredReadyGitRepos) && object.status.desiredReadyGitRepos == oldObject.status.desiredReadyGitRepos ? [] : [JSONPatch{op: \"add\", path: \"/status/desiredReadyGitRepos\", value: oldObject.status.desiredReadyGitRepos}]) : has(object.status.desiredReadyGitRepos) ? [JSONPatch{op: \"remove\", path: \"/status/desiredReadyGitRepos\"}] : []) +\n(has(oldObject.status.readyHelmOps) ? (has(object.status.readyHelmOps) && object.status.readyHelmOps == oldObject.status.readyHelmOps ? [] : [JSONPatch{op: \"add\", path: \"/status/readyHelmOps\", value: oldObject.status.readyHelmOps}]) : has(object.status.readyHelmOps) ? [JSONPatch{op: \"remove\", path: \"/status/readyHelmOps\"}] : []) +\n(has(oldObject.status.desiredReadyHelmOps) ? (has(object.status.desiredReadyHelmOps) && object.status.desiredReadyHelmOps == oldObject.status.desiredReadyHelmOps ? [] : [JSONPatch{op: \"add\", path: \"/status/desiredReadyHelmOps\", value: oldObject.status.desiredReadyHelmOps}]) : has(object.status.desiredReadyHelmOps) ? [JSONPatch{op: \"remove\", path: \"/status/desiredReadyHelmOps\"}] : []) +\n(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\") >= 0 ? (size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) > 0 ? [JSONPatch{op: \"replace\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\")), value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"remove\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\"))}]) : size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) == 0 ? [] : has(object.status.conditions) ? [JSONPatch{op: \"add\", path: \"/status/conditions/-\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"add\", path: \"/status/conditions\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")}])"}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-cluster.clusters
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        policyName: rollcall-cluster.clusters
        paramRef: {namespace: kube-system, name: rollcall-cluster, parameterNotFoundAction: Allow}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:cluster
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-cluster], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:cluster
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:see-lease:cluster
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:cluster
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-cluster], verbs: [get, patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:cluster
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:renew-lease:cluster
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:cluster
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-cluster.clusters], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:cluster
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:cluster
    - apiVersion: coordination.k8s.io/v1
      kind: Lease
      metadata:
        namespace: kube-system
        name: rollcall-cluster
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        leaseDurationSeconds: 0
cluster-group:
  irreversible: false
  rules:
    read:
      - apiGroups: [apiextensions.k8s.io]
        resources: [customresourcedefinitions]
        resourceNames: [gitrepos.fleet.cattle.io]
        verbs: [get]
      - apiGroups: [fleet.cattle.io]
        resources: [bundledeployments, clustergroups, clusters]
        verbs: [get, list, watch]
    write:
      - apiGroups: [fleet.cattle.io]
        resources: [clustergroups/status]
        verbs: [patch]
    secrets: []
  takeover:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-cluster-group.clustergroups
        annotations: {kube-rollcall/holds: 'summary,display,resourceCounts,clusterCount,nonReadyClusterCount,nonReadyClusters,Ready'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: coordination.k8s.io/v1, kind: Lease}
        matchConstraints: {resourceRules: [{apiGroups: [fleet.cattle.io], apiVersions: [v1alpha1], operations: [UPDATE], resources: [clustergroups/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: lease-is-alive, expression: 'has(params.spec) && has(params.spec.renewTime) && has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.renewTime) + duration(string(params.spec.leaseDurationSeconds) + "s"))'}, {name: covered-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("")'}, {name: watched-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("")'}, {name: not-let-go, expression: '!params.metadata.?annotations[?"kube-rollcall/let-go"].orValue("").contains(",ClusterGroup/" + request.namespace + "/" + request.name + ",")'}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: "(has(oldObject.status.summary) ? (has(object.status.summary) && object.status.summary == oldObject.status.summary ? [] : [JSONPatch{op: \"add\", path: \"/status/summary\", value: oldObject.status.summary}]) : has(object.status.summary) ? [JSONPatch{op: \"remove\", path: \"/status/summary\"}] : []) +\n(has(oldObject.status.display) ? (has(object.status.display) && object.status.display == oldObject.status.display ? [] : [JSONPatch{op: \"add\", path: \"/status/display\", value: oldObject.status.display}]) : has(object.status.display) ? [JSONPatch{op: \"remove\", path: \"/status/display\"}] : []) +\n(has(oldObject.status.resourceCounts) ? (has(object.status.resourceCounts) && object.status.resourceCounts == oldObject.status.resourceCounts ? [] : [JSONPatch{op: \"add\", path: \"/status/resourceCounts\", value: oldObject.status.resourceCounts}]) : has(object.status.resourceCounts) ? [JSONPatch{op: \"remove\", path: \"/status/resourceCounts\"}] : []) +\n(has(oldObject.status.clusterCount) ? (has(object.status.clusterCount) && object.status.clusterCount == oldObject.status.clusterCount ? [] : [JSONPatch{op: \"add\", path: \"/status/clusterCount\", value: oldObject.status.clusterCount}]) : has(object.status.clusterCount) ? [JSONPatch{op: \"remove\", path: \"/status/clusterCount\"}] : []) +\n(has(oldObject.status.nonReadyClusterCount) ? (has(object.status.nonReadyClusterCount) && object.status.nonReadyClusterCount == oldObject.status.nonReadyClusterCount ? [] : [JSONPatch{op: \"add\", path: \"/status/nonReadyClusterCount\", value: oldObject.status.nonReadyClusterCount}]) : has(object.status.nonReadyClusterCount) ? [JSONPatch{op: \"remove\", path: \"/status/nonReadyClusterCount\"}] : []) +\n(has(oldObject.status.nonReadyClusters) ? (has(object.status.nonReadyClusters) && object.status.nonReadyClusters == oldObject.status.nonReadyClusters ? [] : [JSONPatch{op: \"add\", path: \"/status/nonReadyClusters\", value: oldObject.status.nonReadyClusters}]) : has(object.status.nonReadyClusters) ? [JSONPatch{op: \"remove\", path: \"/status/nonReadyClusters\"}] : []) +\n(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\") >= 0 ? (size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) > 0 ? [JSONPatch{op: \"replace\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\")), value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"remove\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\"))}]) : size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) == 0 ? [] : has(object.status.conditions) ? [JSONPatch{op: \"add\", path: \"/status/conditions/-\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"add\", path: \"/status/conditions\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")}])"}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-cluster-group.clustergroups
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        policyName: rollcall-cluster-group.clustergroups
        paramRef: {namespace: kube-system, name: rollcall-cluster-group, parameterNotFoundAction: Allow}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:cluster-group
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-cluster-group], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:cluster-group
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:see-lease:cluster-group
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:cluster-group
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-cluster-group], verbs: [get, patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:cluster-group
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:renew-lease:cluster-group
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:cluster-group
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-cluster-group.clustergroups], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:cluster-group
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:cluster-group
    - apiVersion: coordination.k8s.io/v1
      kind: Lease
      metadata:
        namespace: kube-system
        name: rollcall-cluster-group
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        leaseDurationSeconds: 0
control-plane-version:
  irreversible: false
  rules:
    read:
      - apiGroups: [apps]
        resources: [statefulsets]
        resourceNames: [etcd]
        verbs: [get]
      - apiGroups: [hypershift.openshift.io]
        resources: [controlplanecomponents, hostedclusters, hostedcontrolplanes]
        verbs: [get, list, watch]
    write:
      - apiGroups: [hypershift.openshift.io]
        resources: [hostedclusters/status, hostedcontrolplanes/status]
        verbs: [patch]
    secrets:
      - apiGroups: ['']
        resources: [secrets]
        resourceNames: [pull-secret]
        verbs: [get]
  takeover:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-control-plane-version.hostedcontrolplanes
        annotations: {kube-rollcall/holds: controlPlaneVersion}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: coordination.k8s.io/v1, kind: Lease}
        matchConstraints: {resourceRules: [{apiGroups: [hypershift.openshift.io], apiVersions: [v1beta1], operations: [UPDATE], resources: [hostedcontrolplanes/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: lease-is-alive, expression: 'has(params.spec) && has(params.spec.renewTime) && has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.renewTime) + duration(string(params.spec.leaseDurationSeconds) + "s"))'}, {name: covered-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("") == "" || oldObject.metadata.?annotations[?"hypershift.openshift.io/cluster"].orValue("").startsWith(params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("") + "/")'}, {name: watched-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("") == "" || oldObject.metadata.?annotations[?"hypershift.openshift.io/cluster"].orValue("").startsWith(params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("") + "/")'}, {name: not-let-go, expression: '!params.metadata.?annotations[?"kube-rollcall/let-go"].orValue("").contains(",HostedControlPlane/" + request.namespace + "/" + request.name + ",")'}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: '(has(oldObject.status.controlPlaneVersion) ? (has(object.status.controlPlaneVersion) && object.status.controlPlaneVersion == oldObject.status.controlPlaneVersion ? [] : [JSONPatch{op: "add", path: "/status/controlPlaneVersion", value: oldObject.status.controlPlaneVersion}]) : has(object.status.controlPlaneVersion) ? [JSONPatch{op: "remove", path: "/status/controlPlaneVersion"}] : [])'}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-control-plane-version.hostedcontrolplanes
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        policyName: rollcall-control-plane-version.hostedcontrolplanes
        paramRef: {namespace: kube-system, name: rollcall-control-plane-version, parameterNotFoundAction: Allow}
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-control-plane-version.hostedclusters
        annotations: {kube-rollcall/holds: controlPlaneVersion}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: coordination.k8s.io/v1, kind: Lease}
        matchConstraints: {resourceRules: [{apiGroups: [hypershift.openshift.io], apiVersions: [v1beta1], operations: [UPDATE], resources: [hostedclusters/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: lease-is-alive, expression: 'has(params.spec) && has(params.spec.renewTime) && has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.renewTime) + duration(string(params.spec.leaseDurationSeconds) + "s"))'}, {name: covered-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/covers-namespace"].orValue("")'}, {name: watched-namespace, expression: 'params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("") == "" || request.namespace == params.metadata.?annotations[?"kube-rollcall/watches-namespace"].orValue("")'}, {name: not-let-go, expression: '!params.metadata.?annotations[?"kube-rollcall/let-go"].orValue("").contains(",HostedCluster/" + request.namespace + "/" + request.name + ",")'}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: '(has(oldObject.status.controlPlaneVersion) ? (has(object.status.controlPlaneVersion) && object.status.controlPlaneVersion == oldObject.status.controlPlaneVersion ? [] : [JSONPatch{op: "add", path: "/status/controlPlaneVersion", value: oldObject.status.controlPlaneVersion}]) : has(object.status.controlPlaneVersion) ? [JSONPatch{op: "remove", path: "/status/controlPlaneVersion"}] : [])'}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-control-plane-version.hostedclusters
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        policyName: rollcall-control-plane-version.hostedclusters
        paramRef: {namespace: kube-system, name: rollcall-control-plane-version, parameterNotFoundAction: Allow}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:control-plane-version
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-control-plane-version], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:see-lease:control-plane-version
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:see-lease:control-plane-version
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:control-plane-version
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [rollcall-control-plane-version], verbs: [get, patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        namespace: kube-system
        name: rollcall:renew-lease:control-plane-version
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rollcall:renew-lease:control-plane-version
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:control-plane-version
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-control-plane-version.hostedcontrolplanes, rollcall-control-plane-version.hostedclusters], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:control-plane-version
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:control-plane-version
    - apiVersion: coordination.k8s.io/v1
      kind: Lease
      metadata:
        namespace: kube-system
        name: rollcall-control-plane-version
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover}
      spec:
        leaseDurationSeconds: 0
update-run:
  irreversible: true
  rules:
    read:
      - apiGroups: [cluster.kubernetes-fleet.io]
        resources: [memberclusters]
        verbs: [get, list, watch]
      - apiGroups: [cluster.kubernetes-fleet.io]
        resources: [memberclusters]
        verbs: [get, list]
      - apiGroups: [placement.kubernetes-fleet.io]
        resources: [approvalrequests, clusterapprovalrequests, clusterresourcebindings, clusterresourceplacements, clusterresourcesnapshots, clusterschedulingpolicysnapshots, clusterstagedupdateruns, clusterstagedupdatestrategies, resourcebindings, resourceplacements, resourcesnapshots, schedulingpolicysnapshots, stagedupdateruns, stagedupdatestrategies]
        verbs: [get, list, watch]
      - apiGroups: [placement.kubernetes-fleet.io]
        resources: [clusterresourceoverridesnapshots, resourceoverridesnapshots]
        verbs: [list]
    write:
      - apiGroups: [placement.kubernetes-fleet.io]
        resources: [approvalrequests, clusterapprovalrequests]
        verbs: [create, delete]
      - apiGroups: [placement.kubernetes-fleet.io]
        resources: [clusterresourcebindings, resourcebindings]
        verbs: [patch, delete]
      - apiGroups: [placement.kubernetes-fleet.io]
        resources: [approvalrequests/status, clusterapprovalrequests/status, clusterresourcebindings/status, clusterstagedupdateruns, clusterstagedupdateruns/status, resourcebindings/status, stagedupdateruns, stagedupdateruns/status]
        verbs: [patch]
    secrets: []
placement-status:
  irreversible: false
  rules:
    read:
      - apiGroups: [cluster.kubernetes-fleet.io]
        resources: [memberclusters]
        verbs: [get, list]
      - apiGroups: [placement.kubernetes-fleet.io]
        resources: [clusterresourcebindings, clusterresourceplacements, clusterresourceplacementstatuses, clusterresourcesnapshots, clusterschedulingpolicysnapshots, resourcebindings, resourceplacements, resourcesnapshots, schedulingpolicysnapshots]
        verbs: [get, list, watch]
      - apiGroups: [placement.kubernetes-fleet.io]
        resources: [clusterresourceoverridesnapshots, resourceoverridesnapshots]
        verbs: [list]
    write:
      - apiGroups: [placement.kubernetes-fleet.io]
        resources: [clusterresourceplacementstatuses]
        verbs: [create, patch]
      - apiGroups: [placement.kubernetes-fleet.io]
        resources: [clusterresourceplacements/status, resourceplacements/status]
        verbs: [patch]
      - apiGroups: [placement.kubernetes-fleet.io]
        resources: [clusterresourceplacements/finalizers]
        verbs: [update]
    secrets: []
  refusesTakeover: the hub agent finds a deleted resource's placements in selectedResources and wakes its scheduler by the Scheduled condition, so holding those fields would change what it deploys
envelope-repair:
  irreversible: true
  rules:
    read:
      - apiGroups: [placement.kubernetes-fleet.io]
        resources: [works]
        verbs: [get, list, watch]
    write:
      - apiGroups: [placement.kubernetes-fleet.io]
        resources: [works]
        verbs: [delete]
    secrets: []
rollout-gate:
  irreversible: false
  rules:
    read:
      - apiGroups: ['']
        resources: [pods]
        verbs: [get, list, watch]
      - apiGroups: ['']
        resources: [nodes]
        verbs: [get]
      - apiGroups: ['']
        resources: [events]
        verbs: [list]
      - apiGroups: [apps]
        resources: [controllerrevisions, daemonsets, deployments, replicasets, statefulsets]
        verbs: [get, list, watch]
      - apiGroups: [discovery.k8s.io]
        resources: [endpointslices]
        verbs: [get, list, watch]
      - apiGroups: [kueue.openshift.io]
        resources: [kueues]
        verbs: [get, list, watch]
    write:
      - apiGroups: [apps]
        resources: [daemonsets/status, deployments/status, statefulsets/status]
        verbs: [patch]
    secrets: []
argo-cd:
  irreversible: false
  rules:
    read:
      - apiGroups: [argoproj.io]
        resources: [applications, applicationsets]
        verbs: [get, list, watch]
    write: []
    secrets: []
  refusesTakeover: it only judges, and writes nothing
flux:
  irreversible: false
  rules:
    read:
      - apiGroups: [helm.toolkit.fluxcd.io]
        resources: [helmreleases]
        verbs: [get, list, watch]
      - apiGroups: [kustomize.toolkit.fluxcd.io]
        resources: [kustomizations]
        verbs: [get, list, watch]
      - apiGroups: [source.toolkit.fluxcd.io]
        resources: [buckets, gitrepositories, helmcharts, helmrepositories, ocirepositories]
        verbs: [get, list, watch]
    write: []
    secrets: []
  refusesTakeover: it only judges, and writes nothing
cluster-api:
  irreversible: false
  rules:
    read:
      - apiGroups: [cluster.x-k8s.io]
        resources: [clusters, machinedeployments, machines]
        verbs: [get, list, watch]
    write: []
    secrets: []
  refusesTakeover: it only judges, and writes nothing
node-pool:
  irreversible: false
  rules:
    read:
      - apiGroups: [hypershift.openshift.io]
        resources: [nodepools]
        verbs: [get, list, watch]
    write: []
    secrets: []
  refusesTakeover: it only judges, and writes nothing
