{{/* Gateways by area. Each is a pod of a StatefulSet, and has a Service and a URL of its own. */}}

{{/* Not empty if they are on. Takes the values, which lack the key after --reuse-values from a chart without it. */}}
{{- define "marchland.byArea" -}}
{{- if (.gateway.byArea).enabled }}true{{ end -}}
{{- end }}

{{/* What keeps a service's pods. Takes the root and the service's name. */}}
{{- define "marchland.workloadKind" -}}
{{- if and (eq (last .) "gateway") (include "marchland.byArea" (first .).Values) }}StatefulSet{{ else }}Deployment{{ end -}}
{{- end }}

{{/* The most gateways that there can be. Takes the values. */}}
{{- define "marchland.mostGateways" -}}
{{- with .gateway }}{{ ternary .autoscaling.maxReplicas .replicas .autoscaling.enabled | int }}{{ end -}}
{{- end }}

{{/* How many gateways get a Service and a path. Takes the values. */}}
{{- define "marchland.areaCount" -}}
{{- if include "marchland.byArea" . }}{{ include "marchland.mostGateways" . }}{{ else }}0{{ end -}}
{{- end }}

{{/* A gateway's URL, with {index} for its pod's number. Takes the values. */}}
{{- define "marchland.areaUrl" -}}
{{- $scheme := ternary "ws" "wss" (empty .ingress.tlsSecretName) -}}
{{- .gateway.byArea.url | default (printf "%s://%s/gateways/{index}/ws" $scheme .ingress.host) -}}
{{- end }}

{{/* What is wrong with these settings, one fault on each line. Takes the root. */}}
{{- define "marchland.areaFaults" -}}
{{- $gateway := .Values.gateway }}
{{- $ingress := .Values.ingress }}
{{- $isOn := include "marchland.byArea" .Values }}
{{- $url := ($gateway.byArea).url | default "" }}
{{- $name := include "marchland.name" (list . "gateway") }}

{{- if $isOn }}
{{- if $url }}
{{- $plain := replace "{index}" "0" $url }}
{{- if not (regexMatch `^wss?://([-\w.]+|\[[[:xdigit:]:]+\])(:\d{1,5})?(/[-\w.~]+)*/ws$` $plain) }}
gateway.byArea.url is not a URL like wss://gateway-{index}.example.com/ws: it begins with ws:// or wss://, and ends in /ws
{{- else if eq $plain $url }}
gateway.byArea.url needs {index}, which stands for the pod's number, so that each gateway has a URL of its own
{{- else if and $ingress.enabled (not (regexMatch `://[^/]+/gateways/\{index\}/ws$` $url)) }}
behind the chart's Ingress, the path of gateway.byArea.url must be /gateways/{index}/ws
{{- end }}
{{- else if not $ingress.enabled }}
gateway.byArea needs ingress.enabled, or gateway.byArea.url for routes of your own
{{- else if hasPrefix "*" $ingress.host }}
ingress.host is a wildcard, so gateway.byArea needs a url, such as wss://play{{ trimPrefix "*" $ingress.host }}/gateways/{index}/ws
{{- end }}
{{- if eq (ternary $gateway.autoscaling.minReplicas $gateway.replicas $gateway.autoscaling.enabled | int) 1 }}
gateway.byArea needs gateway.{{ ternary "autoscaling.minReplicas" "replicas" $gateway.autoscaling.enabled }} of 2 or more, because an upgrade stops a gateway before it starts the new one
{{- end }}
{{- if gt (len $name) 52 }}
{{ quote $name }} is too long for the StatefulSet of gateway.byArea: set fullnameOverride to at most 44 characters
{{- end }}
{{- else if $url }}
gateway.byArea.url needs gateway.byArea.enabled
{{- end }}

{{- range $gateway.extraEnv }}
{{- if and (eq .name "MARCHLAND_PUBLIC_URL") .value (not (contains "$(" (toString .value))) (gt (include "marchland.mostGateways" $.Values | int) 1) }}
gateway.extraEnv gives every gateway the same MARCHLAND_PUBLIC_URL: use gateway.byArea
{{- end }}
{{- end }}

{{- /* Helm deletes the old kind without waiting for the pods of the new. */}}
{{- $old := ternary "StatefulSet" "Deployment" (empty $isOn) }}
{{- with lookup "apps/v1" $old .Release.Namespace $name }}
{{- if and .spec.replicas (ne (dig "metadata" "annotations" "helm.sh/resource-policy" "" .) "keep") }}
turning gateway.byArea {{ ternary "off" "on" (empty $isOn) }} would stop all gateways at once. First run `kubectl --namespace {{ $.Release.Namespace }} annotate {{ lower $old }} {{ $name }} helm.sh/resource-policy=keep`, and delete that {{ $old }} once the new gateways are ready
{{- end }}
{{- end }}
{{- end }}
