{{- $budgets := dict }}
{{- range list "gateway" "zone" "physics" }}
{{- $_ := set $budgets . (get $.Values .).disruptionBudget }}
{{- end }}
{{- range list "nats" "redis" "sentinel" }}
{{- $_ := set $budgets . (dict "enabled" (include "marchland.members" (list $ .)) "maxUnavailable" 1) }}
{{- end }}
{{- range $service := list "gateway" "zone" "physics" "nats" "redis" "sentinel" }}
{{- $budget := get $budgets $service }}
{{- if $budget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "marchland.metadata" (list $ $service) | nindent 2 }}
spec:
  maxUnavailable: {{ $budget.maxUnavailable }}
  # No pod is ready while NATS or Redis is away, and that must not block the drain of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "marchland.selectorLabels" (list $ $service) | nindent 6 }}
{{- end }}
{{- end }}
