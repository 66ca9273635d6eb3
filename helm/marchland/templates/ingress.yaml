{{/* Takes the root, the paths and their Services. */}}
{{- define "marchland.ingressAnnotations" -}}
nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
nginx.org/websocket-services: {{ last . | join "," }}
nginx.org/proxy-read-timeout: 3600s
nginx.org/proxy-send-timeout: 3600s
projectcontour.io/websocket-routes: {{ index . 1 | join "," }}
{{- if (first .).Values.gateway.tlsSecretName }}
nginx.ingress.kubernetes.io/backend-protocol: HTTPS
nginx.org/ssl-services: {{ last . | join "," }}
{{- end }}
{{- end }}

{{- with .Values.ingress }}
{{- if .enabled }}
{{- $gateway := include "marchland.name" (list $ "gateway") }}
{{- $paths := list }}
{{- $services := list }}
{{- /* For controllers that compare text, or take the first match: each path ends in a slash, and / is last. */}}
{{- range include "marchland.areaCount" $.Values | int | until }}
{{- $paths = append $paths (printf "/gateways/%d/" .) }}
{{- $services = append $services (printf "%s-%d" $gateway .) }}
{{- end }}
{{- $paths = append $paths "/" }}
{{- $services = append $services $gateway }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "marchland.metadata" (list $ "gateway") | nindent 2 }}
  annotations:
    {{- mergeOverwrite (include "marchland.ingressAnnotations" (list $ $paths $services) | fromYaml) (.annotations | default dict) | toYaml | nindent 4 }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecretName }}
  tls:
    - hosts: [{{ quote .host }}]
      secretName: {{ quote .tlsSecretName }}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          {{- range $at, $path := $paths }}
          - path: {{ $path }}
            pathType: Prefix
            backend:
              service:
                name: {{ index $services $at }}
                port: { name: clients }
          {{- end }}
{{- end }}
{{- end }}
