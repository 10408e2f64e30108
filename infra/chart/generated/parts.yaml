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
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:bundle
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: bundle}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-bundle.bundles], verbs: [get]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [bundle], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:bundle
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: bundle}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:bundle
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:renew-hold:bundle
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: bundle}
      rules:
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], verbs: [create]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [bundle], verbs: [patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:renew-hold:bundle
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: bundle}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:renew-hold:bundle
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-bundle.bundles
        annotations: {kube-rollcall/holds: 'summary,display,Ready'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: bundle}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: takeover.kube-rollcall.io/v1, kind: Hold}
        matchConstraints: {resourceRules: [{apiGroups: [fleet.cattle.io], apiVersions: [v1alpha1], operations: [UPDATE], resources: [bundles/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: hold-is-alive, expression: 'has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.expiresAt))'}, {name: covered-namespace, expression: 'params.spec.?namespaces.orValue([]).all(name, request.namespace == name)'}, {name: not-let-go, expression: '!(("Bundle/" + request.namespace + "/" + request.name) in params.spec.?letGo.orValue([]))'}, {name: no-news, expression: "object.status.?summary.?ready.orValue(0) == oldObject.status.?summary.?ready.orValue(0) &&\nobject.status.?summary.?desiredReady.orValue(0) == oldObject.status.?summary.?desiredReady.orValue(0) &&\nobject.status.?summary.?errApplied.orValue(0) == oldObject.status.?summary.?errApplied.orValue(0) &&\nobject.status.?summary.?notReady.orValue(0) == oldObject.status.?summary.?notReady.orValue(0) &&\nobject.status.?summary.?modified.orValue(0) == oldObject.status.?summary.?modified.orValue(0) &&\nobject.status.?summary.?pending.orValue(0) == oldObject.status.?summary.?pending.orValue(0) &&\nobject.status.?summary.?nonReadyResources.orValue([]).all(a, oldObject.status.?summary.?nonReadyResources.orValue([]).exists(b, a.?name.orValue(\"\") == b.?name.orValue(\"\"))) && oldObject.status.?summary.?nonReadyResources.orValue([]).all(a, object.status.?summary.?nonReadyResources.orValue([]).exists(b, a.?name.orValue(\"\") == b.?name.orValue(\"\"))) &&\nobject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\").map(c, c.?status.orValue(\"\")) == oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\").map(c, c.?status.orValue(\"\"))"}, {name: no-upstream-failure, expression: '!oldObject.status.?conditions.orValue([]).exists(c, c.?type.orValue("") == "Ready" && c.?status.orValue("") == "False" && c.?reason.orValue("") == "Error" && !c.?message.orValue("").contains(") [Cluster ")) && !object.status.?conditions.orValue([]).exists(c, c.?type.orValue("") == "Ready" && c.?status.orValue("") == "False" && c.?reason.orValue("") == "Error" && !c.?message.orValue("").contains(") [Cluster "))'}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: "(has(oldObject.status.summary) ? (has(object.status.summary) && object.status.summary == oldObject.status.summary ? [] : [JSONPatch{op: \"add\", path: \"/status/summary\", value: oldObject.status.summary}]) : has(object.status.summary) ? [JSONPatch{op: \"remove\", path: \"/status/summary\"}] : []) +\n(has(oldObject.status.display) ? (has(object.status.display) && object.status.display == oldObject.status.display ? [] : [JSONPatch{op: \"add\", path: \"/status/display\", value: oldObject.status.display}]) : has(object.status.display) ? [JSONPatch{op: \"remove\", path: \"/status/display\"}] : []) +\n(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\") >= 0 ? (size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) > 0 ? [JSONPatch{op: \"replace\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\")), value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"remove\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\"))}]) : size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) == 0 ? [] : has(object.status.conditions) ? [JSONPatch{op: \"add\", path: \"/status/conditions/-\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"add\", path: \"/status/conditions\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")}])"}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-bundle.bundles
        annotations: {kube-rollcall/hold-seconds: '0'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: bundle}
      spec:
        policyName: rollcall-bundle.bundles
        paramRef: {name: bundle, parameterNotFoundAction: Allow}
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
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:resource-key
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: resource-key}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-resource-key.bundles], verbs: [get]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [resource-key], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:resource-key
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: resource-key}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:resource-key
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:renew-hold:resource-key
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: resource-key}
      rules:
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], verbs: [create]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [resource-key], verbs: [patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:renew-hold:resource-key
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: resource-key}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:renew-hold:resource-key
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-resource-key.bundles
        annotations: {kube-rollcall/holds: resourceKey}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: resource-key}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: takeover.kube-rollcall.io/v1, kind: Hold}
        matchConstraints: {resourceRules: [{apiGroups: [fleet.cattle.io], apiVersions: [v1alpha1], operations: [UPDATE], resources: [bundles/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: hold-is-alive, expression: 'has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.expiresAt))'}, {name: covered-namespace, expression: 'params.spec.?namespaces.orValue([]).all(name, request.namespace == name)'}, {name: not-let-go, expression: '!(("Bundle/" + request.namespace + "/" + request.name) in params.spec.?letGo.orValue([]))'}, {name: no-news, expression: "object.status.?summary.?ready.orValue(0) == oldObject.status.?summary.?ready.orValue(0) &&\nobject.status.?summary.?desiredReady.orValue(0) == oldObject.status.?summary.?desiredReady.orValue(0) &&\nobject.status.?summary.?errApplied.orValue(0) == oldObject.status.?summary.?errApplied.orValue(0) &&\nobject.status.?summary.?notReady.orValue(0) == oldObject.status.?summary.?notReady.orValue(0) &&\nobject.status.?summary.?modified.orValue(0) == oldObject.status.?summary.?modified.orValue(0) &&\nobject.status.?summary.?pending.orValue(0) == oldObject.status.?summary.?pending.orValue(0) &&\nobject.status.?summary.?nonReadyResources.orValue([]).all(a, oldObject.status.?summary.?nonReadyResources.orValue([]).exists(b, a.?name.orValue(\"\") == b.?name.orValue(\"\"))) && oldObject.status.?summary.?nonReadyResources.orValue([]).all(a, object.status.?summary.?nonReadyResources.orValue([]).exists(b, a.?name.orValue(\"\") == b.?name.orValue(\"\"))) &&\nobject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\").map(c, c.?status.orValue(\"\")) == oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\").map(c, c.?status.orValue(\"\"))"}, {name: no-upstream-failure, expression: '!oldObject.status.?conditions.orValue([]).exists(c, c.?type.orValue("") == "Ready" && c.?status.orValue("") == "False" && c.?reason.orValue("") == "Error" && !c.?message.orValue("").contains(") [Cluster ")) && !object.status.?conditions.orValue([]).exists(c, c.?type.orValue("") == "Ready" && c.?status.orValue("") == "False" && c.?reason.orValue("") == "Error" && !c.?message.orValue("").contains(") [Cluster "))'}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: '(has(oldObject.status.resourceKey) ? (has(object.status.resourceKey) && object.status.resourceKey == oldObject.status.resourceKey ? [] : [JSONPatch{op: "add", path: "/status/resourceKey", value: oldObject.status.resourceKey}]) : has(object.status.resourceKey) ? [JSONPatch{op: "remove", path: "/status/resourceKey"}] : [])'}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-resource-key.bundles
        annotations: {kube-rollcall/hold-seconds: '0'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: resource-key}
      spec:
        policyName: rollcall-resource-key.bundles
        paramRef: {name: resource-key, parameterNotFoundAction: Allow}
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
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:gitrepo
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: gitrepo}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-gitrepo.gitrepos], verbs: [get]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [gitrepo], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:gitrepo
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: gitrepo}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:gitrepo
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:renew-hold:gitrepo
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: gitrepo}
      rules:
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], verbs: [create]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [gitrepo], verbs: [patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:renew-hold:gitrepo
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: gitrepo}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:renew-hold:gitrepo
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-gitrepo.gitrepos
        annotations: {kube-rollcall/holds: 'summary,display,resources,resourceCounts,perClusterResourceCounts,readyClusters,desiredReadyClusters,Ready'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: gitrepo}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: takeover.kube-rollcall.io/v1, kind: Hold}
        matchConstraints: {resourceRules: [{apiGroups: [fleet.cattle.io], apiVersions: [v1alpha1], operations: [UPDATE], resources: [gitrepos/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: hold-is-alive, expression: 'has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.expiresAt))'}, {name: covered-namespace, expression: 'params.spec.?namespaces.orValue([]).all(name, request.namespace == name)'}, {name: not-let-go, expression: '!(("GitRepo/" + request.namespace + "/" + request.name) in params.spec.?letGo.orValue([]))'}, {name: no-news, expression: "object.status.?summary.?ready.orValue(0) == oldObject.status.?summary.?ready.orValue(0) &&\nobject.status.?summary.?desiredReady.orValue(0) == oldObject.status.?summary.?desiredReady.orValue(0) &&\nobject.status.?summary.?errApplied.orValue(0) == oldObject.status.?summary.?errApplied.orValue(0) &&\nobject.status.?summary.?notReady.orValue(0) == oldObject.status.?summary.?notReady.orValue(0) &&\nobject.status.?summary.?modified.orValue(0) == oldObject.status.?summary.?modified.orValue(0) &&\nobject.status.?summary.?pending.orValue(0) == oldObject.status.?summary.?pending.orValue(0) &&\nobject.status.?summary.?waitApplied.orValue(0) == oldObject.status.?summary.?waitApplied.orValue(0) &&\nobject.status.?summary.?outOfSync.orValue(0) == oldObject.status.?summary.?outOfSync.orValue(0) &&\nobject.status.?resourceCounts.?ready.orValue(0) == oldObject.status.?resourceCounts.?ready.orValue(0) &&\nobject.status.?resourceCounts.?desiredReady.orValue(0) == oldObject.status.?resourceCounts.?desiredReady.orValue(0) &&\nobject.status.?resourceCounts.?waitApplied.orValue(0) == oldObject.status.?resourceCounts.?waitApplied.orValue(0) &&\nobject.status.?resourceCounts.?modified.orValue(0) == oldObject.status.?resourceCounts.?modified.orValue(0) &&\nobject.status.?resourceCounts.?orphaned.orValue(0) == oldObject.status.?resourceCounts.?orphaned.orValue(0) &&\nobject.status.?resourceCounts.?missing.orValue(0) == oldObject.status.?resourceCounts.?missing.orValue(0) &&\nobject.status.?resourceCounts.?unknown.orValue(0) == oldObject.status.?resourceCounts.?unknown.orValue(0) &&\nobject.status.?resourceCounts.?notReady.orValue(0) == oldObject.status.?resourceCounts.?notReady.orValue(0) &&\nobject.status.?readyClusters.orValue(0) == oldObject.status.?readyClusters.orValue(0) &&\nobject.status.?desiredReadyClusters.orValue(0) == oldObject.status.?desiredReadyClusters.orValue(0) &&\nobject.status.?summary.?nonReadyResources.orValue([]).all(a, oldObject.status.?summary.?nonReadyResources.orValue([]).exists(b, a.?name.orValue(\"\") == b.?name.orValue(\"\"))) && oldObject.status.?summary.?nonReadyResources.orValue([]).all(a, object.status.?summary.?nonReadyResources.orValue([]).exists(b, a.?name.orValue(\"\") == b.?name.orValue(\"\"))) &&\nobject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\").map(c, c.?status.orValue(\"\")) == oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\").map(c, c.?status.orValue(\"\"))"}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: "(has(oldObject.status.summary) ? (has(object.status.summary) && object.status.summary == oldObject.status.summary ? [] : [JSONPatch{op: \"add\", path: \"/status/summary\", value: oldObject.status.summary}]) : has(object.status.summary) ? [JSONPatch{op: \"remove\", path: \"/status/summary\"}] : []) +\n(has(oldObject.status.display) ? (has(object.status.display) && object.status.display == oldObject.status.display ? [] : [JSONPatch{op: \"add\", path: \"/status/display\", value: oldObject.status.display}]) : has(object.status.display) ? [JSONPatch{op: \"remove\", path: \"/status/display\"}] : []) +\n(has(oldObject.status.resources) ? (has(object.status.resources) && object.status.resources == oldObject.status.resources ? [] : [JSONPatch{op: \"add\", path: \"/status/resources\", value: oldObject.status.resources}]) : has(object.status.resources) ? [JSONPatch{op: \"remove\", path: \"/status/resources\"}] : []) +\n(has(oldObject.status.resourceCounts) ? (has(object.status.resourceCounts) && object.status.resourceCounts == oldObject.status.resourceCounts ? [] : [JSONPatch{op: \"add\", path: \"/status/resourceCounts\", value: oldObject.status.resourceCounts}]) : has(object.status.resourceCounts) ? [JSONPatch{op: \"remove\", path: \"/status/resourceCounts\"}] : []) +\n(has(oldObject.status.perClusterResourceCounts) ? (has(object.status.perClusterResourceCounts) && object.status.perClusterResourceCounts == oldObject.status.perClusterResourceCounts ? [] : [JSONPatch{op: \"add\", path: \"/status/perClusterResourceCounts\", value: oldObject.status.perClusterResourceCounts}]) : has(object.status.perClusterResourceCounts) ? [JSONPatch{op: \"remove\", path: \"/status/perClusterResourceCounts\"}] : []) +\n(has(oldObject.status.readyClusters) ? (has(object.status.readyClusters) && object.status.readyClusters == oldObject.status.readyClusters ? [] : [JSONPatch{op: \"add\", path: \"/status/readyClusters\", value: oldObject.status.readyClusters}]) : has(object.status.readyClusters) ? [JSONPatch{op: \"remove\", path: \"/status/readyClusters\"}] : []) +\n(has(oldObject.status.desiredReadyClusters) ? (has(object.status.desiredReadyClusters) && object.status.desiredReadyClusters == oldObject.status.desiredReadyClusters ? [] : [JSONPatch{op: \"add\", path: \"/status/desiredReadyClusters\", value: oldObject.status.desiredReadyClusters}]) : has(object.status.desiredReadyClusters) ? [JSONPatch{op: \"remove\", path: \"/status/desiredReadyClusters\"}] : []) +\n(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\") >= 0 ? (size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) > 0 ? [JSONPatch{op: \"replace\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\")), value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"remove\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\"))}]) : size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) == 0 ? [] : has(object.status.conditions) ? [JSONPatch{op: \"add\", path: \"/status/conditions/-\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"add\", path: \"/status/conditions\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")}])"}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-gitrepo.gitrepos
        annotations: {kube-rollcall/hold-seconds: '0'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: gitrepo}
      spec:
        policyName: rollcall-gitrepo.gitrepos
        paramRef: {name: gitrepo, parameterNotFoundAction: Allow}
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
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:helmop
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: helmop}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-helmop.helmops], verbs: [get]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [helmop], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:helmop
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: helmop}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:helmop
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:renew-hold:helmop
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: helmop}
      rules:
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], verbs: [create]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [helmop], verbs: [patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:renew-hold:helmop
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: helmop}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:renew-hold:helmop
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-helmop.helmops
        annotations: {kube-rollcall/holds: 'summary,display,resources,resourceCounts,perClusterResourceCounts,readyClusters,desiredReadyClusters,Ready'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: helmop}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: takeover.kube-rollcall.io/v1, kind: Hold}
        matchConstraints: {resourceRules: [{apiGroups: [fleet.cattle.io], apiVersions: [v1alpha1], operations: [UPDATE], resources: [helmops/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: hold-is-alive, expression: 'has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.expiresAt))'}, {name: covered-namespace, expression: 'params.spec.?namespaces.orValue([]).all(name, request.namespace == name)'}, {name: not-let-go, expression: '!(("HelmOp/" + request.namespace + "/" + request.name) in params.spec.?letGo.orValue([]))'}, {name: no-news, expression: "object.status.?summary.?ready.orValue(0) == oldObject.status.?summary.?ready.orValue(0) &&\nobject.status.?summary.?desiredReady.orValue(0) == oldObject.status.?summary.?desiredReady.orValue(0) &&\nobject.status.?summary.?errApplied.orValue(0) == oldObject.status.?summary.?errApplied.orValue(0) &&\nobject.status.?summary.?notReady.orValue(0) == oldObject.status.?summary.?notReady.orValue(0) &&\nobject.status.?summary.?modified.orValue(0) == oldObject.status.?summary.?modified.orValue(0) &&\nobject.status.?summary.?pending.orValue(0) == oldObject.status.?summary.?pending.orValue(0) &&\nobject.status.?summary.?waitApplied.orValue(0) == oldObject.status.?summary.?waitApplied.orValue(0) &&\nobject.status.?summary.?outOfSync.orValue(0) == oldObject.status.?summary.?outOfSync.orValue(0) &&\nobject.status.?resourceCounts.?ready.orValue(0) == oldObject.status.?resourceCounts.?ready.orValue(0) &&\nobject.status.?resourceCounts.?desiredReady.orValue(0) == oldObject.status.?resourceCounts.?desiredReady.orValue(0) &&\nobject.status.?resourceCounts.?waitApplied.orValue(0) == oldObject.status.?resourceCounts.?waitApplied.orValue(0) &&\nobject.status.?resourceCounts.?modified.orValue(0) == oldObject.status.?resourceCounts.?modified.orValue(0) &&\nobject.status.?resourceCounts.?orphaned.orValue(0) == oldObject.status.?resourceCounts.?orphaned.orValue(0) &&\nobject.status.?resourceCounts.?missing.orValue(0) == oldObject.status.?resourceCounts.?missing.orValue(0) &&\nobject.status.?resourceCounts.?unknown.orValue(0) == oldObject.status.?resourceCounts.?unknown.orValue(0) &&\nobject.status.?resourceCounts.?notReady.orValue(0) == oldObject.status.?resourceCounts.?notReady.orValue(0) &&\nobject.status.?readyClusters.orValue(0) == oldObject.status.?readyClusters.orValue(0) &&\nobject.status.?desiredReadyClusters.orValue(0) == oldObject.status.?desiredReadyClusters.orValue(0) &&\nobject.status.?summary.?nonReadyResources.orValue([]).all(a, oldObject.status.?summary.?nonReadyResources.orValue([]).exists(b, a.?name.orValue(\"\") == b.?name.orValue(\"\"))) && oldObject.status.?summary.?nonReadyResources.orValue([]).all(a, object.status.?summary.?nonReadyResources.orValue([]).exists(b, a.?name.orValue(\"\") == b.?name.orValue(\"\"))) &&\nobject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\").map(c, c.?status.orValue(\"\")) == oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\").map(c, c.?status.orValue(\"\"))"}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: "(has(oldObject.status.summary) ? (has(object.status.summary) && object.status.summary == oldObject.status.summary ? [] : [JSONPatch{op: \"add\", path: \"/status/summary\", value: oldObject.status.summary}]) : has(object.status.summary) ? [JSONPatch{op: \"remove\", path: \"/status/summary\"}] : []) +\n(has(oldObject.status.display) ? (has(object.status.display) && object.status.display == oldObject.status.display ? [] : [JSONPatch{op: \"add\", path: \"/status/display\", value: oldObject.status.display}]) : has(object.status.display) ? [JSONPatch{op: \"remove\", path: \"/status/display\"}] : []) +\n(has(oldObject.status.resources) ? (has(object.status.resources) && object.status.resources == oldObject.status.resources ? [] : [JSONPatch{op: \"add\", path: \"/status/resources\", value: oldObject.status.resources}]) : has(object.status.resources) ? [JSONPatch{op: \"remove\", path: \"/status/resources\"}] : []) +\n(has(oldObject.status.resourceCounts) ? (has(object.status.resourceCounts) && object.status.resourceCounts == oldObject.status.resourceCounts ? [] : [JSONPatch{op: \"add\", path: \"/status/resourceCounts\", value: oldObject.status.resourceCounts}]) : has(object.status.resourceCounts) ? [JSONPatch{op: \"remove\", path: \"/status/resourceCounts\"}] : []) +\n(has(oldObject.status.perClusterResourceCounts) ? (has(object.status.perClusterResourceCounts) && object.status.perClusterResourceCounts == oldObject.status.perClusterResourceCounts ? [] : [JSONPatch{op: \"add\", path: \"/status/perClusterResourceCounts\", value: oldObject.status.perClusterResourceCounts}]) : has(object.status.perClusterResourceCounts) ? [JSONPatch{op: \"remove\", path: \"/status/perClusterResourceCounts\"}] : []) +\n(has(oldObject.status.readyClusters) ? (has(object.status.readyClusters) && object.status.readyClusters == oldObject.status.readyClusters ? [] : [JSONPatch{op: \"add\", path: \"/status/readyClusters\", value: oldObject.status.readyClusters}]) : has(object.status.readyClusters) ? [JSONPatch{op: \"remove\", path: \"/status/readyClusters\"}] : []) +\n(has(oldObject.status.desiredReadyClusters) ? (has(object.status.desiredReadyClusters) && object.status.desiredReadyClusters == oldObject.status.desiredReadyClusters ? [] : [JSONPatch{op: \"add\", path: \"/status/desiredReadyClusters\", value: oldObject.status.desiredReadyClusters}]) : has(object.status.desiredReadyClusters) ? [JSONPatch{op: \"remove\", path: \"/status/desiredReadyClusters\"}] : []) +\n(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\") >= 0 ? (size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) > 0 ? [JSONPatch{op: \"replace\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\")), value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"remove\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\"))}]) : size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) == 0 ? [] : has(object.status.conditions) ? [JSONPatch{op: \"add\", path: \"/status/conditions/-\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"add\", path: \"/status/conditions\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")}])"}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-helmop.helmops
        annotations: {kube-rollcall/hold-seconds: '0'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: helmop}
      spec:
        policyName: rollcall-helmop.helmops
        paramRef: {name: helmop, parameterNotFoundAction: Allow}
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
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:cluster
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: cluster}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-cluster.clusters], verbs: [get]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [cluster], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:cluster
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: cluster}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:cluster
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:renew-hold:cluster
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: cluster}
      rules:
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], verbs: [create]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [cluster], verbs: [patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:renew-hold:cluster
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: cluster}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:renew-hold:cluster
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-cluster.clusters
        annotations: {kube-rollcall/holds: 'summary,display,resourceCounts,readyGitRepos,desiredReadyGitRepos,readyHelmOps,desiredReadyHelmOps,Ready'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: cluster}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: takeover.kube-rollcall.io/v1, kind: Hold}
        matchConstraints: {resourceRules: [{apiGroups: [fleet.cattle.io], apiVersions: [v1alpha1], operations: [UPDATE], resources: [clusters/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: hold-is-alive, expression: 'has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.expiresAt))'}, {name: covered-namespace, expression: 'params.spec.?namespaces.orValue([]).all(name, request.namespace == name)'}, {name: not-let-go, expression: '!(("Cluster/" + request.namespace + "/" + request.name) in params.spec.?letGo.orValue([]))'}, {name: no-news, expression: "object.status.?summary.?ready.orValue(0) == oldObject.status.?summary.?ready.orValue(0) &&\nobject.status.?summary.?desiredReady.orValue(0) == oldObject.status.?summary.?desiredReady.orValue(0) &&\nobject.status.?summary.?errApplied.orValue(0) == oldObject.status.?summary.?errApplied.orValue(0) &&\nobject.status.?summary.?notReady.orValue(0) == oldObject.status.?summary.?notReady.orValue(0) &&\nobject.status.?summary.?modified.orValue(0) == oldObject.status.?summary.?modified.orValue(0) &&\nobject.status.?summary.?pending.orValue(0) == oldObject.status.?summary.?pending.orValue(0) &&\nobject.status.?summary.?waitApplied.orValue(0) == oldObject.status.?summary.?waitApplied.orValue(0) &&\nobject.status.?summary.?outOfSync.orValue(0) == oldObject.status.?summary.?outOfSync.orValue(0) &&\nobject.status.?resourceCounts.?ready.orValue(0) == oldObject.status.?resourceCounts.?ready.orValue(0) &&\nobject.status.?resourceCounts.?desiredReady.orValue(0) == oldObject.status.?resourceCounts.?desiredReady.orValue(0) &&\nobject.status.?resourceCounts.?waitApplied.orValue(0) == oldObject.status.?resourceCounts.?waitApplied.orValue(0) &&\nobject.status.?resourceCounts.?modified.orValue(0) == oldObject.status.?resourceCounts.?modified.orValue(0) &&\nobject.status.?resourceCounts.?orphaned.orValue(0) == oldObject.status.?resourceCounts.?orphaned.orValue(0) &&\nobject.status.?resourceCounts.?missing.orValue(0) == oldObject.status.?resourceCounts.?missing.orValue(0) &&\nobject.status.?resourceCounts.?unknown.orValue(0) == oldObject.status.?resourceCounts.?unknown.orValue(0) &&\nobject.status.?resourceCounts.?notReady.orValue(0) == oldObject.status.?resourceCounts.?notReady.orValue(0) &&\nobject.status.?summary.?nonReadyResources.orValue([]).all(a, oldObject.status.?summary.?nonReadyResources.orValue([]).exists(b, a.?name.orValue(\"\") == b.?name.orValue(\"\"))) && oldObject.status.?summary.?nonReadyResources.orValue([]).all(a, object.status.?summary.?nonReadyResources.orValue([]).exists(b, a.?name.orValue(\"\") == b.?name.orValue(\"\"))) &&\nobject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\").map(c, c.?status.orValue(\"\")) == oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\").map(c, c.?status.orValue(\"\"))"}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: "(has(oldObject.status.summary) ? (has(object.status.summary) && object.status.summary == oldObject.status.summary ? [] : [JSONPatch{op: \"add\", path: \"/status/summary\", value: oldObject.status.summary}]) : has(object.status.summary) ? [JSONPatch{op: \"remove\", path: \"/status/summary\"}] : []) +\n(has(oldObject.status.display) ? (has(object.status.display) && object.status.display == oldObject.status.display ? [] : [JSONPatch{op: \"add\", path: \"/status/display\", value: oldObject.status.display}]) : has(object.status.display) ? [JSONPatch{op: \"remove\", path: \"/status/display\"}] : []) +\n(has(oldObject.status.resourceCounts) ? (has(object.status.resourceCounts) && object.status.resourceCounts == oldObject.status.resourceCounts ? [] : [JSONPatch{op: \"add\", path: \"/status/resourceCounts\", value: oldObject.status.resourceCounts}]) : has(object.status.resourceCounts) ? [JSONPatch{op: \"remove\", path: \"/status/resourceCounts\"}] : []) +\n(has(oldObject.status.readyGitRepos) ? (has(object.status.readyGitRepos) && object.status.readyGitRepos == oldObject.status.readyGitRepos ? [] : [JSONPatch{op: \"add\", path: \"/status/readyGitRepos\", value: oldObject.status.readyGitRepos}]) : has(object.status.readyGitRepos) ? [JSONPatch{op: \"remove\", path: \"/status/readyGitRepos\"}] : []) +\n(has(oldObject.status.desiredReadyGitRepos) ? (has(object.status.desiredReadyGitRepos) && object.status.desiredReadyGitRepos == oldObject.status.desiredReadyGitRepos ? [] : [JSONPatch{op: \"add\", path: \"/status/desiredReadyGitRepos\", value: oldObject.status.desiredReadyGitRepos}]) : has(object.status.desiredReadyGitRepos) ? [JSONPatch{op: \"remove\", path: \"/status/desiredReadyGitRepos\"}] : []) +\n(has(oldObject.status.readyHelmOps) ? (has(object.status.readyHelmOps) && object.status.readyHelmOps == oldObject.status.readyHelmOps ? [] : [JSONPatch{op: \"add\", path: \"/status/readyHelmOps\", value: oldObject.status.readyHelmOps}]) : has(object.status.readyHelmOps) ? [JSONPatch{op: \"remove\", path: \"/status/readyHelmOps\"}] : []) +\n(has(oldObject.status.desiredReadyHelmOps) ? (has(object.status.desiredReadyHelmOps) && object.status.desiredReadyHelmOps == oldObject.status.desiredReadyHelmOps ? [] : [JSONPatch{op: \"add\", path: \"/status/desiredReadyHelmOps\", value: oldObject.status.desiredReadyHelmOps}]) : has(object.status.desiredReadyHelmOps) ? [JSONPatch{op: \"remove\", path: \"/status/desiredReadyHelmOps\"}] : []) +\n(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\") >= 0 ? (size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) > 0 ? [JSONPatch{op: \"replace\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\")), value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"remove\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\"))}]) : size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) == 0 ? [] : has(object.status.conditions) ? [JSONPatch{op: \"add\", path: \"/status/conditions/-\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"add\", path: \"/status/conditions\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")}])"}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-cluster.clusters
        annotations: {kube-rollcall/hold-seconds: '0'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: cluster}
      spec:
        policyName: rollcall-cluster.clusters
        paramRef: {name: cluster, parameterNotFoundAction: Allow}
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
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:cluster-group
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: cluster-group}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-cluster-group.clustergroups], verbs: [get]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [cluster-group], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:cluster-group
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: cluster-group}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:cluster-group
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:renew-hold:cluster-group
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: cluster-group}
      rules:
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], verbs: [create]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [cluster-group], verbs: [patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:renew-hold:cluster-group
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: cluster-group}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:renew-hold:cluster-group
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-cluster-group.clustergroups
        annotations: {kube-rollcall/holds: 'summary,display,resourceCounts,clusterCount,nonReadyClusterCount,nonReadyClusters,Ready'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: cluster-group}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: takeover.kube-rollcall.io/v1, kind: Hold}
        matchConstraints: {resourceRules: [{apiGroups: [fleet.cattle.io], apiVersions: [v1alpha1], operations: [UPDATE], resources: [clustergroups/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: hold-is-alive, expression: 'has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.expiresAt))'}, {name: covered-namespace, expression: 'params.spec.?namespaces.orValue([]).all(name, request.namespace == name)'}, {name: not-let-go, expression: '!(("ClusterGroup/" + request.namespace + "/" + request.name) in params.spec.?letGo.orValue([]))'}, {name: no-news, expression: "object.status.?summary.?ready.orValue(0) == oldObject.status.?summary.?ready.orValue(0) &&\nobject.status.?summary.?desiredReady.orValue(0) == oldObject.status.?summary.?desiredReady.orValue(0) &&\nobject.status.?summary.?errApplied.orValue(0) == oldObject.status.?summary.?errApplied.orValue(0) &&\nobject.status.?summary.?notReady.orValue(0) == oldObject.status.?summary.?notReady.orValue(0) &&\nobject.status.?summary.?modified.orValue(0) == oldObject.status.?summary.?modified.orValue(0) &&\nobject.status.?summary.?pending.orValue(0) == oldObject.status.?summary.?pending.orValue(0) &&\nobject.status.?summary.?waitApplied.orValue(0) == oldObject.status.?summary.?waitApplied.orValue(0) &&\nobject.status.?summary.?outOfSync.orValue(0) == oldObject.status.?summary.?outOfSync.orValue(0) &&\nobject.status.?resourceCounts.?ready.orValue(0) == oldObject.status.?resourceCounts.?ready.orValue(0) &&\nobject.status.?resourceCounts.?desiredReady.orValue(0) == oldObject.status.?resourceCounts.?desiredReady.orValue(0) &&\nobject.status.?resourceCounts.?waitApplied.orValue(0) == oldObject.status.?resourceCounts.?waitApplied.orValue(0) &&\nobject.status.?resourceCounts.?modified.orValue(0) == oldObject.status.?resourceCounts.?modified.orValue(0) &&\nobject.status.?resourceCounts.?orphaned.orValue(0) == oldObject.status.?resourceCounts.?orphaned.orValue(0) &&\nobject.status.?resourceCounts.?missing.orValue(0) == oldObject.status.?resourceCounts.?missing.orValue(0) &&\nobject.status.?resourceCounts.?unknown.orValue(0) == oldObject.status.?resourceCounts.?unknown.orValue(0) &&\nobject.status.?resourceCounts.?notReady.orValue(0) == oldObject.status.?resourceCounts.?notReady.orValue(0) &&\nobject.status.?clusterCount.orValue(0) == oldObject.status.?clusterCount.orValue(0) &&\nobject.status.?nonReadyClusterCount.orValue(0) == oldObject.status.?nonReadyClusterCount.orValue(0) &&\nobject.status.?summary.?nonReadyResources.orValue([]).all(a, oldObject.status.?summary.?nonReadyResources.orValue([]).exists(b, a.?name.orValue(\"\") == b.?name.orValue(\"\"))) && oldObject.status.?summary.?nonReadyResources.orValue([]).all(a, object.status.?summary.?nonReadyResources.orValue([]).exists(b, a.?name.orValue(\"\") == b.?name.orValue(\"\"))) &&\nobject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\").map(c, c.?status.orValue(\"\")) == oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\").map(c, c.?status.orValue(\"\"))"}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: "(has(oldObject.status.summary) ? (has(object.status.summary) && object.status.summary == oldObject.status.summary ? [] : [JSONPatch{op: \"add\", path: \"/status/summary\", value: oldObject.status.summary}]) : has(object.status.summary) ? [JSONPatch{op: \"remove\", path: \"/status/summary\"}] : []) +\n(has(oldObject.status.display) ? (has(object.status.display) && object.status.display == oldObject.status.display ? [] : [JSONPatch{op: \"add\", path: \"/status/display\", value: oldObject.status.display}]) : has(object.status.display) ? [JSONPatch{op: \"remove\", path: \"/status/display\"}] : []) +\n(has(oldObject.status.resourceCounts) ? (has(object.status.resourceCounts) && object.status.resourceCounts == oldObject.status.resourceCounts ? [] : [JSONPatch{op: \"add\", path: \"/status/resourceCounts\", value: oldObject.status.resourceCounts}]) : has(object.status.resourceCounts) ? [JSONPatch{op: \"remove\", path: \"/status/resourceCounts\"}] : []) +\n(has(oldObject.status.clusterCount) ? (has(object.status.clusterCount) && object.status.clusterCount == oldObject.status.clusterCount ? [] : [JSONPatch{op: \"add\", path: \"/status/clusterCount\", value: oldObject.status.clusterCount}]) : has(object.status.clusterCount) ? [JSONPatch{op: \"remove\", path: \"/status/clusterCount\"}] : []) +\n(has(oldObject.status.nonReadyClusterCount) ? (has(object.status.nonReadyClusterCount) && object.status.nonReadyClusterCount == oldObject.status.nonReadyClusterCount ? [] : [JSONPatch{op: \"add\", path: \"/status/nonReadyClusterCount\", value: oldObject.status.nonReadyClusterCount}]) : has(object.status.nonReadyClusterCount) ? [JSONPatch{op: \"remove\", path: \"/status/nonReadyClusterCount\"}] : []) +\n(has(oldObject.status.nonReadyClusters) ? (has(object.status.nonReadyClusters) && object.status.nonReadyClusters == oldObject.status.nonReadyClusters ? [] : [JSONPatch{op: \"add\", path: \"/status/nonReadyClusters\", value: oldObject.status.nonReadyClusters}]) : has(object.status.nonReadyClusters) ? [JSONPatch{op: \"remove\", path: \"/status/nonReadyClusters\"}] : []) +\n(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\") >= 0 ? (size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) > 0 ? [JSONPatch{op: \"replace\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\")), value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"remove\", path: \"/status/conditions/\" + string(object.status.?conditions.orValue([]).map(c, string(c.?type.orValue(\"\"))).indexOf(\"Ready\"))}]) : size(oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")) == 0 ? [] : has(object.status.conditions) ? [JSONPatch{op: \"add\", path: \"/status/conditions/-\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")[0]}] : [JSONPatch{op: \"add\", path: \"/status/conditions\", value: oldObject.status.?conditions.orValue([]).filter(c, c.?type.orValue(\"\") == \"Ready\")}])"}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-cluster-group.clustergroups
        annotations: {kube-rollcall/hold-seconds: '0'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: cluster-group}
      spec:
        policyName: rollcall-cluster-group.clustergroups
        paramRef: {name: cluster-group, parameterNotFoundAction: Allow}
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
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:see-policy:control-plane-version
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: control-plane-version}
      rules:
        - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings], resourceNames: [rollcall-control-plane-version.hostedcontrolplanes, rollcall-control-plane-version.hostedclusters], verbs: [get]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [control-plane-version], verbs: [get]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:see-policy:control-plane-version
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: control-plane-version}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:see-policy:control-plane-version
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rollcall:renew-hold:control-plane-version
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: control-plane-version}
      rules:
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], verbs: [create]}
        - {apiGroups: [takeover.kube-rollcall.io], resources: [holds], resourceNames: [control-plane-version], verbs: [patch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rollcall:renew-hold:control-plane-version
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: control-plane-version}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rollcall:renew-hold:control-plane-version
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-control-plane-version.hostedcontrolplanes
        annotations: {kube-rollcall/holds: controlPlaneVersion}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: control-plane-version}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: takeover.kube-rollcall.io/v1, kind: Hold}
        matchConstraints: {resourceRules: [{apiGroups: [hypershift.openshift.io], apiVersions: [v1beta1], operations: [UPDATE], resources: [hostedcontrolplanes/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: hold-is-alive, expression: 'has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.expiresAt))'}, {name: covered-namespace, expression: 'params.spec.?namespaces.orValue([]).all(name, oldObject.metadata.?annotations[?"hypershift.openshift.io/cluster"].orValue("").startsWith(name + "/"))'}, {name: not-let-go, expression: '!(("HostedControlPlane/" + request.namespace + "/" + request.name) in params.spec.?letGo.orValue([]))'}, {name: no-news, expression: "object.status.?controlPlaneVersion.?history[?0].?version.orValue(\"\") in [\"\", string(oldObject.status.?controlPlaneVersion.?history[?0].?version.orValue(\"\"))] &&\nobject.status.?controlPlaneVersion.?history[?0].?state.orValue(\"\") in [\"\", string(oldObject.status.?controlPlaneVersion.?history[?0].?state.orValue(\"\"))]"}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: '(has(oldObject.status.controlPlaneVersion) ? (has(object.status.controlPlaneVersion) && object.status.controlPlaneVersion == oldObject.status.controlPlaneVersion ? [] : [JSONPatch{op: "add", path: "/status/controlPlaneVersion", value: oldObject.status.controlPlaneVersion}]) : has(object.status.controlPlaneVersion) ? [JSONPatch{op: "remove", path: "/status/controlPlaneVersion"}] : [])'}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-control-plane-version.hostedcontrolplanes
        annotations: {kube-rollcall/hold-seconds: '0'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: control-plane-version}
      spec:
        policyName: rollcall-control-plane-version.hostedcontrolplanes
        paramRef: {name: control-plane-version, parameterNotFoundAction: Allow}
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata:
        name: rollcall-control-plane-version.hostedclusters
        annotations: {kube-rollcall/holds: controlPlaneVersion}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: control-plane-version}
      spec:
        failurePolicy: Ignore
        reinvocationPolicy: Never
        paramKind: {apiVersion: takeover.kube-rollcall.io/v1, kind: Hold}
        matchConstraints: {resourceRules: [{apiGroups: [hypershift.openshift.io], apiVersions: [v1beta1], operations: [UPDATE], resources: [hostedclusters/status]}]}
        matchConditions: [{name: another-writer, expression: '!has(request.options) || !has(request.options.fieldManager) || request.options.fieldManager != "rollcall"'}, {name: has-status, expression: has(object.status) && has(oldObject.status)}, {name: not-terminating, expression: '!has(oldObject.metadata.deletionTimestamp)'}, {name: hold-is-alive, expression: 'has(object.metadata.managedFields) && object.metadata.managedFields.all(entry, !has(entry.time) || timestamp(entry.time) < timestamp(params.spec.expiresAt))'}, {name: covered-namespace, expression: 'params.spec.?namespaces.orValue([]).all(name, request.namespace == name)'}, {name: not-let-go, expression: '!(("HostedCluster/" + request.namespace + "/" + request.name) in params.spec.?letGo.orValue([]))'}, {name: no-news, expression: "object.status.?controlPlaneVersion.?history[?0].?version.orValue(\"\") in [\"\", string(oldObject.status.?controlPlaneVersion.?history[?0].?version.orValue(\"\"))] &&\nobject.status.?controlPlaneVersion.?history[?0].?state.orValue(\"\") in [\"\", string(oldObject.status.?controlPlaneVersion.?history[?0].?state.orValue(\"\"))]"}]
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: '(has(oldObject.status.controlPlaneVersion) ? (has(object.status.controlPlaneVersion) && object.status.controlPlaneVersion == oldObject.status.controlPlaneVersion ? [] : [JSONPatch{op: "add", path: "/status/controlPlaneVersion", value: oldObject.status.controlPlaneVersion}]) : has(object.status.controlPlaneVersion) ? [JSONPatch{op: "remove", path: "/status/controlPlaneVersion"}] : [])'}}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicyBinding
      metadata:
        name: rollcall-control-plane-version.hostedclusters
        annotations: {kube-rollcall/hold-seconds: '0'}
        labels: {app.kubernetes.io/name: rollcall, app.kubernetes.io/component: takeover, kube-rollcall/part: control-plane-version}
      spec:
        policyName: rollcall-control-plane-version.hostedclusters
        paramRef: {name: control-plane-version, parameterNotFoundAction: Allow}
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
