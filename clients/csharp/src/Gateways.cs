using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Marchland.Net;
using Marchland.Wire;

namespace Marchland
{
    /// <summary>
    /// Where a world is, and what can be asked of it without playing. Each call makes a short connection of its own to
    /// the first gateway that answers. Any thread may call, and no <see cref="Client.Update"/> is needed.
    /// </summary>
    public sealed class Gateways
    {
        /// <summary>A little longer than a gateway itself waits for a login.</summary>
        private static readonly TimeSpan AnswerTimeout = TimeSpan.FromSeconds(20);

        /// <param name="urls">Each is a gateway's <c>http(s)</c> base, or its <c>ws(s)://…/ws</c>.</param>
        public Gateways(params string[] urls) =>
            Sockets = urls.Length > 0 ? urls.Select(SocketOf).ToArray() : throw new ArgumentException("Name at least one gateway.");

        internal IReadOnlyList<Uri> Sockets { get; }

        public static implicit operator Gateways(string url) => new(url);

        public Task<ServerInfo> GetInfoAsync(CancellationToken cancellation = default) =>
            TryEachAsync(url => Http.GetInfoAsync(url, cancellation));

        public Task<Roster> ListCharactersAsync(string token, CancellationToken cancellation = default) =>
            AskAsync(new() { Token = token }, cancellation);

        /// <summary>Makes an account with no character. Keep its token before it takes a name, and no cut connection loses one.</summary>
        public Task<Roster> CreateGuestAsync(CancellationToken cancellation = default) =>
            AskAsync(new() { CreateGuest = new() }, cancellation);

        /// <summary>The new character is the roster's last. With an empty token, it is that of a new guest.</summary>
        public Task<Roster> CreateCharacterAsync(
            string token, string name = "", string characterClass = "", CancellationToken cancellation = default) =>
            AskAsync(new() { Token = token, Create = new() { Name = name, Class = characterClass } }, cancellation);

        /// <summary>It is gone for good, with all that it carries.</summary>
        public Task<Roster> DeleteCharacterAsync(string token, EntityId character, CancellationToken cancellation = default) =>
            AskAsync(new() { Token = token, Delete = character }, cancellation);

        /// <summary>Moves a guest's characters to the account of a JWT, which is then the roster's token. The guest's is void.</summary>
        public Task<Roster> AttachIdentityAsync(string token, string jwt, CancellationToken cancellation = default) =>
            AskAsync(new() { Token = token, Attach = jwt }, cancellation);

        private static Uri SocketOf(string given)
        {
            if (!Uri.TryCreate(given, UriKind.Absolute, out var url) || url.Scheme is not ("http" or "https" or "ws" or "wss"))
            {
                throw new ArgumentException($"\"{given}\" is no http(s) or ws(s) address, such as http://127.0.0.1:7800.");
            }
            var (path, isHttp) = (url.GetLeftPart(UriPartial.Path), url.Scheme is "http" or "https");
            var isBase = url.AbsolutePath == "/" || (isHttp && !url.AbsolutePath.EndsWith("/ws", StringComparison.Ordinal));
            var socket = isBase ? path.TrimEnd('/') + "/ws" : path + url.Query;
            return new Uri(isHttp ? "ws" + socket["http".Length..] : socket);
        }

        private static async Task<Roster> AskAsync(Uri url, RosterRequest request, CancellationToken cancellation)
        {
            using var socket = new Socket();
            using var patience = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
            var mayHaveChanged = false;
            try
            {
                patience.CancelAfter(Http.Silence);
                await socket.OpenAsync(url, patience.Token).ConfigureAwait(false);
                patience.CancelAfter(AnswerTimeout);
                mayHaveChanged = request is not { Create: null, Delete: null, Attach: null };
                await socket.SendAsync(new ClientMessage { RosterRequest = request }.Encode(), patience.Token).ConfigureAwait(false);
                var answer = new ServerMessage();
                await socket.ReceiveAsync(
                    bytes =>
                    {
                        answer = new ServerMessage(new Reader(bytes.Span));
                        return false;
                    },
                    patience.Token).ConfigureAwait(false);
                if (answer.Goodbye is { } goodbye) throw new MarchlandException(goodbye);
                var roster = answer.Roster ?? throw MarchlandException.BadMessage("the answer is no roster");
                if (roster.Token.Length == 0) roster.Token = request.Attach ?? request.Token;
                return roster;
            }
            catch (Exception cause)
            {
                cancellation.ThrowIfCancellationRequested();
                var failure = cause switch
                {
                    MarchlandException known => known,
                    InvalidDataException => MarchlandException.BadMessage(cause.Message),
                    _ => MarchlandException.Unreachable($"there is no answer from {url}", cause),
                };
                // A gateway says these before it has done anything.
                var wasTurnedAway = failure.Code is ErrorCode.Full or ErrorCode.LimitExceeded or ErrorCode.InvalidToken;
                if (!mayHaveChanged || wasTurnedAway || !failure.IsRetryable) throw failure;
                throw new MarchlandException(failure.Code, $"{failure.Message}, so the change may or may not have been made", cause: failure);
            }
        }

        private Task<Roster> AskAsync(RosterRequest request, CancellationToken cancellation) =>
            TryEachAsync(url => AskAsync(url, request, cancellation));

        private async Task<T> TryEachAsync<T>(Func<Uri, Task<T>> ask)
        {
            for (var index = 0; ; index++)
            {
                try
                {
                    return await ask(Sockets[index]).ConfigureAwait(false);
                }
                catch (MarchlandException failure) when (failure.IsRetryable && index + 1 < Sockets.Count)
                {
                }
            }
        }
    }
}
