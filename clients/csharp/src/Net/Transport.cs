using System;
using System.Collections.Generic;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Marchland.Native;
using Marchland.Wire;

namespace Marchland.Net
{
    /// <summary>Does what the core asks of the network, and tells it what came of that.</summary>
    internal sealed class Transport : IDisposable
    {
        private readonly Core _core;
        private readonly List<(uint Id, Task<Geometry?> Result)> _fetches = new();
        private readonly CancellationTokenSource _disposed = new();
        private Link? _link;
        private bool _hasToldOpen;

        public Transport(Core core) => _core = core;

        public long BytesReceived { get; private set; }
        public long BytesSent { get; private set; }

        /// <summary>Why the latest link ended. It may say more than the core, which knows only that it did.</summary>
        public MarchlandException? Failure { get; private set; }

        public void Dispose()
        {
            _link?.Close();
            _link = null;
            _disposed.Cancel();
        }

        /// <summary>Hands the core what the socket has brought.</summary>
        public void Receive()
        {
            if (_link is not { } link) return;
            // Read first, so that no message that came before the end is left behind.
            var failure = link.Failure;
            if (!link.HasOpened && failure is null) return;
            if (link.HasOpened && !_hasToldOpen) _core.Connected(link.Id);
            _hasToldOpen = true;
            foreach (var message in link.TakeReceived())
            {
                BytesReceived += message.Length;
                _core.Received(link.Id, message.Span);
            }
            if (failure is null) return;
            (_link, Failure) = (null, failure);
            _core.Disconnected(link.Id, failure.Message);
        }

        /// <summary>Hands the core the next model that has been downloaded, if any, and returns it.</summary>
        public Geometry? TakeGeometry()
        {
            for (var index = _fetches.Count - 1; index >= 0; index--)
            {
                var (id, fetch) = _fetches[index];
                if (!fetch.IsCompleted) continue;
                _fetches.RemoveAt(index);
                _core.Fetched(id, fetch.Result);
                if (fetch.Result is { } geometry) return geometry;
            }
            return null;
        }

        /// <summary>Carries out the core's orders up to its next changes. Null when it has nothing more.</summary>
        public Changes? Poll()
        {
            while (true)
            {
                var output = _core.Poll();
                switch (output.Kind)
                {
                    case MlOutputKind.None:
                        return null;
                    case MlOutputKind.Changes:
                        return new Changes(new Reader(output.Data));
                    case MlOutputKind.Connect:
                        (_link, _hasToldOpen, Failure) = (new Link(output.Id, UrlIn(output)), false, null);
                        break;
                    case MlOutputKind.Send:
                        BytesSent += output.Data.Length;
                        _link?.Send(output.Data);
                        break;
                    case MlOutputKind.Close:
                        _link?.Close();
                        break;
                    case MlOutputKind.Abort:
                        _link?.Dispose();
                        _link = null;
                        break;
                    case MlOutputKind.Fetch:
                        Fetch(output.Id, UrlIn(output));
                        break;
                }
            }
        }

        private static Uri UrlIn(MlOutput output) => new(Encoding.UTF8.GetString(output.Data));

        private void Fetch(uint id, Uri url) => _fetches.Add((id, Task.Run(() => Geometry.FetchAsync(url, _disposed.Token))));
    }
}
