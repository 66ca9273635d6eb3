{{/* Takes the root and a component's name. */}}
{{- define "marchland.peer" -}}
{{ dict "podSelector" (dict "matchLabels" (include "marchland.selectorLabels" . | fromYaml)) | toJson }}
{{- end }}

{{/* A policy cannot name a host, so this opens the URL's port to any. Takes one URL. */}}
{{- define "marchland.egressToUrl" -}}
{{- $url := urlParse . -}}
{{- $defaults := dict "nats" 4222 "tls" 4222 "redis" 6379 "rediss" 6379 "sentinel" 26379 "http" 80 "https" 443 -}}
- ports: [{ port: {{ regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default (get $defaults $url.scheme) }} }]
{{- end }}

{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $services := include "marchland.services" . | fromYaml }}

{{- /* Every connection between the release's own pods. Both ends of each are written from this. */}}
{{- $links := list (dict "from" "zone" "to" "physics" "port" 7810) }}
{{- $links = append $links (dict "from" "test" "to" "gateway" "port" 7800) }}
{{- $links = append $links (dict "from" "test" "to" "gateway" "port" 7801) }}
{{- $components := list "gateway" "zone" "physics" "test" }}
{{- $externalUrls := list }}
{{- range $server, $port := dict "nats" 4222 "redis" 6379 }}
{{- $url := (get $.Values $server).external.url }}
{{- if contains "+sentinel://" $url }}
{{- /* Only the Sentinels know Redis's port, so this takes the usual one. */}}
{{- $externalUrls = append $externalUrls "redis://primary" }}
{{- range index (splitList "/" $url) 2 | splitList "," }}
{{- $externalUrls = append $externalUrls (print "sentinel://" .) }}
{{- end }}
{{- else if $url }}
{{- $externalUrls = concat $externalUrls (splitList "," $url) }}
{{- else }}
{{- $components = append $components $server }}
{{- $links = append $links (dict "from" "gateway" "to" $server "port" $port) }}
{{- $links = append $links (dict "from" "zone" "to" $server "port" $port) }}
{{- end }}
{{- end }}
{{- if include "marchland.members" (list . "nats") }}
{{- $links = append $links (dict "from" "nats" "to" "nats" "port" 6222) }}
{{- end }}
{{- if include "marchland.members" (list . "sentinel") }}
{{- $components = append $components "sentinel" }}
{{- range list "gateway" "zone" "redis" "sentinel" }}
{{- $links = append $links (dict "from" . "to" "sentinel" "port" 26379) }}
{{- end }}
{{- range list "redis" "sentinel" }}
{{- $links = append $links (dict "from" . "to" "redis" "port" 6379) }}
{{- end }}
{{- end }}

{{- range $component := $components }}
{{- $service := get $services $component }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "marchland.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "marchland.selectorLabels" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.restrictEgress }}, Egress{{ end }}]
  {{- if ne $component "test" }}
  ingress:
    {{- range $links }}
    {{- if eq .to $component }}
    - ports: [{ port: {{ .port }} }]
      from: [{{ include "marchland.peer" (list $ .from) }}]
    {{- end }}
    {{- end }}
    {{- if eq $component "gateway" }}
    - ports: [{ port: {{ $service.ports.clients }} }]
      {{- with $policy.clientsFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
    {{- if $service }}
    - ports: [{ port: {{ $service.ports.admin }} }]
      {{- with $policy.adminFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $isServer := has $component (list "nats" "redis" "sentinel") }}
  {{- if and $policy.restrictEgress (or (not $isServer) (include "marchland.members" (list $ $component))) }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    {{- range $links }}
    {{- if eq .from $component }}
    - ports: [{ port: {{ .port }} }]
      to: [{{ include "marchland.peer" (list $ .to) }}]
    {{- end }}
    {{- end }}
    {{- if has $component (list "gateway" "zone") }}
    {{- range $externalUrls }}
    {{ include "marchland.egressToUrl" . }}
    {{- end }}
    {{- end }}
    {{- if and (eq $component "gateway") $.Values.auth.jwt.jwksUrl }}
    {{ include "marchland.egressToUrl" $.Values.auth.jwt.jwksUrl }}
    {{- end }}
    {{- if and (eq $component "gateway") $.Values.backend.url }}
    {{ include "marchland.egressToUrl" $.Values.backend.url }}
    {{- end }}
    {{- if and $service $.Values.tracing.endpoint }}
    {{ include "marchland.egressToUrl" $.Values.tracing.endpoint }}
    {{- end }}
    {{- with $policy.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
