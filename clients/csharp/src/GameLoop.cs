using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Marchland
{
    /// <summary>Stands in for an engine in a bot, a test or any other console program.</summary>
    public static class GameLoop
    {
        /// <summary>
        /// Runs <paramref name="main"/> on this thread, to which every <c>await</c> in it comes back. Meanwhile it updates each
        /// client that is made within it, and at the end it disposes of them.
        /// </summary>
        public static void Run(Func<Task> main, int framesPerSecond = 60)
        {
            if (framesPerSecond < 1) throw new ArgumentOutOfRangeException(nameof(framesPerSecond));
            var (outer, loop) = (SynchronizationContext.Current, new Context());
            SynchronizationContext.SetSynchronizationContext(loop);
            try
            {
                var task = main();
                for (; !task.IsCompleted; Thread.Sleep(task.IsCompleted ? 0 : 1000 / framesPerSecond)) loop.RunFrame();
                task.GetAwaiter().GetResult();
            }
            finally
            {
                SynchronizationContext.SetSynchronizationContext(outer);
                foreach (var client in loop.Clients.ToArray()) client.Dispose();
            }
        }

        internal static void Adopt(Client client) => (SynchronizationContext.Current as Context)?.Clients.Add(client);

        private sealed class Context : SynchronizationContext
        {
            private readonly ConcurrentQueue<(SendOrPostCallback Callback, object? State)> _posted = new();

            public List<Client> Clients { get; } = new();

            public override void Post(SendOrPostCallback d, object? state) => _posted.Enqueue((d, state));

            public override SynchronizationContext CreateCopy() => this;

            public void RunFrame()
            {
                // What these post waits for the next frame, so that Task.Yield() does too.
                for (var left = _posted.Count; left > 0 && _posted.TryDequeue(out var posted); left--) posted.Callback(posted.State);
                // A continuation may make another client.
                for (var index = 0; index < Clients.Count; index++) Clients[index].Update();
                Clients.RemoveAll(client => client.Status == ClientStatus.Closed);
            }
        }
    }
}
