{{/* What is wrong with who may come in at a gateway, one fault on each line. Takes the values. */}}
{{- define "marchland.doorFaults" -}}
{{- include "marchland.authFaults" . }}
{{- include "marchland.edgeFaults" . }}
{{- end }}

{{- define "marchland.authFaults" -}}
{{- $jwt := .auth.jwt }}
{{- $url := $jwt.jwksUrl | default "" }}
{{- $extra := dict }}
{{- range .gateway.extraEnv }}{{ $_ := set $extra .name . }}{{ end }}
{{- $extraKeys := pick $extra "MARCHLAND_JWKS_URL" "MARCHLAND_JWT_KEYS" "MARCHLAND_JWT_SECRET" }}

{{- if has .auth.mode (list "jwt" "both") }}
{{- range list "issuer" "audiences" }}
{{- if not (get $jwt .) }}
auth.mode {{ $.auth.mode }} needs auth.jwt.{{ . }}
{{- end }}
{{- end }}
{{- if not (or $url $jwt.keysSecret $jwt.hmacSecret $extraKeys) }}
auth.mode {{ .auth.mode }} needs keys: set auth.jwt.jwksUrl, keysSecret or hmacSecret
{{- end }}
{{- else if or (values $jwt | compact) $extraKeys }}
JWTs are set up, but gateways would let anyone in as a guest: set auth.mode to jwt, or to both
{{- else if and (not .auth.mode) (or .ingress.enabled (ne .service.type "ClusterIP")) }}
gateways that are open to the outside need auth.mode: jwt, or guest to let anyone in
{{- end }}

{{- with .auth.expireGuestsAfter }}
{{- if not (regexMatch `^[1-9]\d{0,5}[hd]$` (toString .)) }}
auth.expireGuestsAfter is {{ toJson . }}: it must be a number of days or hours, such as 180d or 48h
{{- end }}
{{- end }}

{{- range $jwt.audiences }}
{{- if or (contains "," .) (not (trim .)) }}
auth.jwt.audiences has {{ quote . }}: give each audience an entry of its own, with no comma
{{- end }}
{{- end }}
{{- if and (or $url $extra.MARCHLAND_JWKS_URL) (or $jwt.keysSecret $extra.MARCHLAND_JWT_KEYS) }}
auth.jwt takes only one of jwksUrl and keysSecret
{{- end }}
{{- if regexMatch "://[^/]*@" $url }}
auth.jwt.jwksUrl holds credentials, which would show in the pod's spec: set MARCHLAND_JWKS_URL from a Secret in gateway.extraEnv
{{- else if and $url (not (regexMatch `^https?://[^/\s]\S*$` $url)) }}
auth.jwt.jwksUrl is not a URL like https://HOST/.well-known/jwks.json
{{- end }}
{{- if dig "MARCHLAND_JWT_SECRET" "value" "" $extra }}
gateway.extraEnv holds MARCHLAND_JWT_SECRET, which would show in the pod's spec: use auth.jwt.hmacSecret
{{- end }}
{{- end }}

{{- define "marchland.edgeFaults" -}}
{{- $origin := `^(\*|null|file://|[-+.\w]+://((\*\.)?[-\w.:\[\]]+|[-\w.:\[\]]+:\*)/?)$` }}
{{- range .gateway.allowedOrigins }}
{{- if not (regexMatch $origin .) }}
gateway.allowedOrigins has {{ quote . }}: an origin has a scheme and no path, is in ASCII, and looks like https://example.com, https://*.example.com, http://localhost:* or *
{{- end }}
{{- end }}

{{- $byte := `(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)` }}
{{- $v4 := printf `^%s(\.%[1]s){3}(/(3[0-2]|[12]?\d))?$` $byte }}
{{- $v6 := `^([[:xdigit:]]{0,4}:){2,7}[[:xdigit:]]{0,4}(/(12[0-8]|1[01]\d|[1-9]?\d))?$` }}
{{- range .gateway.trustedProxies }}
{{- if not (or (regexMatch $v4 .) (regexMatch $v6 .)) }}
gateway.trustedProxies has {{ quote . }}, which is neither an address like 192.0.2.7 nor a range like 10.0.0.0/8
{{- end }}
{{- end }}
{{- if and .ingress.enabled (not .gateway.trustedProxies) }}
ingress.enabled needs gateway.trustedProxies, or all players share the limits of one address: name the range that the controller connects from
{{- end }}

{{- $secondsIn := dict "s" 1 "m" 60 "h" 3600 "d" 86400 }}
{{- range $name, $value := pick (.gateway.limits | default dict) "loginTimeout" "idleTimeout" "resumeLifetime" }}
{{- $time := regexFind `^\d{1,9}[smhd]$` (toString $value) }}
{{- $seconds := mul (regexFind `\d+` $time | atoi) (get $secondsIn (regexFind `\D` $time)) }}
{{- if or (lt $seconds 1) (gt $seconds (mul 365 $secondsIn.d)) }}
gateway.limits.{{ $name }} is {{ toJson $value }}: it must be a time from 1s to 365d with one unit, such as 30s, 5m, 12h or 7d
{{- end }}
{{- end }}
{{- end }}
