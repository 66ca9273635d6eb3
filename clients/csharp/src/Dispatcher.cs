using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Threading;
using System.Threading.Tasks;
using Marchland.Native;

namespace Marchland
{
    /// <summary>Holds events and tasks back until the client's state is whole, and runs them on its thread.</summary>
    internal sealed class Dispatcher
    {
        private static readonly TimeSpan FirstUpdateTimeout = TimeSpan.FromSeconds(5);

        private readonly Queue<Action> _due = new();
        private readonly List<Exception> _faults = new();

        /// <summary>Each posts its task's completion and returns true, if its wait is over.</summary>
        private readonly List<Func<bool>> _waits = new();
        private volatile bool _hasRun;

        /// <summary>Once it is set, every wait that is not over fails with it.</summary>
        public Exception? ClosedBy { get; set; }

        public void Post(Action action) => _due.Enqueue(action);

        public void Post<T>(Action<T>? handlers, T argument)
        {
            if (handlers is not null) Post(Bind(handlers, argument));
        }

        /// <summary>Completes with the first result that is not null. The token too is heeded only on the client's thread.</summary>
        public Task<T> Until<T>(Func<T?> poll, CancellationToken cancellation, Action? onCancel = null) where T : class
        {
            // Continuations run inline, which keeps them on this thread even with no SynchronizationContext.
            var source = new TaskCompletionSource<T>();
            if (Outcome() is { } atOnce) atOnce();
            else _waits.Add(() =>
            {
                var outcome = Outcome();
                if (outcome is not null) Post(outcome);
                return outcome is not null;
            });
            if (!_hasRun && SynchronizationContext.Current is null) FailUnlessRun(source);
            return source.Task;

            Action? Outcome()
            {
                try
                {
                    if (poll() is { } result) return Bind(it => source.TrySetResult(it), result);
                    if (ClosedBy is not null) return () => source.TrySetException(ClosedBy);
                    if (!cancellation.IsCancellationRequested) return null;
                    onCancel?.Invoke();
                    return () => source.TrySetCanceled(cancellation);
                }
                catch (Exception fault)
                {
                    return Bind(it => source.TrySetException(it), fault);
                }
            }
        }

        /// <summary>Raises the events, and then completes the tasks. What handlers throw is thrown once all have run.</summary>
        public void Run()
        {
            _hasRun = true;
            Exception? closedBy;
            do
            {
                RunDue();
                closedBy = ClosedBy;
                for (var index = 0; index < _waits.Count; index++)
                {
                    if (_waits[index]()) _waits.RemoveAt(index--);
                }
                RunDue();
            }
            while (ClosedBy != closedBy); // A continuation has disposed of the client.

            if (_faults.Count == 0) return;
            var fault = _faults.Count == 1 ? _faults[0] : new AggregateException(_faults);
            _faults.Clear();
            ExceptionDispatchInfo.Throw(fault);
        }

        /// <summary>A closure is allocated where its variables begin, so callers that seldom need one leave it to this.</summary>
        private static Action Bind<T>(Action<T> action, T argument) => () => action(argument);

        /// <summary>A console program that awaits before anything calls Update() would hang, and not say why.</summary>
        private void FailUnlessRun<T>(TaskCompletionSource<T> source) => Task.Delay(FirstUpdateTimeout).ContinueWith(
            _ => _hasRun || source.TrySetException(new InvalidOperationException(Core.ThreadRule)),
            TaskScheduler.Default);

        private void RunDue()
        {
            while (_due.TryDequeue(out var action))
            {
                try
                {
                    action();
                }
                catch (Exception fault)
                {
                    _faults.Add(fault);
                }
            }
        }
    }
}
