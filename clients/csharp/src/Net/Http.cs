using System;
using System.IO;
using System.Net.Http;
using System.Threading;
using System.Threading.Tasks;
using Marchland.Wire;

namespace Marchland.Net
{
    /// <summary>What a gateway serves beside its WebSocket.</summary>
    internal static class Http
    {
        /// <summary>A gateway that has not answered after this long is gone.</summary>
        public static readonly TimeSpan Silence = TimeSpan.FromSeconds(4);

        private static readonly HttpClient Shared = new()
        {
            Timeout = Timeout.InfiniteTimeSpan,
            // More than the largest model has.
            MaxResponseContentBufferSize = 128 << 20,
        };

        public static async Task<ServerInfo> GetInfoAsync(Uri socket, CancellationToken cancellation)
        {
            var url = new Uri(new Uri("http" + socket.AbsoluteUri["ws".Length..]), "info");
            var body = await GetAsync(url, Silence, cancellation).ConfigureAwait(false);
            try
            {
                return new ServerInfo(new Reader(body));
            }
            catch (InvalidDataException cause)
            {
                throw MarchlandException.BadMessage(cause.Message);
            }
        }

        public static async Task<byte[]> GetAsync(Uri url, TimeSpan timeout, CancellationToken cancellation)
        {
            using var patience = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
            patience.CancelAfter(timeout);
            using var request = new HttpRequestMessage(HttpMethod.Get, url);
            request.Headers.Accept.ParseAdd("application/x-protobuf");
            try
            {
                using var response = await Shared.SendAsync(request, patience.Token).ConfigureAwait(false);
                return await response.EnsureSuccessStatusCode().Content.ReadAsByteArrayAsync().ConfigureAwait(false);
            }
            catch (Exception cause)
            {
                cancellation.ThrowIfCancellationRequested();
                throw MarchlandException.Unreachable($"there is no answer from {url}", cause);
            }
        }
    }
}
