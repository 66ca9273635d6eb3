{{/* Names, labels and ports. A helper that takes a list takes the root context and a component's name. */}}

{{- define "marchland.fullname" -}}
{{- $default := ternary .Release.Name (printf "%s-marchland" .Release.Name) (contains "marchland" .Release.Name) -}}
{{- .Values.fullnameOverride | default $default -}}
{{- end }}

{{- define "marchland.name" -}}
{{ include "marchland.fullname" (first .) }}-{{ last . }}
{{- end }}

{{/* Selectors and claim templates cannot be changed, so these hold no version. */}}
{{- define "marchland.selectorLabels" -}}
app.kubernetes.io/name: marchland
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "marchland.labels" -}}
{{- $root := first . -}}
{{ include "marchland.selectorLabels" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
helm.sh/chart: {{ printf "marchland-%s" $root.Chart.Version | replace "+" "_" }}
{{- end }}

{{/* Between the root and the component, the list may hold a name to use instead of the component's. */}}
{{- define "marchland.metadata" -}}
name: {{ include "marchland.name" (slice . 0 2) }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "marchland.labels" . | nindent 2 }}
{{- end }}

{{- define "marchland.image" -}}
{{- $image := last . -}}
image: {{ printf "%s:%s" $image.repository ($image.tag | default (first .).Chart.AppVersion) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
{{- end }}

{{/* What differs between the three services and is not the user's to choose. Times are in seconds. */}}
{{- define "marchland.services" -}}
gateway:
  ports: { clients: 7800, admin: 7801 }
  minReady: 5
  # SIGTERM races the removal of the endpoint, and clients that are told to resume must land elsewhere.
  preStop: 5
  # That, and 6 s to drain.
  grace: 20
zone:
  ports: { admin: 7821 }
  minReady: 5
  # Moving or saving its regions takes up to 20 s.
  grace: 30
physics:
  ports: { grpc: 7810, admin: 7811 }
  # Zone nodes must find a new pod before an old one goes, and cluster DNS commonly caches for 30 s.
  minReady: 35
  grace: 10
{{- end }}
