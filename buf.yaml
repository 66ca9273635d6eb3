version: v2
modules:
  - path: proto/protocol/proto
  - path: proto/cluster/proto
lint:
  use:
    - STANDARD
