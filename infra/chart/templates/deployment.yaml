{{- $selection := include "rollcall.selection" . | fromJson }}
{{- $repository := required "Set image.repository. No image is published: docs/install/helm.md says how to build and push one." .Values.image.repository }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "rollcall.metadata" (list . (dict)) | nindent 2 }}
spec:
  # The volume has one writer, so the old pod goes before the new one starts.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- include "rollcall.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "rollcall.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- /* Rules are read once, so new ones need a new pod. */}}
      {{- $ofRules := empty .Values.rules | ternary (dict) (dict "checksum/rules" (toYaml .Values.rules | sha256sum)) }}
      {{- with merge $ofRules .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "rollcall.name" . }}
      # They would be variables that start with ROLLCALL_.
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- if get $.Values . }}
      {{- pick $.Values . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: rollcall
          image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --state=/var/lib/rollcall
            - {{ printf "--cluster-name=%s" .Values.clusterName | quote }}
            # The pod's own address is the one that is probed, in an IPv4 and an IPv6 cluster alike.
            - --health=[$(POD_IP)]:8080
            - --log={{ .Values.log }}
            {{- if ne (toString .Values.retain) "" }}
            - --retain={{ .Values.retain }}
            {{- end }}
            {{- if .Values.only }}
            - --only={{ join "," $selection.running }}
            {{- end }}
            {{- with $selection.writing }}
            - --write={{ join "," . }}
            {{- end }}
            {{- with .Values.kinds }}
            - --kinds={{ join "," . }}
            {{- end }}
            {{- if .Values.rules }}
            - --rules=/etc/rollcall-rules/rules.yaml
            {{- end }}
            {{- with .Values.alerts }}
            - --alert-after={{ .alertAfter }}
            - --stuck-after={{ .stuckAfter }}
            - --resolve-after={{ .resolveAfter }}
            {{- with .link }}
            - {{ printf "--link=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_IP
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
            {{- with .Values.alerts }}
            {{- if ne (empty .secretName) (empty .sinks) }}
            {{- fail "alerts.secretName and alerts.sinks go together: the Secret has each sink's URL under its kind" }}
            {{- end }}
            {{- $settings := list }}
            {{- range uniq .sinks }}
            {{- $settings = append $settings (printf "%s=$(ALERT_URL_%s)" . (upper .)) }}
            - name: ALERT_URL_{{ upper . }}
              valueFrom:
                secretKeyRef: { name: {{ quote $.Values.alerts.secretName }}, key: {{ quote . }} }
            {{- end }}
            {{- with $settings }}
            # The kubelet fills the URLs in, so they show neither here nor among the process's arguments.
            - name: ROLLCALL_ALERT
              value: {{ join " " . | quote }}
            {{- end }}
            {{- if and (has "cloudevents" .sinks) (not $.Values.notify.secretName) }}
            - name: ROLLCALL_NOTIFY_SECRET
              valueFrom:
                secretKeyRef: { name: {{ quote .secretName }}, key: {{ quote $.Values.notify.signingKey }}, optional: true }
            {{- end }}
            {{- end }}
            {{- with .Values.notify }}
            {{- if .secretName }}
            - name: ROLLCALL_NOTIFY
              valueFrom:
                secretKeyRef: { name: {{ quote .secretName }}, key: {{ quote .urlKey }} }
            - name: ROLLCALL_NOTIFY_SECRET
              valueFrom:
                secretKeyRef: { name: {{ quote .secretName }}, key: {{ quote .signingKey }}, optional: true }
            {{- end }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - { name: http, containerPort: 8080 }
          # The port opens once the store is open and the API server has answered.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          # The rebuild of a large parent holds up every answer, and a restart would only repeat it.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 10
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: state, mountPath: /var/lib/rollcall }
            - { name: tmp, mountPath: /tmp }
            {{- if .Values.rules }}
            - { name: rules, mountPath: /etc/rollcall-rules, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
        {{- if (.Values.serve).enabled }}
        - name: serve
          image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --all-namespaces
            - --state=/var/lib/rollcall
            - {{ printf "--cluster-name=%s" .Values.clusterName | quote }}
            # Every address: the Service reaches the pod's own, and a port-forward reaches its loopback.
            - --listen=:8081
            - --sign-in
            {{- $service := printf "%s.%s.svc" (include "rollcall.name" .) .Release.Namespace }}
            - --allow-host={{ prepend (.Values.serve.hosts | default list) $service | join "," }}
            {{- with (.Values.alerts).link }}
            - {{ printf "--link=%s" . | quote }}
            {{- end }}
            {{- if .Values.only }}
            - --only={{ join "," $selection.running }}
            {{- end }}
            {{- with .Values.kinds }}
            - --kinds={{ join "," . }}
            {{- end }}
            {{- if .Values.rules }}
            - --rules=/etc/rollcall-rules/rules.yaml
            {{- end }}
            {{- range .Values.serve.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env: {{- toYaml .Values.extraEnv | nindent 12 }}
          ports:
            - { name: page, containerPort: 8081 }
          resources: {{- toYaml (.Values.serve.resources | default dict) | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            # It only reads, but a reader of SQLite shares an index file with the writer.
            - { name: state, mountPath: /var/lib/rollcall }
            - { name: tmp, mountPath: /tmp }
            {{- if .Values.rules }}
            - { name: rules, mountPath: /etc/rollcall-rules, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
        {{- end }}
      volumes:
        - name: state
          {{- if include "rollcall.ephemeral" . }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "rollcall.name" .) | quote }}
          {{- end }}
        - { name: tmp, emptyDir: {} }
        {{- if .Values.rules }}
        - name: rules
          configMap: { name: {{ include "rollcall.name" . }}-rules }
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
