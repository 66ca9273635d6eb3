version: v2
modules:
  - path: proto/protocol/proto
  - path: proto/cluster/proto
  - path: clients/c/proto
  # Format 1, which only the conversion reads.
  - path: crates/migration/proto
    lint:
      use:
        - MINIMAL
lint:
  use:
    - STANDARD
breaking:
  use:
    - FILE
