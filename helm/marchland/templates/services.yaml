apiVersion: v1
kind: Service
metadata:
  {{- include "marchland.metadata" (list . "gateway") | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  {{- if ne .Values.service.type "ClusterIP" }}
  externalTrafficPolicy: {{ .Values.service.externalTrafficPolicy }}
  {{- end }}
  selector:
    {{- include "marchland.selectorLabels" (list . "gateway") | nindent 4 }}
  ports:
    - name: clients
      port: {{ .Values.service.port }}
      targetPort: clients
      {{- /* Contour goes by this alone, and does not know kubernetes.io/wss. */}}
      appProtocol: {{ if .Values.gateway.tlsSecretName }}https{{ else }}kubernetes.io/ws{{ end }}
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
