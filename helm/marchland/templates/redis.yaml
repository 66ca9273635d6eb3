{{- if not .Values.redis.external.url }}
{{- $values := .Values.redis.bundled }}
{{- $members := include "marchland.members" (list . "redis") }}
{{- if $members }}
{{- include "marchland.memberServices" (list . "redis" (dict "redis" 6379)) }}
{{- else }}
apiVersion: v1
kind: Service
metadata:
  {{- include "marchland.metadata" (list . "redis") | nindent 2 }}
spec:
  selector:
    {{- include "marchland.selectorLabels" (list . "redis") | nindent 4 }}
  ports:
    - { name: redis, port: 6379, targetPort: redis, appProtocol: tcp }
{{- end }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "marchland.metadata" (list . "redis") | nindent 2 }}
spec:
  {{- /* One pod becomes three in place, so serviceName, the claims and the order of starting stay as they are. */}}
  {{- if $members }}
  replicas: 3
  # Sentinels look for new replicas this often.
  minReadySeconds: 10
  {{- else }}
  replicas: 1
  {{- end }}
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
        {{- include "marchland.securityWithVolume" . | nindent 8 }}
      {{- if $members }}
      topologySpreadConstraints:
        {{- include "marchland.spread" (list . "redis" $values) | nindent 8 }}
      {{- end }}
      containers:
        - name: redis
          {{- include "marchland.image" (list . $values.image) | nindent 10 }}
          {{- if $members }}
          workingDir: /data
          {{- else }}
          # Not the image's entrypoint, which loads modules that nothing here uses. The password goes in on standard
          # input, to stay out of the arguments, and as a hash, which needs no quoting. Redis listens on IPv6 too.
          {{- end }}
          command:
            - sh
            - -ec
            - |
              {{- if $members }}
              {{- .Files.Get "files/redis-start.sh" | trim | nindent 14 }}
              {{- else }}
              hash=$(printf %s "$REDISCLI_AUTH" | sha256sum | cut -c 1-64)
              exec "$0" - "$@" <<END
              user default on #$hash ~* &* +@all
              END
              {{- end }}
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
            {{- if $members }}
            - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - { name: PEERS, value: {{ $members }} }
            - { name: SENTINELS, value: {{ include "marchland.members" (list . "sentinel") }} }
            {{- end }}
          ports:
            - { name: redis, containerPort: 6379 }
          {{- if $members }}
          # The port is closed while the pod waits for the Sentinels.
          startupProbe:
            tcpSocket: { port: redis }
            periodSeconds: 2
            failureThreshold: 300
          {{- end }}
          # The port is open while a large world loads, but PING fails.
          livenessProbe:
            tcpSocket: { port: redis }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            exec:
              {{- if $members }}
              command:
                - sh
                - -ec
                - |
                  {{- .Files.Get "files/redis-ready.sh" | trim | nindent 18 }}
                - redis-cli
              {{- else }}
              command: [redis-cli, -e, ping]
              {{- end }}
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
