{{/* The bundled servers as three pods each. A list argument is the root and nats, redis or sentinel. */}}

{{/* The names of the pods, with spaces between. Empty unless there are three. */}}
{{- define "marchland.members" -}}
{{- $values := get (first .).Values (eq (last .) "nats" | ternary "nats" "redis") -}}
{{- if and (not $values.external.url) (eq (int $values.bundled.replicas) 3) -}}
{{- printf "%s-0 %[1]s-1 %[1]s-2" (include "marchland.name" .) -}}
{{- end -}}
{{- end }}

{{/*
A Service for each pod, under the pod's name. Unlike a name in a headless Service, it resolves while the pod is away,
and to an address that no cache can hold too long. The list ends with the ports, by name.
*/}}
{{- define "marchland.memberServices" -}}
{{- $root := first . -}}
{{- $component := index . 1 -}}
{{- range $ordinal, $pod := include "marchland.members" (initial .) | splitList " " }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "marchland.metadata" (list $root (print $component "-" $ordinal) $component) | nindent 2 }}
spec:
  publishNotReadyAddresses: true
  selector:
    {{- include "marchland.selectorLabels" (list $root $component) | nindent 4 }}
    statefulset.kubernetes.io/pod-name: {{ $pod }}
  ports:
    {{- range $name, $port := last $ }}
    - { name: {{ $name }}, port: {{ $port }}, targetPort: {{ $name }}, appProtocol: tcp }
    {{- end }}
{{- end }}
{{- end }}
