using System;
using System.Collections.Generic;

namespace Marchland
{
    /// <summary>The entities for which a predicate holds, kept up to date tick by tick until it is disposed.</summary>
    public sealed class EntityQuery : IDisposable
    {
        private readonly HashSet<Entity> _matches = new();
        private readonly List<Entity> _gone = new();
        private readonly EntityList _all;
        private readonly Func<Entity, bool> _predicate;
        private readonly Action<Entity>? _enter, _leave;

        internal EntityQuery(EntityList all, Func<Entity, bool> predicate, Action<Entity>? enter, Action<Entity>? leave) =>
            (_all, _predicate, _enter, _leave) = (all, predicate, enter, leave);

        public IReadOnlyCollection<Entity> Entities => _matches;

        internal bool IsDisposed { get; private set; }

        public void Dispose() => IsDisposed = true;

        /// <summary>Every entity is tried, not only those that changed: a predicate may depend on anything.</summary>
        internal void Refresh()
        {
            _gone.Clear();
            foreach (var entity in _matches)
            {
                if (!entity.IsInView || !_predicate(entity)) _gone.Add(entity);
            }
            foreach (var entity in _gone)
            {
                if (!IsDisposed && _matches.Remove(entity)) _leave?.Invoke(entity);
            }
            foreach (var entity in _all)
            {
                if (!IsDisposed && !_matches.Contains(entity) && _predicate(entity) && _matches.Add(entity)) _enter?.Invoke(entity);
            }
        }
    }
}
