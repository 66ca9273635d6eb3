{{- range $server := list "nats" "redis" }}
{{- $values := get $.Values $server }}
{{- if not (or $values.external.url $values.bundled.passwordSecret) }}
{{- $name := print $server "-password" }}
{{- $stored := lookup "v1" "Secret" $.Release.Namespace (include "marchland.name" (list $ $name)) }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "marchland.metadata" (list $ $name $server) | nindent 2 }}
# `helm template` cannot look the password up. Applying another would lock each new pod out of the running server.
immutable: true
data:
  password: {{ dig "data" "password" (randAlphaNum 32 | b64enc) $stored | quote }}
{{- end }}
{{- end }}
