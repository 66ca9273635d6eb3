{{- /* The Service of all gateways, and by area one for each, under its pod's name. */}}
{{- $types := dict "gateway" .Values.service.type }}
{{- range include "marchland.areaCount" .Values | int | until }}
{{- /* Some Ingress controllers need node ports. None needs a load balancer for each pod. */}}
{{- $_ := set $types (print "gateway-" .) (replace "LoadBalancer" "ClusterIP" $.Values.service.type) }}
{{- end }}
{{- range $name, $type := $types }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "marchland.metadata" (list $ $name "gateway") | nindent 2 }}
  {{- with $.Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $type }}
  {{- if ne $type "ClusterIP" }}
  externalTrafficPolicy: {{ $.Values.service.externalTrafficPolicy }}
  {{- end }}
  selector:
    {{- include "marchland.selectorLabels" (list $ "gateway") | nindent 4 }}
    {{- if ne $name "gateway" }}
    statefulset.kubernetes.io/pod-name: {{ include "marchland.name" (list $ $name) }}
    {{- end }}
  ports:
    - name: clients
      port: {{ $.Values.service.port }}
      targetPort: clients
      {{- /* Contour goes by this alone, and does not know kubernetes.io/wss. */}}
      appProtocol: {{ if $.Values.gateway.tlsSecretName }}https{{ else }}kubernetes.io/ws{{ end }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "marchland.metadata" (list . "physics") | nindent 2 }}
spec:
  # A cluster IP would balance connections. Zone nodes balance scenes, so they need every pod's address.
  clusterIP: None
  selector:
    {{- include "marchland.selectorLabels" (list . "physics") | nindent 4 }}
  ports:
    - { name: grpc, port: 7810, targetPort: grpc, appProtocol: kubernetes.io/h2c }
{{- range $service, $fixed := include "marchland.services" . | fromYaml }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "marchland.metadata" (list $ (print $service "-admin") $service) | nindent 2 }}
spec:
  clusterIP: None
  # A pod that is not ready must still be scraped: its metrics raise the alerts.
  publishNotReadyAddresses: true
  selector:
    {{- include "marchland.selectorLabels" (list $ $service) | nindent 4 }}
  ports:
    - { name: admin, port: {{ $fixed.ports.admin }}, targetPort: admin, appProtocol: http }
{{- end }}
