using System;
using System.Collections.Generic;
using System.Linq;
using Marchland.Native;
using Marchland.Wire;

namespace Marchland
{
    public delegate void ValueChangedHandler(Entity entity, string name, Value now, Value before);

    /// <summary>All that is in view.</summary>
    public sealed partial class Replica
    {
        private readonly Dictionary<(int X, int Z), Chunk> _chunks = new();
        private readonly Dictionary<ulong, Geometry> _geometries = new();
        private readonly List<(EntityQuery Query, Action Refresh)> _queries = new();
        private readonly Client _client;
        private readonly Core _core;
        private readonly Dispatcher _dispatcher;

        internal Replica(Client client, Core core, Dispatcher dispatcher) => (_client, _core, _dispatcher) = (client, core, dispatcher);

        public event Action<Entity>? EntityEntered;

        /// <summary>Its description, solid or condition has changed. Moving raises no event.</summary>
        public event Action<Entity>? EntityUpdated;
        public event Action<Entity>? EntityLeft;

        /// <summary>A script value has changed, on an entity that was in view already.</summary>
        public event ValueChangedHandler? ValueChanged;
        public event Action<Chunk>? ChunkEntered;
        public event Action<Chunk>? ChunkLeft;

        /// <summary>It has been harvested, or has grown back.</summary>
        public event Action<ChunkObject>? ObjectChanged;
        public event Action<Geometry>? GeometryArrived;

        public EntityList Entities { get; } = new();
        public IReadOnlyDictionary<(int X, int Z), Chunk> Chunks => _chunks;

        /// <summary>By <see cref="Solid.Model"/>: those that have been in view, and have been downloaded.</summary>
        public IReadOnlyDictionary<ulong, Geometry> Geometries => _geometries;

        /// <summary>Reports the entities that match now, and then, tick by tick, each that begins or ceases to.</summary>
        public EntityQuery Query(Func<Entity, bool> predicate, Action<Entity>? enter = null, Action<Entity>? leave = null)
        {
            _core.CheckCaller();
            var query = new EntityQuery(Entities, predicate, enter, leave);
            query.Refresh();
            _queries.Add((query, query.Refresh));
            return query;
        }

        internal void RefreshQueries()
        {
            _queries.RemoveAll(it => it.Query.IsDisposed);
            foreach (var (_, refresh) in _queries) _dispatcher.Post(refresh);
        }

        internal void Add(Geometry geometry)
        {
            if (_geometries.TryAdd(geometry.Model, geometry)) _dispatcher.Post(GeometryArrived, geometry);
        }

        internal void Apply(Changes changes)
        {
            foreach (var place in changes.ChunksLeft)
            {
                if (_chunks.Remove((place.X, place.Z), out var chunk)) _dispatcher.Post(ChunkLeft, chunk);
            }
            foreach (var chunk in changes.ChunksEntered) Add(chunk);
            foreach (var change in changes.Objects) Apply(change);
            foreach (var entity in changes.Left.Select(Entities.WithHandle).OfType<Entity>())
            {
                Entities.Remove(entity);
                _dispatcher.Post(EntityLeft, entity);
            }
            foreach (var described in changes.Entities) Describe(described.Handle, described.Entity);
            foreach (var change in changes.Values)
            {
                if (Entities.WithHandle(change.Handle) is { } entity) SetValue(entity, change.Name, change.Value);
            }
        }

        private void Add(Chunk chunk)
        {
            foreach (var it in chunk.Objects)
            {
                it.Id = new ObjectId { ChunkX = chunk.X, ChunkZ = chunk.Z, Index = it.Index };
                it.Kind = _client.Catalogue.Objects.ElementAtOrDefault(it.Type) ?? it.Kind;
            }
            _chunks[(chunk.X, chunk.Z)] = chunk;
            _dispatcher.Post(ChunkEntered, chunk);
        }

        private void Apply(ObjectChange change)
        {
            var chunk = _chunks.GetValueOrDefault((change.Id.ChunkX, change.Id.ChunkZ));
            if (chunk?.Objects.FirstOrDefault(it => it.Id == change.Id) is not { } changed) return;
            changed.Depleted = change.Depleted;
            _dispatcher.Post(ObjectChanged, changed);
        }

        private void Describe(int handle, WholeEntity told)
        {
            if (Entities.WithHandle(handle) is { } known)
            {
                known.Describe(told);
                _dispatcher.Post(EntityUpdated, known);
                return;
            }
            var entity = new Entity(handle, told);
            Entities.Add(entity);
            _dispatcher.Post(EntityEntered, entity);
        }

        private void SetValue(Entity entity, string name, Value now)
        {
            var before = entity.GetValue(name);
            entity.SetValue(name, now);
            if (!now.Equals(before)) _dispatcher.Post(() => ValueChanged?.Invoke(entity, name, now, before));
        }
    }
}
