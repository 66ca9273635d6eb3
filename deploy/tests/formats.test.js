// Whatever format 1 could store, the conversion must read under the same number and type.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { createFileRegistry, fromBinary } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';

const root = new URL('../..', import.meta.url);
const registryOf = (bytes) => createFileRegistry(fromBinary(FileDescriptorSetSchema, bytes));
const released = registryOf(readFileSync(new URL('tests/frozen/v1/cluster.binpb', root)));
const present = registryOf(execFileSync('npx', ['buf', 'build', '--output', '-'], { cwd: root }));

/** These keep their bytes, so format 2's own messages read them. */
const UNCHANGED = ['Account', 'Backup', 'GameFiles', 'GrantReceipt', 'LedgerEntry', 'Load', 'Releases', 'World'];

const shapeOf = (field) => field && [field.name, field.proto.type, field.proto.label];

function compare(old, reader, seen = new Set()) {
  if (seen.has(old.typeName)) return;
  seen.add(old.typeName);
  for (const field of old.fields) {
    const same = reader.fields.find((other) => other.number === field.number);
    const at = `${old.typeName}.${field.name}`;
    assert.deepEqual(shapeOf(same), shapeOf(field), at);
    if (field.fieldKind === 'map' && same.listKind === 'message') {
      // On the wire, a map is a list of messages with the key as field 1 and the value as field 2.
      const [key, value] = [1, 2].map((number) => same.message.fields.find((it) => it.number === number));
      assert.deepEqual([key?.scalar, value?.fieldKind], [field.mapKey, 'message'], at);
      compare(field.message, value.message, seen);
      continue;
    }
    assert.equal(same.fieldKind, field.fieldKind, at);
    if (field.message) compare(field.message, same.message, seen);
    for (const { name, number } of field.enum?.values ?? []) assert.equal(same.enum.value[number]?.name, name);
  }
}

for (const name of ['Record', 'Letter', ...UNCHANGED]) {
  test(`a stored ${name} of format 1 is read whole`, () => {
    const version = UNCHANGED.includes(name) ? 'v2' : 'v1';
    compare(
      released.getMessage(`marchland.cluster.v1.${name}`),
      present.getMessage(`marchland.cluster.${version}.${name}`),
    );
  });
}
