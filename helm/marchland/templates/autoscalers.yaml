{{- range $service := list "gateway" "zone" "physics" }}
{{- $autoscaling := (get $.Values $service).autoscaling }}
{{- if $autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "marchland.metadata" (list $ $service) | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: {{ include "marchland.workloadKind" (list $ $service) }}
    name: {{ include "marchland.name" (list $ $service) }}
  minReplicas: {{ $autoscaling.minReplicas }}
  maxReplicas: {{ $autoscaling.maxReplicas }}
  metrics:
    # The container's use, not the pod's, so that an injected sidecar does not count.
    - type: ContainerResource
      containerResource:
        name: cpu
        container: {{ $service }}
        target: { type: Utilization, averageUtilization: {{ $autoscaling.targetCPUUtilization }} }
  behavior:
    # One at a time, so that nothing is moved to a pod that is about to stop too.
    scaleDown:
      stabilizationWindowSeconds: 300
      policies:
        - { type: Pods, value: 1, periodSeconds: 60 }
{{- end }}
{{- end }}
