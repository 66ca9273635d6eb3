{{- if not .Values.redis.external.url }}
{{- $values := .Values.redis.bundled }}
{{- $security := deepCopy (.Values.podSecurityContext | default dict) }}
{{- /* A new volume belongs to root. */}}
{{- with $security.runAsGroup }}
{{- $security = merge $security (dict "fsGroup" . "fsGroupChangePolicy" "OnRootMismatch") }}
{{- end }}
apiVersion: v1
kind: Service
metadata:
  {{- include "marchland.metadata" (list . "redis") | nindent 2 }}
spec:
  selector:
    {{- include "marchland.selectorLabels" (list . "redis") | nindent 4 }}
  ports:
    - { name: redis, port: 6379, targetPort: redis, appProtocol: tcp }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "marchland.metadata" (list . "redis") | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ include "marchland.name" (list . "redis") }}
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Retain, whenScaled: Retain }
  selector:
    matchLabels:
      {{- include "marchland.selectorLabels" (list . "redis") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "marchland.podLabels" (list . "redis" $values) | nindent 8 }}
      {{- with $values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "marchland.podSettings" (list . $values) | nindent 6 }}
      securityContext:
        {{- toYaml $security | nindent 8 }}
      containers:
        - name: redis
          {{- include "marchland.image" (list . $values.image) | nindent 10 }}
          # Not the image's entrypoint, which loads modules that nothing here uses. The password goes in on standard
          # input, to stay out of the arguments, and as a hash, which needs no quoting. Redis listens on IPv6 too.
          command:
            - sh
            - -ec
            - |
              hash=$(printf %s "$REDISCLI_AUTH" | sha256sum | cut -c 1-64)
              exec "$0" - "$@" <<END
              user default on #$hash ~* &* +@all
              END
            - redis-server
            - --dir
            - /data
            - --appendonly
            - "yes"
            - --appendfsync
            - always
            - --maxmemory-policy
            - noeviction
            - --save
            - ""
          env:
            # redis-cli reads this, in the probe and under `kubectl exec`.
            {{- include "marchland.passwordEnv" (list . "redis" "REDISCLI_AUTH") | trim | nindent 12 }}
          ports:
            - { name: redis, containerPort: 6379 }
          # The port is open while a large world loads, but PING fails.
          livenessProbe:
            tcpSocket: { port: redis }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            exec:
              command: [redis-cli, -e, ping]
            periodSeconds: 2
            timeoutSeconds: 2
          {{- include "marchland.containerSettings" (list . $values) | nindent 10 }}
          volumeMounts:
            - { name: data, mountPath: /data }
      {{- with $values.storage.existingClaim }}
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: {{ quote . }} }
      {{- end }}
  {{- if not $values.storage.existingClaim }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
        labels:
          {{- include "marchland.selectorLabels" (list . "redis") | nindent 10 }}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ $values.storage.size }} }
  {{- end }}
{{- end }}
