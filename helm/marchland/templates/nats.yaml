{{- if not .Values.nats.external.url }}
{{- $values := .Values.nats.bundled }}
{{- $members := include "marchland.members" (list . "nats") }}
{{- if $members }}
{{- include "marchland.memberServices" (list . "nats" (dict "nats" 4222 "routes" 6222)) }}
{{- else }}
apiVersion: v1
kind: Service
metadata:
  {{- include "marchland.metadata" (list . "nats") | nindent 2 }}
spec:
  selector:
    {{- include "marchland.selectorLabels" (list . "nats") | nindent 4 }}
  ports:
    - { name: nats, port: 4222, targetPort: nats, appProtocol: tcp }
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "marchland.metadata" (list . "nats") | nindent 2 }}
data:
  # The default address, 0.0.0.0, takes IPv6 too.
  nats.conf: |
    authorization { user: marchland, password: $QUOTED_PASSWORD }
    {{- if $members }}
    cluster {
      name: marchland
      listen: $ROUTES_LISTEN
      # Clients have all three names, and need no pod's address.
      no_advertise: true
      authorization { user: route, password: $ROUTE_PASSWORD }
      routes: $ROUTES
    }
    {{- end }}
---
apiVersion: apps/v1
kind: {{ if $members }}StatefulSet{{ else }}Deployment{{ end }}
metadata:
  {{- include "marchland.metadata" (list . "nats") | nindent 2 }}
spec:
  {{- if $members }}
  replicas: 3
  podManagementPolicy: Parallel
  minReadySeconds: 5
  serviceName: {{ include "marchland.name" (list . "nats") }}
  {{- else }}
  replicas: 1
  # Two servers at once would split the bus.
  strategy: { type: Recreate }
  {{- end }}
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
      {{- if $members }}
      topologySpreadConstraints:
        {{- include "marchland.spread" (list . "nats" $values) | nindent 8 }}
      {{- end }}
      containers:
        - name: nats
          {{- include "marchland.image" (list . $values.image) | nindent 10 }}
          {{- if $members }}
          # A route's password goes in a URL, so it is a hash of the clients', which needs no escaping.
          command:
            - sh
            - -ec
            - |
              export ROUTE_PASSWORD="route$(printf %s "$PASSWORD" | sha256sum | cut -c 1-64)"
              for host in $PEERS; do
                [ "$host" = "$POD_NAME" ] || routes="$routes 'nats://route:$ROUTE_PASSWORD@$host:6222',"
              done
              export ROUTES="[${routes%,}]"
              exec "$0" "$@"
            - nats-server
            - --config
            - /config/nats.conf
            - --http_port
            - "8222"
          {{- else }}
          command: [nats-server, --config, /config/nats.conf, --http_port, "8222"]
          {{- end }}
          env:
            {{- include "marchland.passwordEnv" (list . "nats" "PASSWORD") | trim | nindent 12 }}
            # NATS parses a variable as it does its file, and would take some passwords for numbers.
            - { name: QUOTED_PASSWORD, value: "'$(PASSWORD)'" }
            {{- if $members }}
            - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - { name: PEERS, value: {{ $members }} }
            - { name: ROUTES_LISTEN, value: "'0.0.0.0:6222'" }
            {{- end }}
          ports:
            - { name: nats, containerPort: 4222 }
            {{- if $members }}
            - { name: routes, containerPort: 6222 }
            {{- end }}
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
