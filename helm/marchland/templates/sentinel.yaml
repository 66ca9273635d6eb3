{{- /* Apart from Redis's pods, which start one by one: the first of those must find a majority of these. */}}
{{- if include "marchland.members" (list . "sentinel") }}
{{- $values := .Values.redis.bundled }}
{{- $own := $values.sentinel | default dict }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "marchland.metadata" (list . "sentinel") | nindent 2 }}
spec:
  replicas: 3
  podManagementPolicy: Parallel
  minReadySeconds: 5
  serviceName: {{ include "marchland.name" (list . "sentinel") }}
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Retain, whenScaled: Retain }
  selector:
    matchLabels:
      {{- include "marchland.selectorLabels" (list . "sentinel") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "marchland.podLabels" (list . "sentinel" $values) | nindent 8 }}
      {{- with $values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "marchland.podSettings" (list . $values) | nindent 6 }}
      securityContext:
        {{- include "marchland.securityWithVolume" . | nindent 8 }}
      topologySpreadConstraints:
        {{- include "marchland.spread" (list . "sentinel" $values) | nindent 8 }}
      containers:
        - name: sentinel
          {{- include "marchland.image" (list . $values.image) | nindent 10 }}
          workingDir: /data
          command:
            - sh
            - -ec
            - |
              {{- .Files.Get "files/sentinel-start.sh" | trim | nindent 14 }}
            - redis-server
          env:
            {{- include "marchland.passwordEnv" (list . "redis" "REDISCLI_AUTH") | trim | nindent 12 }}
            - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - { name: FIRST_PRIMARY, value: {{ include "marchland.name" (list . "redis-0") }} }
          ports:
            - { name: sentinel, containerPort: 26379 }
          livenessProbe:
            tcpSocket: { port: sentinel }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            exec:
              command: [redis-cli, -e, -p, "26379", ping]
            periodSeconds: 2
            timeoutSeconds: 2
          {{- include "marchland.containerSettings" (list . $own) | nindent 10 }}
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
        labels:
          {{- include "marchland.selectorLabels" (list . "sentinel") | nindent 10 }}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ $own.storageSize | default "1Gi" }} }
{{- include "marchland.memberServices" (list . "sentinel" (dict "sentinel" 26379)) }}
{{- end }}
