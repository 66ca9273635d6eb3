using System;
using System.Linq;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Marchland.Net
{
    /// <summary>A WebSocket to a gateway, in whole messages.</summary>
    internal sealed class Socket : IDisposable
    {
        /// <summary>A whole view, or the catalogue of a large game, is far less.</summary>
        public const int MaxMessageBytes = 16 << 20;

        private const string Subprotocol = "marchland.v1";

        private readonly ClientWebSocket _socket = new();

        public void Dispose()
        {
            _socket.Abort();
            _socket.Dispose();
        }

        public async Task OpenAsync(Uri url, CancellationToken cancellation)
        {
            _socket.Options.AddSubProtocol(Subprotocol);
            try
            {
                await _socket.ConnectAsync(url, cancellation).ConfigureAwait(false);
                if (_socket.SubProtocol != Subprotocol) throw new WebSocketException($"it does not speak {Subprotocol}");
            }
            catch (WebSocketException cause)
            {
                throw await ExplainAsync(url, cause, cancellation).ConfigureAwait(false);
            }
        }

        public ValueTask SendAsync(ReadOnlyMemory<byte> message, CancellationToken cancellation) =>
            _socket.SendAsync(message, WebSocketMessageType.Binary, endOfMessage: true, cancellation);

        /// <summary>Sends the close frame, which takes a character out of the world.</summary>
        public Task CloseAsync(CancellationToken cancellation) =>
            _socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, null, cancellation);

        /// <summary>Lends each message to <paramref name="take"/>, for as long as that returns true.</summary>
        public async Task ReceiveAsync(Func<ReadOnlyMemory<byte>, bool> take, CancellationToken cancellation)
        {
            var (buffer, size) = (new byte[32 << 10], 0);
            while (true)
            {
                if (size == buffer.Length) Array.Resize(ref buffer, Math.Min(2 * size, MaxMessageBytes + 1));
                var part = await _socket.ReceiveAsync(buffer.AsMemory(size), cancellation).ConfigureAwait(false);
                size += part.Count;
                if (part.MessageType == WebSocketMessageType.Close) throw MarchlandException.Unreachable("it was closed");
                if (part.MessageType == WebSocketMessageType.Text) throw MarchlandException.BadMessage("a message is text");
                if (size > MaxMessageBytes) throw MarchlandException.BadMessage("a message is too long");
                if (!part.EndOfMessage) continue;
                if (!take(buffer.AsMemory(0, size))) return;
                size = 0;
            }
        }

        /// <summary>A handshake that fails does not say why, so this asks.</summary>
        private static async Task<MarchlandException> ExplainAsync(Uri url, Exception cause, CancellationToken cancellation)
        {
            ServerInfo info;
            try
            {
                info = await Http.GetInfoAsync(url, cancellation).ConfigureAwait(false);
            }
            catch (MarchlandException)
            {
                return MarchlandException.Unreachable($"no Marchland server answers at {url}", cause);
            }
            if (!info.Subprotocols.Contains(Subprotocol))
            {
                var spoken = string.Join(", ", info.Subprotocols.DefaultIfEmpty("none"));
                return new(ErrorCode.WrongVersion, $"this client speaks {Subprotocol}, and the server {spoken}");
            }
            return info.Ready
                ? MarchlandException.Unreachable($"the server is up, but no WebSocket could be opened to {url}", cause)
                : new(ErrorCode.Unavailable, "the world is not ready", isRetryable: true);
        }
    }
}
