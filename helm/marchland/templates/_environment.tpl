{{/* The variables and files of the three services. A list argument is the root and a service's name. */}}

{{/* Server-side apply refuses a name that is there twice, so extraEnv replaces instead of following. */}}
{{- define "marchland.env" -}}
{{- $extra := (get (first .).Values (last .)).extraEnv | default list -}}
{{- $replaced := dict -}}
{{- range $extra }}{{ $_ := set $replaced .name true }}{{ end -}}
{{- $kept := list -}}
{{- range include "marchland.ownEnv" . | fromYamlArray -}}
{{- if not (hasKey $replaced .name) }}{{ $kept = append $kept . }}{{ end -}}
{{- end -}}
{{- concat $kept $extra | toYaml -}}
{{- end }}

{{- define "marchland.ownEnv" -}}
{{- $root := first . -}}
{{- $service := last . -}}
{{- $values := $root.Values -}}
{{- $ports := (get (include "marchland.services" $root | fromYaml) $service).ports -}}
{{- with $ports.clients | default $ports.grpc }}
- { name: MARCHLAND_LISTEN, value: "0.0.0.0:{{ . }}" }
{{- end }}
- { name: MARCHLAND_ADMIN_LISTEN, value: "0.0.0.0:{{ $ports.admin }}" }
- { name: MARCHLAND_LOG, value: {{ quote $values.log.filter }} }
- { name: MARCHLAND_LOG_FORMAT, value: {{ $values.log.format }} }
{{- if ne $service "physics" }}
- { name: MARCHLAND_WORLD, value: {{ quote $values.world }} }
{{- if $values.game.volume }}
- { name: MARCHLAND_GAME, value: {{ printf "/game/%s" $values.game.path | clean | quote }} }
{{- end }}
{{- include "marchland.serverEnv" (list $root "nats" 4222) }}
{{- include "marchland.serverEnv" (list $root "redis" 6379) }}
{{- end }}
{{- if eq $service "gateway" }}
{{- include "marchland.secretEnv" (list "MARCHLAND_ADMIN_TOKEN" $values.admin.tokenSecret) }}
{{- end }}
{{- if eq $service "zone" }}
- { name: MARCHLAND_PHYSICS, value: "{{ include "marchland.name" (list $root "physics") }}:7810" }
- { name: MARCHLAND_MAX_REGIONS, value: "{{ int64 $values.zone.maxRegions }}" }
{{- end }}
{{- include "marchland.tracingEnv" $values.tracing }}
{{- end }}

{{/* Takes a variable's name and a Secret's key, which may be empty. */}}
{{- define "marchland.secretEnv" -}}
{{- if last . }}
- { name: {{ first . }}, valueFrom: { secretKeyRef: {{ last . | toJson }} } }
{{- end }}
{{- end }}

{{/* Takes the root, nats or redis, and the bundled server's port. */}}
{{- define "marchland.serverEnv" -}}
{{- $server := index . 1 -}}
{{- $external := (get (first .).Values $server).external -}}
{{- $variable := printf "MARCHLAND_%s" (upper $server) -}}
{{- $bundled := printf "%s://%s:%d" $server (include "marchland.name" (initial .)) (last .) }}
- { name: {{ $variable }}, value: {{ $external.url | default $bundled | quote }} }
{{- with $external.user }}
- { name: {{ $variable }}_USER, value: {{ quote . }} }
{{- end }}
{{- include "marchland.secretEnv" (list (print $variable "_PASSWORD") $external.passwordSecret) }}
{{- include "marchland.secretEnv" (list (print $variable "_TOKEN") $external.tokenSecret) }}
{{- range $file := list "ca" "cert" "key" "creds" }}
{{- if get $external (print $file "Secret") }}
- { name: {{ $variable }}_{{ upper $file }}, value: /credentials/{{ $server }}-{{ $file }} }
{{- end }}
{{- end }}
{{- end }}

{{- define "marchland.tracingEnv" -}}
{{- if .endpoint }}
- { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
- { name: POD_NAMESPACE, valueFrom: { fieldRef: { fieldPath: metadata.namespace } } }
- { name: NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
- name: OTEL_RESOURCE_ATTRIBUTES
  value: k8s.pod.name=$(POD_NAME),k8s.namespace.name=$(POD_NAMESPACE),k8s.node.name=$(NODE_NAME)
- { name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote .endpoint }} }
- { name: OTEL_EXPORTER_OTLP_PROTOCOL, value: {{ .protocol }} }
- { name: OTEL_TRACES_SAMPLER_ARG, value: {{ quote .sampleRatio }} }
{{- include "marchland.secretEnv" (list "OTEL_EXPORTER_OTLP_HEADERS" .headersSecret) }}
{{- end }}
{{- end }}

{{/* The volumes of a gateway or a zone node. Each is mounted at /NAME. Takes the root. */}}
{{- define "marchland.volumes" -}}
{{- with .Values.game.volume }}
- {{ merge (dict "name" "game") . | toJson }}
{{- end }}
{{- $sources := list }}
{{- range $server := list "nats" "redis" }}
{{- range $file := list "ca" "cert" "key" "creds" }}
{{- with get (get $.Values $server).external (print $file "Secret") }}
{{- $item := dict "key" .key "path" (print $server "-" $file) }}
{{- $sources = append $sources (dict "secret" (dict "name" .name "items" (list $item))) }}
{{- end }}
{{- end }}
{{- end }}
{{- with $sources }}
- { name: credentials, projected: { sources: {{ toJson . }} } }
{{- end }}
{{- end }}
