using System;
using System.Collections.Concurrent;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Numerics;
using System.Security.Cryptography;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;
using Marchland.Wire;

namespace Marchland.Tests
{
    /// <summary>Stands in for a gateway, to say what a real one seldom or never does.</summary>
    internal sealed class Impostor : IDisposable
    {
        public static readonly Welcome Welcome = new()
        {
            Character = IdOf(0),
            ResumeToken = "resume",
            TickRate = 20,
            CommandWindow = 64,
            Zone = new() { Name = "yard", MinX = -500, MinZ = -500, MaxX = 500, MaxZ = 500, ChunkSize = 50 },
            Movement = new() { StepSeconds = 0.05f, Gravity = 20, MaxGradient = 1, Radius = 0.4f, Height = 1.8f },
        };

        private readonly TcpListener _listener = new(IPAddress.Loopback, 0);
        private readonly Action<Peer>? _play;

        /// <param name="play">Runs on a thread for each WebSocket, once the client has spoken. Null refuses them.</param>
        public Impostor(Action<Peer>? play)
        {
            _play = play;
            _listener.Start();
            Url = $"http://{_listener.LocalEndpoint}";
            InBackground(() =>
            {
                while (_listener.AcceptTcpClient() is var connection) InBackground(() => Serve(connection));
            });
        }

        public string Url { get; }

        /// <summary>What it has been asked for.</summary>
        public ConcurrentQueue<string> Paths { get; } = new();

        /// <summary>The body for a path. Null is a 404.</summary>
        public Func<string, byte[]?> Get { get; set; } = _ => null;

        public static EntityId IdOf(int number) => EntityId.Parse($"00000000-0000-4000-8000-{number:x12}");

        public void Dispose() => _listener.Stop();

        private static void InBackground(Action action) => new Thread(() =>
        {
            try
            {
                action();
            }
            catch (Exception end) when (end.GetBaseException() is SocketException or WebSocketException or IOException
                or InvalidOperationException or OperationCanceledException)
            {
                // The client has gone, or the test is over.
            }
        })
        { IsBackground = true }.Start();

        private void Serve(TcpClient connection)
        {
            connection.NoDelay = true;
            using var stream = connection.GetStream();
            var (reader, head) = (new StreamReader(stream), "");
            while (reader.ReadLine() is { Length: > 0 } line) head += line + '\n';
            var path = Regex.Match(head, @"^GET (\S+)").Groups[1].Value;
            Paths.Enqueue(path);
            if (_play is null || Regex.Match(head, @"(?i)Sec-WebSocket-Key: (\S+)") is not { Success: true } key)
            {
                var body = Get(path);
                Answer($"{(body is null ? "404 Not Found" : "200 OK")}\r\nConnection: close\r\nContent-Length: {body?.Length ?? 0}");
                stream.Write(body);
                return;
            }
#pragma warning disable CA5350 // The handshake is defined with it.
            using var sha1 = SHA1.Create();
#pragma warning restore CA5350
            var accept = sha1.ComputeHash(Encoding.ASCII.GetBytes(key.Groups[1] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"));
            Answer("101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Protocol: marchland.v1\r\n" +
                $"Sec-WebSocket-Accept: {Convert.ToBase64String(accept)}");
            var peer = new Peer(WebSocket.CreateFromStream(stream, isServer: true, null, Timeout.InfiniteTimeSpan));
            peer.Receive();
            _play(peer);

            void Answer(string text) => stream.Write(Encoding.ASCII.GetBytes($"HTTP/1.1 {text}\r\n\r\n"));
        }

        public sealed class Peer
        {
            private readonly WebSocket _socket;
            private readonly byte[] _buffer = new byte[64 << 10];
            private long _tick;

            public Peer(WebSocket socket) => _socket = socket;

            /// <summary>Null for the close frame.</summary>
            public ClientMessage? Receive()
            {
                var got = _socket.ReceiveAsync(new ArraySegment<byte>(_buffer), default).Result;
                return got.MessageType == WebSocketMessageType.Close ? null : new(new Reader(_buffer.AsSpan(0, got.Count)));
            }

            public void Send(byte[] bytes, WebSocketMessageType type = WebSocketMessageType.Binary) =>
                _socket.SendAsync(new ArraySegment<byte>(bytes), type, endOfMessage: true, default).Wait();

            public void Send(ServerMessage message) => Send(message.Encode());

            /// <summary>The welcome, and a whole view.</summary>
            public void Greet(View? view = null)
            {
                Send(new ServerMessage { Welcome = Welcome });
                Tick(new Update { Ready = true, Own = new() { Position = new Vector3(25, 0, 25), Motion = new() { Grounded = true } } }, view);
            }

            public void Tick(Update update, View? view = null)
            {
                update.Tick = ++_tick;
                Send(new ServerMessage { Update = update, View = view });
            }

            public void Notify(long first, params Notice[] notices)
            {
                foreach (var notice in notices) notice.Number = first++;
                Tick(new Update { Notices = notices });
            }

            public Command NextCommand()
            {
                while (true)
                {
                    if ((Receive() ?? throw new IOException("The client has left.")).Commands.SingleOrDefault() is { } command) return command;
                }
            }

            /// <summary>Reads until the close frame.</summary>
            public void Linger()
            {
                while (Receive() is not null) { }
            }
        }
    }
}
