using System;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Marchland.Native;
using Marchland.Net;
using Marchland.Wire;

namespace Marchland
{
    // Numbered as the core's Status.
    public enum ClientStatus
    {
        /// <summary>No gateway has taken the login yet.</summary>
        Connecting,
        /// <summary>The view is arriving, after the login or in a new zone.</summary>
        Loading,
        Ready,
        /// <summary>The connection has ended, and the view stands still until another has caught up.</summary>
        Resuming,
        /// <summary>For good. A command with no result may or may not have taken effect.</summary>
        Closed,
    }

    /// <summary>
    /// A character in a world. It belongs to the thread that made it, which calls <see cref="Update"/> once a frame.
    /// Only within that call does its state change, are its events raised and do its tasks complete.
    /// </summary>
    public sealed partial class Client : IDisposable
    {
        private readonly Core _core;
        private readonly Transport _transport;
        private readonly Dispatcher _dispatcher = new();
        private bool _isUpdating, _isLeaving;

        /// <summary>Logs in, from the first <see cref="Update"/> on, at the first gateway that takes it. It resumes on any.</summary>
        public Client(Gateways gateways, Login? login = null)
        {
            login ??= new Login();
            _core = new Core(new Options
            {
                Urls = gateways.Sockets.Select(url => url.AbsoluteUri).ToArray(),
                Hello = new() { Token = login.Token, Character = login.Character, Name = login.Name, Class = login.Class },
                ResumeFor = (float)login.ResumeFor.TotalSeconds,
            });
            _transport = new Transport(_core);
            Replica = new Replica(this, _core, _dispatcher);
            Token = login.Token;
            GameLoop.Adopt(this);
        }

        /// <summary>With <see cref="ClientStatus.Resuming"/> and <see cref="ClientStatus.Closed"/> comes why, unless it has left.</summary>
        public event Action<ClientStatus, MarchlandException?>? StatusChanged;

        public ClientStatus Status { get; private set; }

        /// <summary>Why it has closed, unless it has left.</summary>
        public MarchlandException? Failure { get; private set; }

        public Replica Replica { get; }

        /// <summary>Applies what has arrived, moves every entity to where it is to be drawn, raises events and completes tasks.</summary>
        /// <remarks>What a handler throws comes out of this call, once all else has been done.</remarks>
        public void Update()
        {
            _core.CheckCaller();
            if (_isUpdating) throw new InvalidOperationException("Update() was called from within itself.");
            _isUpdating = true;
            try
            {
                Advance();
                _dispatcher.Run();
            }
            finally
            {
                _isUpdating = false;
            }
        }

        /// <summary>Completes when all that is in view has arrived.</summary>
        public Task ReadyAsync(CancellationToken cancellation = default) => UntilAsync(() => Status == ClientStatus.Ready, cancellation);

        /// <summary>Tries the condition now and in each <see cref="Update"/>. It fails if the client closes first.</summary>
        public Task UntilAsync(Func<bool> condition, CancellationToken cancellation = default) =>
            UntilAsync(() => condition() ? this : null, cancellation);

        /// <summary>Likewise, with the first result that is not null.</summary>
        public Task<T> UntilAsync<T>(Func<T?> find, CancellationToken cancellation = default) where T : class
        {
            _core.CheckCaller();
            return _dispatcher.Until(find, cancellation);
        }

        /// <summary>Waits up to 5 s for the results of commands, and takes the character out of the world.</summary>
        public Task LeaveAsync()
        {
            if (Status != ClientStatus.Closed) _core.Leave();
            _isLeaving = true;
            return UntilAsync(() => Status == ClientStatus.Closed);
        }

        /// <summary>Leaves at once, as far as the network allows, and frees the native client. Tasks that are left fail.</summary>
        public void Dispose()
        {
            _core.CheckCaller();
            SetStatus(ClientStatus.Closed, null);
            _core.Dispose();
            if (!_isUpdating) Update();
        }

        private void Advance()
        {
            if (Status == ClientStatus.Closed) return;
            try
            {
                _transport.Receive();
                while (_transport.TakeGeometry() is { } geometry) Replica.Add(geometry);
                while (Status != ClientStatus.Closed && _transport.Poll() is { } changes) Apply(changes);
                if (IsWelcomed) Apply(_core.Frame());
            }
            catch (InvalidDataException cause)
            {
                SetStatus(ClientStatus.Closed, MarchlandException.BadMessage(cause.Message));
            }
            catch (InvalidOperationException panic)
            {
                SetStatus(ClientStatus.Closed, new MarchlandException(ErrorCode.Unspecified, panic.Message));
            }
        }

        private void Apply(Status status, Failure? told)
        {
            var failure = told?.Kind switch
            {
                null => null,
                FailureKind.Goodbye => new MarchlandException(told.Error),
                FailureKind.BadMessage => new MarchlandException(ErrorCode.BadMessage, told.Error.Message),
                _ => _transport.Failure ?? MarchlandException.Unreachable(told.Error.Message),
            };
            // The core would resume after a message that the socket has refused, only to be sent it again.
            SetStatus(failure?.Code == ErrorCode.BadMessage ? ClientStatus.Closed : (ClientStatus)status, failure);
        }

        private void SetStatus(ClientStatus status, MarchlandException? failure)
        {
            if (Status == ClientStatus.Closed || Status == status) return;
            Status = status;
            _dispatcher.Post(() => StatusChanged?.Invoke(status, failure));
            if (status != ClientStatus.Closed) return;
            (Failure, _dispatcher.ClosedBy) = (failure, failure ?? MarchlandException.Closed());
            _transport.Dispose();
        }
    }
}
