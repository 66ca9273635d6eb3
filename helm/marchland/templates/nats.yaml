{{- if not .Values.nats.external.url }}
{{- $values := .Values.nats.bundled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "marchland.metadata" (list . "nats") | nindent 2 }}
spec:
  selector:
    {{- include "marchland.selectorLabels" (list . "nats") | nindent 4 }}
  ports:
    - { name: nats, port: 4222, targetPort: nats, appProtocol: tcp }
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "marchland.metadata" (list . "nats") | nindent 2 }}
data:
  # The default address, 0.0.0.0, takes IPv6 too.
  nats.conf: |
    authorization { user: marchland, password: $QUOTED_PASSWORD }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "marchland.metadata" (list . "nats") | nindent 2 }}
spec:
  replicas: 1
  # Two servers at once would split the bus.
  strategy: { type: Recreate }
  selector:
    matchLabels:
      {{- include "marchland.selectorLabels" (list . "nats") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "marchland.podLabels" (list . "nats" $values) | nindent 8 }}
      {{- with $values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "marchland.podSettings" (list . $values) | nindent 6 }}
      securityContext:
        {{- .Values.podSecurityContext | default dict | toYaml | nindent 8 }}
      containers:
        - name: nats
          {{- include "marchland.image" (list . $values.image) | nindent 10 }}
          command: [nats-server, --config, /config/nats.conf, --http_port, "8222"]
          env:
            {{- include "marchland.passwordEnv" (list . "nats" "PASSWORD") | trim | nindent 12 }}
            # NATS parses a variable as it does its file, and would take some passwords for numbers.
            - { name: QUOTED_PASSWORD, value: "'$(PASSWORD)'" }
          ports:
            - { name: nats, containerPort: 4222 }
            - { name: monitor, containerPort: 8222 }
          livenessProbe:
            httpGet: { path: /healthz, port: monitor }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /healthz, port: monitor }
            periodSeconds: 2
            timeoutSeconds: 2
          {{- include "marchland.containerSettings" (list . $values) | nindent 10 }}
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
      volumes:
        - name: config
          configMap: { name: {{ include "marchland.name" (list . "nats") }} }
{{- end }}
