# The messages of the JavaScript SDK's binary codec. `npm run generate` runs this.
version: v2
clean: true
inputs:
  - directory: proto/protocol/proto
plugins:
  - local: node_modules/.bin/protoc-gen-es
    out: clients/web/sdk/binary/generated
    opt:
      - target=js+dts
      - import_extension=js
