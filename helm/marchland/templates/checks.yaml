{{- /* Refuses values that do not go together, or whose fault the schema could not explain. It renders nothing. */}}
{{- $faults := list }}

{{- /* A StatefulSet's name has room for 52 characters, and a Service's starts with a letter. */}}
{{- $name := include "marchland.fullname" . }}
{{- if not (regexMatch "^[a-z][-a-z0-9]{0,45}$" $name) }}
{{- $faults = append $faults (printf "%q cannot start the names of objects: set fullnameOverride to a letter and at most 45 more of a-z, 0-9 and -" $name) }}
{{- end }}

{{- range $service := list "gateway" "zone" "physics" }}
{{- $values := get $.Values $service }}
{{- if $values.autoscaling.enabled }}
{{- if gt (int $values.autoscaling.minReplicas) (int $values.autoscaling.maxReplicas) }}
{{- $faults = append $faults (printf "%s.autoscaling.minReplicas is above maxReplicas" $service) }}
{{- end }}
{{- if not (dig "resources" "requests" "cpu" "" $values) }}
{{- $faults = append $faults (printf "%s.autoscaling needs %[1]s.resources.requests.cpu" $service) }}
{{- end }}
{{- end }}
{{- end }}

{{- $faults = concat $faults (include "marchland.doorFaults" .Values | splitList "\n" | compact) }}
{{- $faults = concat $faults (include "marchland.areaFaults" . | splitList "\n" | compact) }}

{{- range $server, $tls := dict "nats" "tls://" "redis" "rediss://" }}
{{- $external := (get $.Values $server).external }}
{{- $at := print $server ".external" }}
{{- if not (get $.Values $server).bundled.image.tag }}
{{- $faults = append $faults (printf "%s.bundled.image.tag is empty" $server) }}
{{- end }}
{{- if and (not $external.url) (values $external | compact) }}
{{- $faults = append $faults (printf "%s has credentials but no url: the bundled server takes only %s.bundled.passwordSecret" $at $server) }}
{{- end }}
{{- if contains "@" $external.url }}
{{- $faults = append $faults (printf "%s.url holds credentials, which would show in the pod's spec: use user and passwordSecret" $at) }}
{{- end }}
{{- if and $external.user (not $external.passwordSecret) }}
{{- $faults = append $faults (printf "%s.user needs passwordSecret" $at) }}
{{- end }}
{{- if ne (empty $external.certSecret) (empty $external.keySecret) }}
{{- $faults = append $faults (printf "%s.certSecret and keySecret go together" $at) }}
{{- end }}
{{- range regexReplaceAll `\+sentinel://.*` $external.url "://" | splitList "," | compact }}
{{- if and (or $external.caSecret $external.certSecret) (not (hasPrefix $tls .)) }}
{{- $faults = append $faults (printf "%s has certificates, so its url must start with %s" $at $tls) }}
{{- end }}
{{- end }}
{{- end }}

{{- range $server, $why := dict "nats" "for a cluster" "redis" "for a majority to choose a new primary" }}
{{- $values := get $.Values $server }}
{{- $replicas := dig "replicas" 1 $values.bundled | int }}
{{- if not (has $replicas (list 1 3)) }}
{{- $faults = append $faults (printf "%s.bundled.replicas is %d: it must be 1, or 3 %s" $server $replicas $why) }}
{{- else if and (eq $replicas 3) $values.external.url }}
{{- $faults = append $faults (printf "%s.bundled.replicas is 3, but %[1]s.external.url turns the bundled servers off" $server) }}
{{- end }}
{{- end }}

{{- with .Values.redis }}
{{- if include "marchland.members" (list $ "redis") }}
{{- if .bundled.storage.existingClaim }}
{{- $faults = append $faults "redis.bundled.storage.existingClaim is one claim, and three pods need one each: export the world, and import it into a new release" }}
{{- end }}
{{- if gt (len $name) 43 }}
{{- $faults = append $faults (printf "%q leaves no room for the Sentinels' names: set fullnameOverride to at most 43 characters" $name) }}
{{- end }}
{{- else if and (not .external.url) (lookup "v1" "PersistentVolumeClaim" $.Release.Namespace (printf "data-%s-sentinel-0" $name)) }}
{{- $faults = append $faults "redis.bundled.replicas must stay 3, because this release has Sentinels' claims and pod 0 may be behind. For 1, export the world, and import it into a release of another name" }}
{{- end }}
{{- if contains "+sentinel://" .external.url }}
{{- if not (regexMatch `://[^/,]+(,[^/,]+)*/[^/,]+(/\d+)?$` .external.url) }}
{{- $faults = append $faults "redis.external.url is not a URL like redis+sentinel://HOST:PORT,HOST:PORT,HOST:PORT/NAME" }}
{{- end }}
{{- else if and .external.url .external.sentinelPasswordSecret }}
{{- $faults = append $faults "redis.external.sentinelPasswordSecret needs a url that starts with redis+sentinel:// or rediss+sentinel://" }}
{{- end }}
{{- end }}

{{- with .Values.nats.external }}
{{- if and .passwordSecret (not .user) }}
{{- $faults = append $faults "nats.external.passwordSecret needs user" }}
{{- end }}
{{- if gt (list .passwordSecret .tokenSecret .credsSecret | compact | len) 1 }}
{{- $faults = append $faults "nats.external takes only one of passwordSecret, tokenSecret and credsSecret" }}
{{- end }}
{{- end }}

{{- with .Values.backend }}
{{- $url := .url | default "" }}
{{- $extra := dict }}
{{- range $.Values.gateway.extraEnv }}{{ $_ := set $extra .name . }}{{ end }}
{{- if ne (empty (or $url $extra.MARCHLAND_BACKEND_URL)) (empty (or .signingSecret $extra.MARCHLAND_BACKEND_SECRET)) }}
{{- $faults = append $faults "backend.url and backend.signingSecret go together" }}
{{- end }}
{{- if regexMatch "://[^/]*@" $url }}
{{- $faults = append $faults "backend.url holds credentials, which would show in the pod's spec: set MARCHLAND_BACKEND_URL from a Secret in gateway.extraEnv" }}
{{- else if and $url (not (regexMatch `^https?://[^/\s]\S*$` $url)) }}
{{- $faults = append $faults "backend.url is not a URL like https://HOST/PATH" }}
{{- end }}
{{- if dig "MARCHLAND_BACKEND_SECRET" "value" "" $extra }}
{{- $faults = append $faults "gateway.extraEnv holds MARCHLAND_BACKEND_SECRET, which would show in the pod's spec: use backend.signingSecret" }}
{{- end }}
{{- end }}

{{- with .Values.game }}
{{- if and .path (not .volume) }}
{{- $faults = append $faults "game.path needs game.volume" }}
{{- end }}
{{- if has ".." (splitList "/" .path) }}
{{- $faults = append $faults "game.path must stay inside the volume" }}
{{- end }}
{{- /* These volumes are put together key by key, and nothing could tell that a script is missing. */}}
{{- $steps := "run `marchland pack my-game game.tgz` and `kubectl create configmap game-1 --from-file game.tgz`, then set game to { volume: { configMap: { name: game-1 } }, path: game.tgz }" }}
{{- range $kind, $source := pick (.volume | default dict) "configMap" "secret" "projected" }}
{{- if $source.items }}
{{- $faults = append $faults (printf "game.volume.%s.items can leave a script out. Remove it, %s" $kind $steps) }}
{{- else if not (regexMatch "\\.(tgz|tar\\.gz)$" $.Values.game.path) }}
{{- $faults = append $faults (printf "game.volume.%s must hold the game as one file, and game.path must name it: %s" $kind $steps) }}
{{- end }}
{{- end }}
{{- end }}

{{- if and .Values.ingress.enabled (not .Values.ingress.host) }}
{{- $faults = append $faults "ingress.enabled needs ingress.host" }}
{{- end }}
{{- if and .Values.networkPolicy.extraEgress (not .Values.networkPolicy.restrictEgress) }}
{{- $faults = append $faults "networkPolicy.extraEgress needs restrictEgress" }}
{{- end }}

{{- with $faults }}
{{- fail (print "\n- " (uniq . | join "\n- ")) }}
{{- end }}
