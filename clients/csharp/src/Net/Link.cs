using System;
using System.Threading;
using System.Threading.Tasks;

namespace Marchland.Net
{
    /// <summary>A socket that works in the background, so that a frame neither waits for it nor allocates.</summary>
    internal sealed class Link : IDisposable
    {
        private readonly Socket _socket = new();
        private readonly MessageQueue _inbox = new(), _outbox = new();
        private readonly CancellationTokenSource _ended = new();
        private readonly SemaphoreSlim _news = new(0);
        private volatile bool _hasOpened, _isClosing;
        private MarchlandException? _failure;

        public Link(uint id, Uri url)
        {
            Id = id;
            Task.Run(() => ReceiveAsync(url));
        }

        public uint Id { get; }

        public bool HasOpened => _hasOpened;

        /// <summary>Whether the core has been told so.</summary>
        public bool IsAnnounced { get; set; }

        /// <summary>Why it has ended, once it has.</summary>
        public MarchlandException? Failure => Volatile.Read(ref _failure);

        public MessageQueue.Batch TakeReceived() => _inbox.Drain();

        public void Send(ReadOnlySpan<byte> message)
        {
            if (!_outbox.TryAdd(message)) End(MarchlandException.Unreachable("the server does not read"));
            _news.Release();
        }

        /// <summary>Sends what is waiting and then the close frame. It ends by itself.</summary>
        public void Close()
        {
            _isClosing = true;
            _news.Release();
            _ended.CancelAfter(_hasOpened ? Http.Silence : TimeSpan.Zero);
        }

        /// <summary>Breaks it off.</summary>
        public void Dispose() => End(MarchlandException.Closed());

        private async Task ReceiveAsync(Uri url)
        {
            try
            {
                // A token that is passed to each call would cost an allocation each time.
                _ended.Token.Register(_socket.Dispose);
                await _socket.OpenAsync(url, _ended.Token).ConfigureAwait(false);
                // To wake a task allocates on Mono, and to wake a thread does not.
                new Thread(SendAll) { IsBackground = true, Name = "Marchland sender" }.Start();
                _hasOpened = true;
                await _socket.ReceiveAsync(message => _inbox.TryAdd(message.Span), default).ConfigureAwait(false);
                End(MarchlandException.Unreachable("too many messages were waiting for Update()"));
            }
            catch (Exception cause)
            {
                End(cause as MarchlandException ?? MarchlandException.Unreachable(cause.Message, cause));
            }
        }

        private void SendAll()
        {
            try
            {
                for (var isLast = false; !isLast;)
                {
                    _news.Wait();
                    // With no close frame, so that the character stays for a resume.
                    if (Failure is not null) return;
                    isLast = _isClosing;
                    foreach (var message in _outbox.Drain()) _socket.SendAsync(message, default).AsTask().Wait();
                }
                _socket.CloseAsync(default).Wait();
            }
            catch (Exception)
            {
                // The receiver meets the same end, but may first read a goodbye that says why.
            }
        }

        private void End(MarchlandException failure)
        {
            Interlocked.CompareExchange(ref _failure, failure, null);
            _ended.Cancel();
            _news.Release();
        }
    }
}
