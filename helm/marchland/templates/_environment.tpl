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
- { name: MARCHLAND_LISTEN, value: ":{{ . }}" }
{{- end }}
- { name: MARCHLAND_ADMIN_LISTEN, value: ":{{ $ports.admin }}" }
- { name: MARCHLAND_LOG, value: {{ quote $values.log.filter }} }
- { name: MARCHLAND_LOG_FORMAT, value: {{ $values.log.format }} }
{{- if ne $service "physics" }}
- { name: MARCHLAND_WORLD, value: {{ quote $values.world }} }
{{- if $values.game.volume }}
- { name: MARCHLAND_GAME, value: {{ printf "/game/%s" $values.game.path | clean | quote }} }
{{- end }}
{{- if $values.game.reshape }}
- { name: MARCHLAND_RESHAPE, value: "true" }
{{- end }}
{{- include "marchland.serverEnv" (list $root "nats" 4222) }}
{{- include "marchland.serverEnv" (list $root "redis" 6379) }}
{{- end }}
{{- if eq $service "gateway" }}
{{- include "marchland.secretEnv" (list "MARCHLAND_ADMIN_TOKEN" $values.admin.tokenSecret) }}
{{- with $values.admin.traceUrl }}
- { name: MARCHLAND_TRACE_URL, value: {{ quote . }} }
{{- end }}
{{- with $values.backend.url }}
- { name: MARCHLAND_BACKEND_URL, value: {{ quote . }} }
{{- end }}
{{- include "marchland.secretEnv" (list "MARCHLAND_BACKEND_SECRET" $values.backend.signingSecret) }}
{{- include "marchland.doorEnv" $values }}
{{- if include "marchland.byArea" $values }}
- { name: POD_INDEX, valueFrom: { fieldRef: { fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']" } } }
- { name: MARCHLAND_PUBLIC_URL, value: {{ include "marchland.areaUrl" $values | replace "{index}" "$(POD_INDEX)" | quote }} }
{{- end }}
{{- end }}
{{- if eq $service "zone" }}
- { name: MARCHLAND_PHYSICS, value: "{{ include "marchland.name" (list $root "physics") }}:7810" }
- { name: MARCHLAND_MAX_REGIONS, value: "{{ int64 $values.zone.maxRegions }}" }
{{- end }}
{{- include "marchland.tracingEnv" $values.tracing }}
{{- end }}

{{/* Who may come in at a gateway. Takes the values. */}}
{{- define "marchland.doorEnv" -}}
{{- $variables := dict
  "EXPIRE_GUESTS_AFTER" .auth.expireGuestsAfter
  "JWT_ISSUER" .auth.jwt.issuer
  "JWT_AUDIENCE" (join "," .auth.jwt.audiences)
  "JWKS_URL" .auth.jwt.jwksUrl
  "JWT_KEYS" (and .auth.jwt.keysSecret "/credentials/jwt-keys")
  "TLS_CERT" (and .gateway.tlsSecretName "/credentials/tls-cert")
  "TLS_KEY" (and .gateway.tlsSecretName "/credentials/tls-key")
  "ALLOWED_ORIGINS" (join "," .gateway.allowedOrigins)
  "TRUSTED_PROXIES" (join "," .gateway.trustedProxies)
-}}
{{- range $name, $value := $variables }}
{{- with $value }}
- { name: MARCHLAND_{{ $name }}, value: {{ quote . }} }
{{- end }}
{{- end }}
{{- range $name, $value := .gateway.limits }}
{{- /* Helm reads numbers as floats, and would write a million as 1e+06. */}}
- { name: MARCHLAND_{{ snakecase $name | upper }}, value: {{ kindIs "string" $value | ternary $value (int64 $value) | quote }} }
{{- end }}
{{- include "marchland.secretEnv" (list "MARCHLAND_JWT_SECRET" .auth.jwt.hmacSecret) }}
{{- end }}

{{/* Takes a variable's name and a Secret's key, which may be empty. */}}
{{- define "marchland.secretEnv" -}}
{{- if last . }}
- { name: {{ first . }}, valueFrom: { secretKeyRef: {{ last . | toJson }} } }
{{- end }}
{{- end }}

{{/* A variable with a bundled server's password. Takes the root, nats or redis, and the variable's name. */}}
{{- define "marchland.passwordEnv" -}}
{{- $server := index . 1 -}}
{{- $generated := dict "name" (include "marchland.name" (list (first .) (print $server "-password"))) "key" "password" -}}
{{- include "marchland.secretEnv" (list (last .) ((get (first .).Values $server).bundled.passwordSecret | default $generated)) }}
{{- end }}

{{/* Takes the root, nats or redis, and the bundled server's port. */}}
{{- define "marchland.serverEnv" -}}
{{- $server := index . 1 -}}
{{- $external := (get (first .).Values $server).external -}}
{{- $variable := printf "MARCHLAND_%s" (upper $server) -}}
{{- $bundled := printf "%s://%s:%d" $server (include "marchland.name" (initial .)) (last .) }}
{{- with include "marchland.members" (list (first .) (eq $server "nats" | ternary "nats" "sentinel")) }}
{{- if eq $server "nats" }}
{{- $bundled = printf "nats://%s:4222" (replace " " ":4222,nats://" .) }}
{{- else }}
{{- $bundled = printf "redis+sentinel://%s:26379/world" (replace " " ":26379," .) }}
{{- include "marchland.passwordEnv" (list (first $) "redis" "MARCHLAND_REDIS_SENTINEL_PASSWORD") }}
{{- end }}
{{- end }}
- { name: {{ $variable }}, value: {{ $external.url | default $bundled | quote }} }
{{- if not $external.url }}
{{- if eq $server "nats" }}
- { name: MARCHLAND_NATS_USER, value: marchland }
{{- end }}
{{- include "marchland.passwordEnv" (list (first .) $server (print $variable "_PASSWORD")) }}
{{- end }}
{{- with $external.user }}
- { name: {{ $variable }}_USER, value: {{ quote . }} }
{{- end }}
{{- include "marchland.secretEnv" (list (print $variable "_PASSWORD") $external.passwordSecret) }}
{{- include "marchland.secretEnv" (list (print $variable "_TOKEN") $external.tokenSecret) }}
{{- include "marchland.secretEnv" (list (print $variable "_SENTINEL_PASSWORD") $external.sentinelPasswordSecret) }}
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

{{/*
The volumes of a gateway or a zone node. Each is mounted whole at /NAME, because a subPath would not follow a
Secret that is renewed.
*/}}
{{- define "marchland.volumes" -}}
{{- $values := (first .).Values -}}
{{- with $values.game.volume }}
- {{ merge (dict "name" "game") . | toJson }}
{{- end }}
{{- $files := dict }}
{{- range $server := list "nats" "redis" }}
{{- range $file := list "ca" "cert" "key" "creds" }}
{{- $_ := set $files (print $server "-" $file) (get (get $values $server).external (print $file "Secret")) }}
{{- end }}
{{- end }}
{{- $sources := list }}
{{- if eq (last .) "gateway" }}
{{- $_ := set $files "jwt-keys" $values.auth.jwt.keysSecret }}
{{- with $values.gateway.tlsSecretName }}
{{- /* One source, so that the two are of the same renewal. */}}
{{- $items := list (dict "key" "tls.crt" "path" "tls-cert") (dict "key" "tls.key" "path" "tls-key") }}
{{- $sources = append $sources (dict "secret" (dict "name" . "items" $items)) }}
{{- end }}
{{- end }}
{{- range $path, $secret := $files }}
{{- with $secret }}
{{- $sources = append $sources (dict "secret" (dict "name" .name "items" (list (dict "key" .key "path" $path)))) }}
{{- end }}
{{- end }}
{{- with $sources }}
- { name: credentials, projected: { sources: {{ toJson . }} } }
{{- end }}
{{- end }}
