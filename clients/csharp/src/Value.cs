using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Marchland.Wire;

namespace Marchland
{
    /// <summary>
    /// What a game's scripts keep and send: nil, a boolean, a number, text, a vector, an entity, a list or a table.
    /// It never changes. Reading it as another kind gives null, nil or nothing, and never throws.
    /// </summary>
    public sealed class Value : IEquatable<Value>
    {
        /// <summary>Any gateway takes less, and the core decodes no more.</summary>
        private const int MaxDepth = 32;

        private readonly object? _content;
        private readonly int _depth;

        private Value(object? content, int depth = 0) => (_content, _depth) = (content, depth);

        public static Value Nil { get; } = new(null);

        public bool IsNil => _content is null;
        public bool? AsBoolean => _content as bool?;
        public double? AsNumber => _content as double?;
        public string? AsText => _content as string;
        public Vector3? AsVector => _content as Vector3?;
        public EntityId? AsEntity => _content as EntityId?;

        /// <summary>Empty if it is no list.</summary>
        public IReadOnlyList<Value> Items => _content as IReadOnlyList<Value> ?? Array.Empty<Value>();

        /// <summary>Empty if it is no table.</summary>
        public IReadOnlyDictionary<string, Value> Fields => _content as IReadOnlyDictionary<string, Value> ?? Empty<string, Value>.Map;

        /// <summary>A table's field, or nil.</summary>
        public Value this[string name] => Fields.TryGetValue(name, out var field) ? field : Nil;

        public static implicit operator Value(bool boolean) => new(boolean);
        public static implicit operator Value(double number) => new(number);
        public static implicit operator Value(string? text) => new(text);
        public static implicit operator Value(Vector3 vector) => new(vector);
        public static implicit operator Value(EntityId entity) => entity.IsNone ? Nil : new(entity);

        public static bool operator ==(Value? left, Value? right) => Equals(left, right);
        public static bool operator !=(Value? left, Value? right) => !Equals(left, right);

        public static Value List(params Value[] items) => List(items.AsEnumerable());

        public static Value List(IEnumerable<Value> items)
        {
            var list = items.Select(item => item ?? Nil).ToList();
            return new Value(list, DepthAround(list));
        }

        public static Value Table(params (string Name, Value Value)[] fields) =>
            Table(fields.Select(field => new KeyValuePair<string, Value>(field.Name, field.Value)));

        /// <summary>Fields that are nil are left out.</summary>
        public static Value Table(IEnumerable<KeyValuePair<string, Value>> fields)
        {
            var table = fields.Where(field => field.Value is { IsNil: false }).ToDictionary(it => it.Key, it => it.Value);
            return new Value(table, DepthAround(table.Values));
        }

        public bool Equals(Value? other) => other is not null && (_content, other._content) switch
        {
            (List<Value> items, List<Value> others) => items.SequenceEqual(others),
            (Dictionary<string, Value> fields, Dictionary<string, Value> others) =>
                fields.Count == others.Count && fields.All(field => field.Value.Equals(other[field.Key])),
            var (content, others) => Equals(content, others),
        };

        public override bool Equals(object? obj) => Equals(obj as Value);

        public override int GetHashCode() => _depth > 0 ? Items.Count + Fields.Count : _content?.GetHashCode() ?? 0;

        /// <summary>For logs.</summary>
        public override string ToString() => _content switch
        {
            null => "nil",
            List<Value> items => $"[{string.Join(", ", items)}]",
            Dictionary<string, Value> fields => $"{{{string.Join(", ", fields.Select(it => $"{it.Key} = {it.Value}"))}}}",
            _ => FormattableString.Invariant($"{_content}"),
        };

        internal static Value Read(Reader reader)
        {
            var value = Nil;
            while (reader.Next(out var tag))
            {
                switch (tag)
                {
                    case 8: value = reader.ReadBool(); break;
                    case 17: value = reader.ReadDouble(); break;
                    case 26: value = reader.ReadString(); break;
                    case 34: value = reader.ReadVector(); break;
                    case 42: value = List(new ValueList(reader.ReadNested()).Items); break;
                    case 50: value = Table(new ValueTable(reader.ReadNested()).Fields); break;
                    case 58: value = reader.ReadId(); break;
                    default: reader.Skip(tag); break;
                }
            }
            return value;
        }

        internal byte[] Encode()
        {
            if (_depth > MaxDepth) throw new ArgumentException($"A value is more than {MaxDepth} lists and tables deep.");
            var writer = new Writer();
            return (_content switch
            {
                bool boolean => writer.Tag(8).WriteBool(boolean),
                double number => writer.Tag(17).WriteDouble(number),
                string text => writer.Tag(26).WriteString(text),
                Vector3 vector => writer.Tag(34).WriteVector(vector),
                List<Value> items => writer.Tag(42).WriteBytes(new ValueList { Items = items }.Encode()),
                Dictionary<string, Value> fields => writer.Tag(50).WriteBytes(new ValueTable { Fields = fields }.Encode()),
                EntityId entity => writer.Tag(58).WriteId(entity),
                _ => writer,
            }).ToArray();
        }

        private static int DepthAround(IEnumerable<Value> values) => 1 + values.Select(it => it._depth).DefaultIfEmpty().Max();
    }
}
