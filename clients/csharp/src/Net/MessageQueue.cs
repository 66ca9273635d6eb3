using System;
using System.Buffers.Binary;

namespace Marchland.Net
{
    /// <summary>Messages from one thread to one other. Once its two buffers have grown, it allocates nothing.</summary>
    internal sealed class MessageQueue
    {
        /// <summary>Room for the longest message, or for minutes of a busy world.</summary>
        public const int MaxBytes = 2 * Socket.MaxMessageBytes;

        private const int HeaderBytes = sizeof(int);

        private readonly object _lock = new();
        private byte[] _filling = new byte[32 << 10], _draining = new byte[32 << 10];
        private int _filled;

        /// <summary>Returns false if it is full.</summary>
        public bool TryAdd(ReadOnlySpan<byte> message)
        {
            lock (_lock)
            {
                var end = _filled + HeaderBytes + message.Length;
                if (end > MaxBytes) return false;
                if (end > _filling.Length) Array.Resize(ref _filling, Math.Min(2 * end, MaxBytes));
                BinaryPrimitives.WriteInt32LittleEndian(_filling.AsSpan(_filled), message.Length);
                message.CopyTo(_filling.AsSpan(_filled + HeaderBytes));
                _filled = end;
                return true;
            }
        }

        /// <summary>All that are waiting. They are valid until the next call.</summary>
        public Batch Drain()
        {
            lock (_lock)
            {
                var batch = new Batch(_filling.AsMemory(0, _filled));
                (_filling, _draining, _filled) = (_draining, _filling, 0);
                return batch;
            }
        }

        public struct Batch
        {
            private ReadOnlyMemory<byte> _rest;

            public Batch(ReadOnlyMemory<byte> bytes) => (_rest, Current) = (bytes, default);

            public ReadOnlyMemory<byte> Current { get; private set; }

            public readonly Batch GetEnumerator() => this;

            public bool MoveNext()
            {
                if (_rest.IsEmpty) return false;
                var end = HeaderBytes + BinaryPrimitives.ReadInt32LittleEndian(_rest.Span);
                (Current, _rest) = (_rest[HeaderBytes..end], _rest[end..]);
                return true;
            }
        }
    }
}
