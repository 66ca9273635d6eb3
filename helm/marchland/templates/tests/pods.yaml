{{- $gateway := include "marchland.name" (list . "gateway") }}
{{- $tests := dict "health" (list "health" "--admin-listen" (print $gateway "-admin:7801")) }}
{{- /*
Bots log in as guests, and would refuse a certificate that is not for the Service's name. In this scenario they
only roam, which any game allows.
*/}}
{{- if and (ne .Values.auth.mode "jwt") (not .Values.gateway.tlsSecretName) }}
{{- $url := printf "ws://%s:%d/ws" $gateway (int .Values.service.port) }}
{{- $_ := set $tests "play" (list "bots" "--url" $url "--count" "2" "--duration" "5s" "--scenario" "field") }}
{{- end }}
{{- /* Wherever a gateway may run, the image can. */}}
{{- $values := pick .Values.gateway "nodeSelector" "tolerations" }}
{{- $_ := set $values "resources" (dict "requests" (dict "cpu" "50m" "memory" "64Mi") "limits" (dict "memory" "256Mi")) }}
{{- range $test, $args := $tests }}
---
apiVersion: v1
kind: Pod
metadata:
  {{- include "marchland.metadata" (list $ (print "test-" $test) "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  {{- include "marchland.podSettings" (list $ $values) | nindent 2 }}
  securityContext:
    {{- $.Values.podSecurityContext | default dict | toYaml | nindent 4 }}
  restartPolicy: Never
  containers:
    - name: {{ $test }}
      {{- include "marchland.image" (list $ $.Values.image) | nindent 6 }}
      args: {{ toJson $args }}
      {{- include "marchland.containerSettings" (list $ $values) | nindent 6 }}
{{- end }}
