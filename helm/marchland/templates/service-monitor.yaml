{{- if .Values.serviceMonitor.enabled }}
{{- $labels := include "marchland.labels" (list . "metrics") | fromYaml }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "marchland.fullname" . }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- mergeOverwrite $labels (.Values.serviceMonitor.labels | default dict) | toYaml | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/component
  selector:
    matchLabels:
      app.kubernetes.io/name: marchland
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  endpoints:
    - port: admin
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
