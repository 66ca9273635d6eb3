using System;

namespace Marchland
{
    /// <summary>Why a command was refused, or a connection ended or could not be made.</summary>
    public sealed class MarchlandException : Exception
    {
        internal MarchlandException(ErrorCode code, string message, bool isRetryable = false, Exception? cause = null)
            : base(message, cause) => (Code, IsRetryable) = (code, isRetryable);

        internal MarchlandException(ErrorInfo error)
            : this(error.Code, error.Message, error.Retryable) =>
            RetryAfter = TimeSpan.FromSeconds(error.RetryAfter > 0 ? Math.Min(error.RetryAfter, int.MaxValue) : 0);

        /// <summary>Stable, unlike the message.</summary>
        public ErrorCode Code { get; }

        /// <summary>The same request may succeed later with nothing changed.</summary>
        public bool IsRetryable { get; }

        /// <summary>How long to wait before that. Zero if the server has no advice.</summary>
        public TimeSpan RetryAfter { get; }

        internal static MarchlandException Unreachable(string message, Exception? cause = null) =>
            new(ErrorCode.Unreachable, message, isRetryable: true, cause);

        internal static MarchlandException BadMessage(string reason) =>
            new(ErrorCode.BadMessage, $"the server broke the protocol: {reason}");

        internal static MarchlandException Closed() => new(ErrorCode.Closed, "the client has left");
    }
}
