using System;
using System.Buffers.Binary;
using System.Globalization;
using System.IO;

namespace Marchland
{
    /// <summary>The UUID of an entity, a character, a trade or an item's instance. The default stands for none.</summary>
    public readonly struct EntityId : IEquatable<EntityId>
    {
        private readonly ulong _high, _low;

        private EntityId(ulong high, ulong low) => (_high, _low) = (high, low);

        public bool IsNone => this == default;

        public static bool operator ==(EntityId left, EntityId right) => left.Equals(right);

        public static bool operator !=(EntityId left, EntityId right) => !left.Equals(right);

        /// <summary>Reads what <see cref="ToString"/> gives.</summary>
        /// <exception cref="FormatException">It is no UUID.</exception>
        public static EntityId Parse(string text)
        {
            var digits = Guid.Parse(text).ToString("N");
            return new EntityId(Hex(digits[..16]), Hex(digits[16..]));

            static ulong Hex(string half) => ulong.Parse(half, NumberStyles.HexNumber, CultureInfo.InvariantCulture);
        }

        public bool Equals(EntityId other) => _high == other._high && _low == other._low;

        public override bool Equals(object? obj) => obj is EntityId other && Equals(other);

        public override int GetHashCode() => HashCode.Combine(_high, _low);

        /// <summary>As scripts, the admin API and the other SDKs write it.</summary>
        public override string ToString() => Guid.Parse($"{_high:x16}{_low:x16}").ToString();

        internal static EntityId FromBytes(ReadOnlySpan<byte> bytes) => bytes.Length switch
        {
            0 => default,
            16 => new EntityId(BinaryPrimitives.ReadUInt64BigEndian(bytes), BinaryPrimitives.ReadUInt64BigEndian(bytes[8..])),
            _ => throw new InvalidDataException($"an id has {bytes.Length} bytes"),
        };

        internal byte[] ToBytes()
        {
            if (IsNone) return Array.Empty<byte>();
            var bytes = new byte[16];
            BinaryPrimitives.WriteUInt64BigEndian(bytes, _high);
            BinaryPrimitives.WriteUInt64BigEndian(bytes.AsSpan(8), _low);
            return bytes;
        }
    }
}
