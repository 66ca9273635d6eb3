{{/* What all pods share. */}}

{{/*
Takes the root, the component and its values. No version is among the labels, so that a new chart
restarts only what it changes.
*/}}
{{- define "marchland.podLabels" -}}
{{- $own := include "marchland.selectorLabels" (initial .) | fromYaml -}}
{{- merge $own ((last .).podLabels | default dict) | toYaml -}}
{{- end }}

{{/* Takes the root and a component's values. */}}
{{- define "marchland.podSettings" -}}
{{- $values := (first .).Values -}}
automountServiceAccountToken: false
{{- /* A Service named marchland-redis would set MARCHLAND_REDIS_PORT and the like, which look like flags. */}}
enableServiceLinks: false
{{- $settings := merge (pick $values "serviceAccountName" "imagePullSecrets") (pick (last .) "nodeSelector" "tolerations" "affinity" "priorityClassName") }}
{{- range $key, $setting := $settings }}
{{- if $setting }}
{{ dict $key $setting | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes the root and a component's values. */}}
{{- define "marchland.containerSettings" -}}
securityContext:
  {{- (first .).Values.securityContext | default dict | toYaml | nindent 2 }}
resources:
  {{- (last .).resources | default dict | toYaml | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{/* For a pod with a claim, because a new volume belongs to root. Takes the root. */}}
{{- define "marchland.securityWithVolume" -}}
{{- $security := deepCopy (.Values.podSecurityContext | default dict) -}}
{{- with $security.runAsGroup -}}
{{- $security = merge $security (dict "fsGroup" . "fsGroupChangePolicy" "OnRootMismatch") -}}
{{- end -}}
{{- toYaml $security -}}
{{- end }}

{{/* Takes the root, the component and its values. */}}
{{- define "marchland.spread" -}}
{{- $given := (last .).topologySpreadConstraints -}}
{{- $selector := dict "matchLabels" (include "marchland.selectorLabels" (initial .) | fromYaml) -}}
{{- $overNodes := dict "maxSkew" 1 "topologyKey" "kubernetes.io/hostname" "whenUnsatisfiable" "ScheduleAnyway" "matchLabelKeys" (list "pod-template-hash") -}}
{{- $constraints := list -}}
{{- range $given | default (list $overNodes) -}}
{{- $constraints = append $constraints (set (deepCopy .) "labelSelector" (.labelSelector | default $selector)) -}}
{{- end -}}
{{- toYaml $constraints -}}
{{- end }}
