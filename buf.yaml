version: v2
modules:
  - path: proto/protocol/proto
  - path: proto/cluster/proto
    # Internal, so its names may change. Its bytes are stored.
    breaking:
      use:
        - WIRE
lint:
  use:
    - STANDARD
breaking:
  use:
    - FILE
