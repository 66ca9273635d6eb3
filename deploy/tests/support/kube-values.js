// Values that several tests install.

const key = (name, file) => ({ name, key: file });
const certificates = {
  caSecret: key('authority', 'ca.crt'),
  certSecret: key('client', 'tls.crt'),
  keySecret: key('client', 'tls.key'),
};

/** NATS, Redis and a collector outside the release, with every kind of Secret. */
export const EXTERNAL = {
  admin: { tokenSecret: key('passwords', 'admin') },
  nats: {
    external: { url: 'tls://bus:4223', user: 'world', passwordSecret: key('passwords', 'nats'), ...certificates },
  },
  redis: {
    external: { url: 'rediss://store:6380', user: 'world', passwordSecret: key('passwords', 'redis'), ...certificates },
  },
  tracing: { endpoint: 'http://collector:4318', sampleRatio: 1, headersSecret: key('passwords', 'headers') },
};

/** The bundled servers as three pods each. */
export const REPLICAS = { nats: { bundled: { replicas: 3 } }, redis: { bundled: { replicas: 3 } } };

/** Logins by JWT, with keys of two kinds. */
export const JWT = {
  auth: {
    mode: 'jwt',
    jwt: {
      issuer: 'https://login.example.com/',
      audiences: ['world', 'shop'],
      jwksUrl: 'https://login.example.com:9443/keys',
      hmacSecret: key('passwords', 'hmac'),
    },
  },
};

/** Gateways by area behind an Ingress, with these changes to `gateway.byArea` and to `gateway`. */
export const byArea = (changes, gateway) => ({
  auth: { mode: 'guest' },
  ingress: { enabled: true, host: 'play.example.com' },
  gateway: { trustedProxies: ['10.42.0.0/16'], byArea: { enabled: true, ...changes }, ...gateway },
});

const placement = {
  nodeSelector: { pool: 'games' },
  tolerations: [{ key: 'games', operator: 'Exists' }],
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { noisy: 'true' } } },
      ],
    },
  },
  priorityClassName: 'games',
  podLabels: { team: 'world' },
  podAnnotations: { 'example.com/owner': 'world' },
};

const service = {
  ...placement,
  autoscaling: { enabled: true },
  disruptionBudget: { maxUnavailable: '25%' },
  topologySpreadConstraints: [
    { maxSkew: 1, topologyKey: 'topology.kubernetes.io/zone', whenUnsatisfiable: 'DoNotSchedule' },
  ],
  extraEnv: [{ name: 'MARCHLAND_LOG', value: 'debug' }],
  extraEnvFrom: [{ configMapRef: { name: 'settings' } }],
  extraVolumes: [{ name: 'recordings', emptyDir: {} }],
  extraVolumeMounts: [{ name: 'recordings', mountPath: '/recordings' }],
};

const namespace = (name) => ({ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } });

/** Every optional object and field, with the bundled servers. It has no JWTs or TLS, which keep bots out. */
export const EVERYTHING = {
  image: { repository: 'games/marchland', tag: '1' },
  auth: { mode: 'guest' },
  imagePullSecrets: [{ name: 'registry' }],
  serviceAccountName: 'world',
  admin: EXTERNAL.admin,
  tracing: EXTERNAL.tracing,
  game: { volume: { persistentVolumeClaim: { claimName: 'games' } }, path: 'field', revision: 7 },
  gateway: {
    ...service,
    allowedOrigins: ['https://example.com'],
    trustedProxies: ['10.42.0.0/16'],
    limits: { maxConnections: 2000, idleTimeout: '1m' },
  },
  zone: service,
  physics: service,
  nats: { bundled: placement },
  redis: { bundled: placement },
  service: { type: 'LoadBalancer', port: 80, annotations: { 'example.com/internal': 'true' } },
  ingress: { enabled: true, className: 'edge', host: 'play.example.com', tlsSecretName: 'play' },
  networkPolicy: {
    clientsFrom: [namespace('edge')],
    adminFrom: [namespace('monitoring')],
    restrictEgress: true,
    extraEgress: [{ ports: [{ port: 8443 }] }],
  },
  serviceMonitor: { enabled: true, labels: { release: 'prometheus' } },
};
