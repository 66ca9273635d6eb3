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
        // Two during a redirect, and otherwise one.
        private readonly List<Link> _links = new();

        public Transport(Core core) => _core = core;

        public long BytesReceived { get; private set; }
        public long BytesSent { get; private set; }

        /// <summary>Why the latest link ended. It may say more than the core, which knows only that it did.</summary>
        public MarchlandException? Failure { get; private set; }

        public void Dispose()
        {
            foreach (var link in _links) link.Close();
            _links.Clear();
            _disposed.Cancel();
        }

        /// <summary>Hands the core what the sockets have brought.</summary>
        public void Receive()
        {
            foreach (var link in _links) Receive(link);
        }

        private void Receive(Link link)
        {
            // Read first, so that no message that came before the end is left behind.
            var failure = link.Failure;
            if (!link.HasOpened && failure is null) return;
            if (link.HasOpened && !link.IsAnnounced) _core.Connected(link.Id);
            link.IsAnnounced = true;
            foreach (var message in link.TakeReceived())
            {
                BytesReceived += message.Length;
                _core.Received(link.Id, message.Span);
            }
            if (failure is null) return;
            Failure = failure;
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
                        Connect(output.Id, Encoding.UTF8.GetString(output.Data));
                        break;
                    case MlOutputKind.Send:
                        BytesSent += output.Data.Length;
                        Find(output.Id)?.Send(output.Data);
                        break;
                    case MlOutputKind.Close:
                        Find(output.Id)?.Close();
                        break;
                    case MlOutputKind.Abort:
                        if (Find(output.Id) is { } link && _links.Remove(link)) link.Dispose();
                        break;
                    case MlOutputKind.Fetch:
                        Fetch(output.Id, UrlIn(output));
                        break;
                }
            }
        }

        // A redirect's URL is the server's, and may be anything.
        private void Connect(uint id, string text)
        {
            Failure = null;
            if (Uri.TryCreate(text, UriKind.Absolute, out var url)) _links.Add(new Link(id, url));
            else _core.Disconnected(id, $"{text} is no URL");
        }

        private Link? Find(uint id)
        {
            foreach (var link in _links)
            {
                if (link.Id == id) return link;
            }
            return null;
        }

        private static Uri UrlIn(MlOutput output) => new(Encoding.UTF8.GetString(output.Data));

        private void Fetch(uint id, Uri url) => _fetches.Add((id, Task.Run(() => Geometry.FetchAsync(url, _disposed.Token))));
    }
}
