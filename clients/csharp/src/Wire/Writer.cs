using System;
using System.Collections.Generic;
using System.Numerics;
using System.Text;

namespace Marchland.Wire
{
    /// <summary>Writes one protobuf message.</summary>
    internal sealed class Writer
    {
        private readonly List<byte> _bytes = new();

        public byte[] ToArray() => _bytes.ToArray();

        /// <summary>Begins a field: eight times its number, plus its wire type.</summary>
        public Writer Tag(int tag) => WriteVarint(tag);

        public Writer WriteVarint(long value)
        {
            var rest = (ulong)value;
            for (; rest >= 0x80; rest >>= 7) _bytes.Add((byte)(rest | 0x80));
            _bytes.Add((byte)rest);
            return this;
        }

        public Writer WriteBool(bool value) => WriteVarint(value ? 1 : 0);

        public Writer WriteCount(int value) => WriteVarint((uint)value);

        public Writer WriteSigned(int value) => WriteCount((value << 1) ^ (value >> 31));

        public Writer WriteMicros(double seconds) => WriteVarint((long)Math.Round(seconds * 1e6));

        public Writer WriteFixed64(ulong value) => WriteFixed(value, 8);

        public Writer WriteFloat(float value) => WriteFixed((ulong)BitConverter.SingleToInt32Bits(value), 4);

        public Writer WriteDouble(double value) => WriteFixed64((ulong)BitConverter.DoubleToInt64Bits(value));

        public Writer WriteString(string value) => WriteBytes(Encoding.UTF8.GetBytes(value));

        public Writer WriteId(EntityId value) => WriteBytes(value.ToBytes());

        public Writer WriteValue(Value value) => WriteBytes(value.Encode());

        public Writer WriteVector(Vector3 value) =>
            WriteBytes(new Writer().Tag(13).WriteFloat(value.X).Tag(21).WriteFloat(value.Y).Tag(29).WriteFloat(value.Z).ToArray());

        public Writer WriteBytes(byte[] value)
        {
            WriteVarint(value.Length);
            _bytes.AddRange(value);
            return this;
        }

        private Writer WriteFixed(ulong value, int size)
        {
            for (var index = 0; index < size; index++) _bytes.Add((byte)(value >> (8 * index)));
            return this;
        }
    }
}
