// Prints src/Wire/Messages.g.cs: a C# class for each message of the protocol and of the C API.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

import { createFileRegistry, fromBinary, ScalarType } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';

/** @import { DescEnum, DescField, DescMessage } from '@bufbuild/protobuf' */
/**
 * @typedef {object} Type One value in C#.
 * @property {string} name
 * @property {number} wire Protobuf's wire type.
 * @property {string} [empty] What it starts as, if not `default`.
 * @property {(reader: string) => string} read
 * @property {(value: string) => string} write A call on a `Writer`.
 */

const words = (/** @type {string} */ text) => new Set(text.trim().split(/\s+/));

/** These are public, with all that they hold. */
const PUBLIC = words(`
  Behaviour Catalogue ChatLine Chunk CommandResult Condition ContainerView Emotion EntityKind Event Faction
  HarvestEnded Inspection ItemsGranted ItemsReceived OwnState PortalRefusal Roster ScriptEvent ServerInfo Sheet
  Stance Trade TradeEnded Zone`);
/** These are compared by value. */
const RECORDS = words('Motion MovementRules ObjectId OwnState Solid');
/** Messages that are always there, and vectors that are not. */
const REQUIRED = words(`
  BodyType.shape DescribedEntity.entity Entity.description Entity.pose Failure.error Handoff.from Handoff.to
  HarvestEnded.object InventorySlot.stack ItemsReceived.items ObjectChange.id OwnState.motion PortalRefusal.reason
  RegionStatus.place Rules.catalogue Structure.solid Volume.shape Welcome.catalogue Welcome.zone`);
const OPTIONAL = words('Cast.direction Cast.point');
/** Unity, Godot or the SDK has a type of each of these names. @type {Record<string, string>} */
const RENAMED = {
  Behaviour: 'NpcBehaviour', Entity: 'WholeEntity', Error: 'ErrorInfo', Event: 'WorldEvent', Motion: 'MotionState',
  OwnState: 'MoverState',
};
/** The SDK's own, which are below 0. */
const CLIENT_ERRORS = {
  Unreachable: 'No server answers, or the connection was lost or fell silent.',
  WrongVersion: "The server does not speak this client's subprotocol.",
  BadMessage: 'The server broke the protocol.',
  Closed: 'The client has left, or had closed before the call.',
};
/** Times on the cluster's clock that a game compares with `ServerTime`. */
const MOMENT = /^(ends|expires|ready)_micros$/;

/** @type {(name: string, method: string, wire: number, empty?: string) => Type} */
const plain = (name, method, wire, empty) => ({
  name, wire, empty, read: (reader) => `${reader}.Read${method}()`, write: (value) => `Write${method}(${value})`,
});
/** @type {Record<number, Type>} */
const SCALARS = {
  [ScalarType.BOOL]: plain('bool', 'Bool', 0),
  [ScalarType.UINT32]: plain('int', 'Count', 0),
  [ScalarType.SINT32]: plain('int', 'Signed', 0),
  [ScalarType.UINT64]: plain('long', 'Varint', 0),
  [ScalarType.FIXED64]: plain('ulong', 'Fixed64', 1),
  [ScalarType.FLOAT]: plain('float', 'Float', 5),
  [ScalarType.STRING]: plain('string', 'String', 2, '""'),
  // All bytes in the protocol are UUIDs.
  [ScalarType.BYTES]: plain('EntityId', 'Id', 2),
};
/** @type {Record<string, Type>} */
const BY_HAND = { Vector3: plain('Vector3', 'Vector', 2), Value: plain('Value', 'Value', 2, 'Value.Nil') };

const pascal = (/** @type {string} */ name) => name.toLowerCase().replace(/(?:^|_)(.)/g, (_, it) => it.toUpperCase());
const indent = (/** @type {string[]} */ lines) => lines.map((line) => line && `    ${line}`);
const block = (/** @type {string} */ head, /** @type {string[]} */ lines) => [head, '{', ...indent(lines), '}'];
const nameOf = (/** @type {DescMessage | DescEnum} */ { name }) => RENAMED[name] ?? name;
const tagOf = (/** @type {number} */ number, /** @type {number} */ wire) => 8 * number + wire;

/** @type {(owner: DescMessage | DescEnum, ...path: number[]) => string[]} */
function comment({ file, kind, proto }, ...path) {
  const [list, among] = kind === 'message' ? [4, file.proto.messageType] : [5, file.proto.enumType];
  const wanted = [list, among.findIndex((it) => it === proto), ...path].join();
  const text = file.proto.sourceCodeInfo?.location.find((it) => it.path.join() === wanted)?.leadingComments.trim();
  const escaped = text?.replace(/\s+/g, ' ').replace(/&/g, '&amp;').replace(/</g, '&lt;');
  return escaped ? [`/// <summary>${escaped.replace(/`(.*?)`/g, '<c>$1</c>')}</summary>`] : [];
}

/** @type {(field: DescField) => Type} That of an item, for a list or a map. */
function typeOf({ name, message, enum: choice, scalar }) {
  if (MOMENT.test(name)) return plain('double', 'Micros', 0);
  if (scalar) return SCALARS[scalar];
  const type = nameOf(message ?? /** @type {DescEnum} */ (choice));
  if (!choice) {
    const read = (/** @type {string} */ reader) => `new ${type}(${reader}.ReadNested())`;
    return BY_HAND[type] ?? { name: type, wire: 2, read, write: (value) => `WriteBytes(${value}.Encode())` };
  }
  const read = (/** @type {string} */ reader) => `Known.${type}(${reader}.ReadVarint())`;
  return { name: type, wire: 0, read, write: (value) => `WriteVarint((long)${value})` };
}

/** @type {(field: DescField) => {name: string, type: string, empty?: string, reads: string[], write: string}} */
function propertyOf(field) {
  const [item, name] = [typeOf(field), pascal(field.name.replace(MOMENT, '$1_at'))];
  const [tag, nestedTag] = [tagOf(field.number, item.wire), tagOf(field.number, 2)];
  const write = (/** @type {string} */ value) => `writer.Tag(${tag}).${item.write(value)};`;

  if (field.fieldKind === 'list') {
    const add = (/** @type {string} */ reader) => `${name} = ${name}.With(${item.read(reader)});`;
    const packed = `case ${nestedTag}: for (var all = reader.ReadNested(); !all.IsEmpty;) ${add('all')} break;`;
    return {
      name,
      type: `IReadOnlyList<${item.name}>`,
      empty: `Array.Empty<${item.name}>()`,
      reads: [`case ${tag}: ${add('reader')} break;`, ...(tag === nestedTag ? [] : [packed])],
      write: `foreach (var item in ${name}) ${write('item')}`,
    };
  }
  if (field.fieldKind === 'map') {
    const key = SCALARS[field.mapKey];
    const [keyTag, itemTag] = [tagOf(1, key.wire), tagOf(2, item.wire)];
    const read = `${key.read(`entry.Find(${keyTag})`)}, ${item.read(`entry.Find(${itemTag})`)}`;
    const entry = `new Writer().Tag(${keyTag}).${key.write('key')}.Tag(${itemTag}).${item.write('item')}`;
    return {
      name,
      type: `IReadOnlyDictionary<${key.name}, ${item.name}>`,
      empty: `Empty<${key.name}, ${item.name}>.Map`,
      reads: [`case ${nestedTag}: { var entry = reader.ReadNested(); ${name} = ${name}.With(${read}); break; }`],
      write: `foreach (var (key, item) in ${name}) writer.Tag(${nestedTag}).WriteBytes(${entry}.ToArray());`,
    };
  }
  const [path, isClass] = [`${field.parent.name}.${field.name}`, field.message && !(item.name in BY_HAND)];
  const reads = [`case ${tag}: ${name} = ${item.read('reader')}; break;`];
  if (field.oneof || field.proto.proto3Optional || OPTIONAL.has(path) || (isClass && !REQUIRED.has(path))) {
    const value = `the${name}`;
    return { name, type: `${item.name}?`, reads, write: `if (${name} is { } ${value}) ${write(value)}` };
  }
  return { name, type: item.name, empty: isClass ? 'new()' : item.empty, reads, write: write(name) };
}

/** @type {(message: DescMessage, access: string) => string[]} */
function classOf(message, access) {
  const [type, properties] = [nameOf(message), message.fields.map(propertyOf)];
  const cases = [...properties.flatMap((it) => it.reads), 'default: reader.Skip(tag); break;'];
  return block(`${access} sealed partial ${RECORDS.has(message.name) ? 'record' : 'class'} ${type}`, [
    ...properties.flatMap((it, index) => [
      ...comment(message, 2, index),
      `public ${it.type} ${it.name} { get; internal set; }${it.empty ? ` = ${it.empty};` : ''}`,
    ]),
    `internal ${type}() { }`,
    ...block(`internal ${type}(Reader reader)`, block('while (reader.Next(out var tag)) switch (tag)', cases)),
    ...block('internal byte[] Encode()', [
      'var writer = new Writer();',
      ...properties.map((it) => it.write),
      'return writer.ToArray();',
    ]),
  ]);
}

/** @type {(choice: DescEnum, access: string) => string[]} */
function enumOf(choice, access) {
  const own = Object.entries(choice.name === 'ErrorCode' ? CLIENT_ERRORS : {});
  return block(`${access} enum ${nameOf(choice)}`, [
    ...choice.values.flatMap((it, index) => [...comment(choice, 2, index), `${pascal(it.localName)} = ${it.number},`]),
    ...own.flatMap(([name, text], index) => [`/// <summary>${text}</summary>`, `${name} = ${-1 - index},`]),
  ]);
}

/** @type {(choice: DescEnum) => string} */
function knownOf(choice) {
  const [type, numbers] = [nameOf(choice), choice.values.map((it) => it.number).join(' or ')];
  return `public static ${type} ${type}(long number) => number is ${numbers} ? (${type})number : default;`;
}

const root = fileURLToPath(new URL('../..', import.meta.url));
const image = execFileSync('node_modules/.bin/buf', ['build', 'clients/c/proto', '--output', '-'], { cwd: root });
const types = [...createFileRegistry(fromBinary(FileDescriptorSetSchema, image)).files]
  .flatMap((file) => [...file.enums, ...file.messages])
  .filter(({ name }) => !/^(Value|ValueVector|Vector3)$/.test(name))
  .sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));

// A set's iterator also visits what is added meanwhile.
for (const name of PUBLIC) {
  const type = types.find((it) => it.name === name);
  for (const field of type?.kind === 'message' ? type.fields : []) PUBLIC.add((field.message ?? field.enum)?.name ?? '');
}

const declarations = (/** @type {string} */ access) =>
  types
    .filter(({ name }) => PUBLIC.has(name) === (access === 'public'))
    .flatMap((it) => [...comment(it), ...(it.kind === 'enum' ? enumOf(it, access) : classOf(it, access)), '']);

console.log([
  '// <auto-generated>',
  '// Written by clients/csharp/generate.js from the .proto files. `scripts/lint-csharp --fix` brings it up to date.',
  '// </auto-generated>',
  '#nullable enable',
  ...['System', 'System.Collections.Generic', 'System.Numerics', 'Marchland.Wire'].map((it) => `using ${it};`),
  '',
  ...block('namespace Marchland', declarations('public')),
  '',
  ...block('namespace Marchland.Wire', [
    ...declarations('internal'),
    '/// <summary>A value that is newer than this SDK reads as <c>Unspecified</c>.</summary>',
    ...block('internal static class Known', types.flatMap((it) => (it.kind === 'enum' ? knownOf(it) : []))),
  ]),
].join('\n'));
