# A value whose name ends in Secret names one key of a Secret that you have made: { name: ..., key: ... }.

image:
  # A release's image, or your own build of the Dockerfile, where your cluster can pull it.
  repository: marchland
  # Empty is the chart's appVersion. TAG@sha256:... pins a digest.
  tag: ""
  pullPolicy: IfNotPresent

# Goes before every key and subject, so that worlds can share servers. Another name is another world.
world: marchland

auth:
  # guest lets anyone in, jwt whoever has a token from your issuer, and both either. Empty is guest, and is refused
  # once an Ingress or service.type opens the gateways to the outside.
  mode: ""
  # Erases guests who have not logged in for this many days or hours, such as 180d. Empty keeps them for good.
  expireGuestsAfter: ""
  # For the modes jwt and both, which need an issuer, an audience and keys.
  jwt:
    # What a token's iss must be.
    issuer: ""
    # Its aud must name one of these.
    audiences: []
    # Public keys, for RS256 and ES256: where the issuer publishes its JWKS, or else a JWKS or PEM file.
    jwksUrl: ""
    keysSecret: {}
    # For HS256, beside those or alone. 32 bytes or more.
    hmacSecret: {}

admin:
  # 16 characters or more. Without it the admin API is off, and so are the console, grants and backup.
  tokenSecret: {}
  # Where the console links traces to, such as https://jaeger.example.com/trace/{trace_id}.
  traceUrl: ""

# Your own service, to which one gateway at a time delivers what scripts post.
backend:
  # Such as https://backend.example.com/marchland. Empty leaves posts waiting.
  url: ""
  # whsec_ and at least 24 random bytes in base64. Of several, with commas, each signs.
  signingSecret: {}

game:
  # The source of a volume that holds the game: a configMap with the one file that `marchland pack` makes, a
  # persistentVolumeClaim, or any other. Empty runs the default game.
  volume: {}
  # That file in the volume, such as game.tgz. On a claim or the like, it may be the folder that holds game.toml.
  path: ""
  # A game is read once, at start. Change this text to replace the pods that read it.
  revision: ""
  # Lets this game change the ground under the stored world. First scale the gateways and zone nodes to 0, and turn it
  # off again afterwards, so that a wrong game is refused.
  reshape: false

log:
  # A level, or directives such as info,marchland_zone=debug.
  filter: info
  # json or text.
  format: json

tracing:
  # An OTLP collector, such as http://collector.observability:4318. Empty exports nothing.
  endpoint: ""
  # http/protobuf or grpc.
  protocol: http/protobuf
  sampleRatio: 0.01
  # Headers for the collector, as name=value,name=value.
  headersSecret: {}

# Clients connect to gateways.
gateway:
  # A kubernetes.io/tls Secret, which turns on TLS for the client port. A renewal needs no restart.
  tlsSecretName: ""
  # Other sites whose pages may connect, such as https://example.com or https://*.example.com.
  allowedOrigins: []
  # The addresses or ranges whose X-Forwarded-For is believed. An Ingress needs those of its controller.
  trustedProxies: []
  # Each gateway counts for itself. A limit that is left out has the default that `marchland gateway --help` shows.
  # Numbers: maxConnections, maxConnectionsPerAddress, maxLoginsPerMinute, maxGuestsPerHour, maxMessageBytes,
  # maxBytesPerSecond, maxMessagesPerSecond, maxInputsPerSecond, maxCommandsPerSecond, maxValueBytes, maxValueDepth.
  # Times, such as 30s, 5m, 12h or 7d: loginTimeout, idleTimeout, resumeLifetime.
  limits: {}
  # Gives each gateway a URL of its own, so that they share the map out. They are then a StatefulSet of 2 or more.
  byArea:
    enabled: false
    # With {index} for the pod's number, such as wss://gateway-{index}.example.com/ws. Empty is /gateways/{index}/ws
    # on the Ingress, with wss if that has a tlsSecretName.
    url: ""
  # Not used while autoscaling is on.
  replicas: 2
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 8
    # In percent of resources.requests.cpu.
    targetCPUUtilization: 70
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  # No CPU limit, because a throttled process misses ticks.
  resources:
    requests: { cpu: 200m, memory: 128Mi }
    limits: { memory: 1Gi }
  # Empty prefers different nodes. A constraint without a labelSelector gets the service's own.
  topologySpreadConstraints: []
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
  # An entry replaces the chart's variable of the same name.
  extraEnv: []
  extraEnvFrom: []
  extraVolumes: []
  extraVolumeMounts: []

# Zone nodes simulate regions. The gateway's comments hold here too.
zone:
  # The most regions that one node takes.
  maxRegions: 1024
  replicas: 2
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 8
    targetCPUUtilization: 70
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  resources:
    requests: { cpu: 200m, memory: 128Mi }
    limits: { memory: 1Gi }
  topologySpreadConstraints: []
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
  extraEnv: []
  extraEnvFrom: []
  extraVolumes: []
  extraVolumeMounts: []

# Physics serves the zone nodes. The gateway's comments hold here too.
physics:
  replicas: 2
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 8
    targetCPUUtilization: 70
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  resources:
    requests: { cpu: 50m, memory: 64Mi }
    limits: { memory: 512Mi }
  topologySpreadConstraints: []
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
  extraEnv: []
  extraEnvFrom: []
  extraVolumes: []
  extraVolumeMounts: []

# The Service that clients use. It never carries an admin port.
service:
  type: ClusterIP
  port: 7800
  # For NodePort and LoadBalancer. With Cluster, gateways see the addresses of nodes in place of players'.
  externalTrafficPolicy: Local
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  # A kubernetes.io/tls Secret for the host. Empty leaves TLS to the controller.
  tlsSecretName: ""
  # Added to those that the chart sets for WebSockets, and stronger than them.
  annotations: {}

nats:
  # Your own NATS. Setting its url turns the bundled one off.
  external:
    # nats:// or tls://. Several servers go with commas.
    url: ""
    # At most one of: user with passwordSecret, tokenSecret, and credsSecret (a .creds file).
    user: ""
    passwordSecret: {}
    tokenSecret: {}
    credsSecret: {}
    # PEM files, for a tls:// url. Without a CA the system's roots are used. Cert and key go together.
    caSecret: {}
    certSecret: {}
    keySecret: {}
  bundled:
    # 1, or 3 for a cluster.
    replicas: 1
    # Empty generates a password, and keeps it over upgrades. With `helm template` or Argo CD, name your own,
    # with no ' in it.
    passwordSecret: {}
    image:
      repository: nats
      tag: 2.12.6-alpine
      pullPolicy: IfNotPresent
    resources:
      requests: { cpu: 50m, memory: 64Mi }
      limits: { memory: 1Gi }
    # For 3 replicas. Empty prefers different nodes.
    topologySpreadConstraints: []
    nodeSelector: {}
    tolerations: []
    affinity: {}
    priorityClassName: ""
    podLabels: {}
    podAnnotations: {}

redis:
  # Your own Redis, with appendonly yes, appendfsync always and maxmemory-policy noeviction.
  # Setting its url turns the bundled one off.
  external:
    # redis://HOST:PORT, or redis+sentinel://HOST:PORT,HOST:PORT,HOST:PORT/NAME with every Sentinel. rediss for TLS.
    url: ""
    user: ""
    passwordSecret: {}
    sentinelPasswordSecret: {}
    # PEM files, for a rediss:// url. Without a CA the system's roots are used. Cert and key go together.
    caSecret: {}
    certSecret: {}
    keySecret: {}
  bundled:
    # 1, or 3 for a primary, two replicas and three Sentinels. An installed release can go from 1 to 3, but not back.
    replicas: 1
    # Empty generates a password, and keeps it over upgrades. With `helm template` or Argo CD, name your own.
    passwordSecret: {}
    image:
      repository: redis
      tag: 8.2.8-alpine
      pullPolicy: IfNotPresent
    # The claim outlives an uninstall. Kubernetes refuses a change to these on an installed release.
    storage:
      size: 8Gi
      # Empty is the cluster's default class.
      className: ""
      # A claim of your own, instead of a new one. Only for 1 replica.
      existingClaim: ""
    # No memory limit, because a world that outgrew it could not be loaded again.
    resources:
      requests: { cpu: 50m, memory: 128Mi }
    # Sentinels have Redis's image, password and storage class, and the settings that follow these.
    sentinel:
      # Each keeps one small file.
      storageSize: 1Gi
      resources:
        requests: { cpu: 20m, memory: 32Mi }
        limits: { memory: 128Mi }
    # For 3 replicas. Empty prefers different nodes.
    topologySpreadConstraints: []
    nodeSelector: {}
    tolerations: []
    affinity: {}
    priorityClassName: ""
    podLabels: {}
    podAnnotations: {}

networkPolicy:
  # Nothing else keeps other pods from physics.
  enabled: true
  # NetworkPolicy peers that may reach the gateways' client port, and the admin ports. Empty is anyone.
  clientsFrom: []
  adminFrom: []
  # Lets pods reach only DNS, each other, the ports in the URLs above, and what extraEgress allows.
  restrictEgress: false
  extraEgress: []

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  # With a longer one, the alert that nothing is saved can take over a minute.
  interval: 15s
  # Those by which your Prometheus selects monitors.
  labels: {}

# The rest holds for every pod, the bundled servers included.

imagePullSecrets: []

# No pod uses the Kubernetes API, or gets a token for it. Empty is the namespace's default account.
serviceAccountName: ""

# These two meet the restricted Pod Security Standard. Where the cluster assigns ids, set runAsUser and
# runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

# Starts the name of every object. Empty is RELEASE-marchland, or RELEASE if that has marchland in it.
fullnameOverride: ""
