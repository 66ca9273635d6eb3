using System;
using System.Buffers.Binary;
using System.IO;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Text;

namespace Marchland.Wire
{
    /// <summary>Reads one protobuf message. What is malformed is an <see cref="InvalidDataException"/>.</summary>
    internal ref struct Reader
    {
        /// <summary>More than the core lets through, and too little to overflow the stack.</summary>
        private const int MaxDepth = 128;

        /// <summary>Every type reads its default from these.</summary>
        private static readonly byte[] Zeros = new byte[8];

        private readonly int _depth;
        private ReadOnlySpan<byte> _rest;

        public Reader(ReadOnlySpan<byte> bytes, int depth = 0)
        {
            _rest = bytes;
            _depth = depth <= MaxDepth ? depth : throw new InvalidDataException("a message is nested too deeply");
        }

        public readonly bool IsEmpty => _rest.IsEmpty;

        public bool Next(out long tag)
        {
            var hasMore = !IsEmpty;
            tag = hasMore ? ReadVarint() : 0;
            return hasMore;
        }

        /// <summary>A reader of that field's value, or of the default if it is absent.</summary>
        public readonly Reader Find(long wanted)
        {
            for (var reader = this; reader.Next(out var tag); reader.Skip(tag))
            {
                if (tag == wanted) return reader;
            }
            return new Reader(Zeros);
        }

        public void Skip(long tag)
        {
            switch (tag & 7)
            {
                case 0: ReadVarint(); break;
                case 1: Take(8); break;
                case 2: ReadBytes(); break;
                case 5: Take(4); break;
                default: throw new InvalidDataException($"the wire type {tag & 7} is unknown");
            }
        }

        public long ReadVarint()
        {
            long value = 0;
            for (var shift = 0; shift < 64; shift += 7)
            {
                // Mono 6 cannot link a ReadOnlySpan's indexer.
                long next = MemoryMarshal.GetReference(Take(1));
                value |= (next & 0x7f) << shift;
                if (next < 0x80) return value;
            }
            throw new InvalidDataException("a number is too long");
        }

        public bool ReadBool() => ReadVarint() != 0;

        public int ReadCount() => (int)Math.Min((uint)ReadVarint(), int.MaxValue);

        public int ReadSigned()
        {
            var zigzag = (uint)ReadVarint();
            return (int)(zigzag >> 1) ^ -(int)(zigzag & 1);
        }

        public double ReadMicros() => (ulong)ReadVarint() / 1e6;

        public ulong ReadFixed64() => BinaryPrimitives.ReadUInt64LittleEndian(Take(8));

        public float ReadFloat() => BitConverter.Int32BitsToSingle(BinaryPrimitives.ReadInt32LittleEndian(Take(4)));

        public double ReadDouble() => BitConverter.Int64BitsToDouble((long)ReadFixed64());

        public string ReadString() => ReadBytes() is { IsEmpty: false } bytes ? Encoding.UTF8.GetString(bytes) : "";

        public EntityId ReadId() => EntityId.FromBytes(ReadBytes());

        public Value ReadValue() => Value.Read(ReadNested());

        public Vector3 ReadVector()
        {
            var axes = ReadNested();
            return new Vector3(axes.Find(13).ReadFloat(), axes.Find(21).ReadFloat(), axes.Find(29).ReadFloat());
        }

        public Reader ReadNested() => new(ReadBytes(), _depth + 1);

        private ReadOnlySpan<byte> ReadBytes() => Take(ReadVarint());

        private ReadOnlySpan<byte> Take(long count)
        {
            if (count < 0 || count > _rest.Length) throw new InvalidDataException("a message is cut short");
            var taken = _rest[..(int)count];
            _rest = _rest[(int)count..];
            return taken;
        }
    }
}
