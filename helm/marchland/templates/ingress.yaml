{{- define "marchland.ingressAnnotations" -}}
nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
nginx.org/websocket-services: {{ include "marchland.name" (list . "gateway") }}
nginx.org/proxy-read-timeout: 3600s
nginx.org/proxy-send-timeout: 3600s
projectcontour.io/websocket-routes: /
{{- if .Values.gateway.tlsSecretName }}
nginx.ingress.kubernetes.io/backend-protocol: HTTPS
nginx.org/ssl-services: {{ include "marchland.name" (list . "gateway") }}
{{- end }}
{{- end }}

{{- with .Values.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "marchland.metadata" (list $ "gateway") | nindent 2 }}
  annotations:
    {{- mergeOverwrite (include "marchland.ingressAnnotations" $ | fromYaml) (.annotations | default dict) | toYaml | nindent 4 }}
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
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "marchland.name" (list $ "gateway") }}
                port: { name: clients }
{{- end }}
{{- end }}
