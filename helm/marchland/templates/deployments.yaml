{{- range $service, $fixed := include "marchland.services" . | fromYaml }}
{{- $values := get $.Values $service }}
{{- $annotations := deepCopy ($values.podAnnotations | default dict) }}
{{- $volumes := list }}
{{- if ne $service "physics" }}
{{- $volumes = include "marchland.volumes" (list $ $service) | fromYamlArray }}
{{- with $.Values.game.revision }}{{ $_ := set $annotations "marchland/game-revision" (toString .) }}{{ end }}
{{- end }}
{{- $mounts := list }}
{{- range $volumes }}
{{- $mounts = append $mounts (dict "name" .name "mountPath" (print "/" .name) "readOnly" true) }}
{{- end }}
{{- $kind := include "marchland.workloadKind" (list $ $service) }}
---
apiVersion: apps/v1
kind: {{ $kind }}
metadata:
  {{- include "marchland.metadata" (list $ $service) | nindent 2 }}
spec:
  {{- if not $values.autoscaling.enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  {{- if eq $kind "StatefulSet" }}
  serviceName: {{ include "marchland.name" (list $ (print $service "-admin")) }}
  # No pod waits for another to start. An update still replaces one at a time.
  podManagementPolicy: Parallel
  updateStrategy: { type: RollingUpdate }
  {{- else }}
  # A new pod is ready before an old one stops, so that regions and clients have somewhere to go.
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxSurge: 25%, maxUnavailable: 0 }
  {{- end }}
  minReadySeconds: {{ $fixed.minReady }}
  selector:
    matchLabels:
      {{- include "marchland.selectorLabels" (list $ $service) | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "marchland.podLabels" (list $ $service $values) | nindent 8 }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "marchland.podSettings" (list $ $values) | nindent 6 }}
      securityContext:
        {{- $.Values.podSecurityContext | default dict | toYaml | nindent 8 }}
      topologySpreadConstraints:
        {{- include "marchland.spread" (list $ $service $values) | nindent 8 }}
      terminationGracePeriodSeconds: {{ $fixed.grace }}
      containers:
        - name: {{ $service }}
          {{- include "marchland.image" (list $ $.Values.image) | nindent 10 }}
          args:
            - {{ $service }}
            {{- if eq $service "gateway" }}
            - --auth
            - {{ $.Values.auth.mode | default "guest" }}
            {{- end }}
          env:
            {{- include "marchland.env" (list $ $service) | nindent 12 }}
          {{- with $values.extraEnvFrom }}
          envFrom:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            {{- range $name, $port := $fixed.ports }}
            - { name: {{ $name }}, containerPort: {{ $port }} }
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: admin }
            periodSeconds: 1
            failureThreshold: 120
          # Not /readyz: an outage of NATS or Redis must restart nothing.
          livenessProbe:
            httpGet: { path: /healthz, port: admin }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: admin }
            periodSeconds: 2
            timeoutSeconds: 2
          {{- with $fixed.preStop }}
          lifecycle:
            preStop:
              sleep: { seconds: {{ . }} }
          {{- end }}
          {{- include "marchland.containerSettings" (list $ $values) | nindent 10 }}
          {{- with concat $mounts ($values.extraVolumeMounts | default list) }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with concat $volumes ($values.extraVolumes | default list) }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
