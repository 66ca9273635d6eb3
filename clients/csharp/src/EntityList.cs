using System;
using System.Collections;
using System.Collections.Generic;
using Marchland.Native;

namespace Marchland
{
    /// <summary>The entities in view, in no order. A <c>foreach</c> over it allocates nothing.</summary>
    public sealed class EntityList : IReadOnlyList<Entity>
    {
        private readonly List<Entity> _all = new();
        private readonly Dictionary<EntityId, Entity> _byId = new();
        private Entity?[] _byHandle = new Entity?[256];

        internal EntityList() { }

        public int Count => _all.Count;

        public Entity this[int index] => _all[index];

        /// <summary>Null if it is not in view.</summary>
        public Entity? Find(EntityId id) => _byId.GetValueOrDefault(id);

        public List<Entity>.Enumerator GetEnumerator() => _all.GetEnumerator();

        IEnumerator<Entity> IEnumerable<Entity>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        internal Entity? WithHandle(int handle) => handle < _byHandle.Length ? _byHandle[handle] : null;

        internal void Add(Entity entity)
        {
            if (entity.Handle >= _byHandle.Length) Array.Resize(ref _byHandle, 2 * entity.Handle);
            (entity.Index, _byHandle[entity.Handle], _byId[entity.Id]) = (Count, entity, entity);
            _all.Add(entity);
        }

        internal void Remove(Entity entity)
        {
            var last = _all[^1];
            (_all[entity.Index], last.Index) = (last, entity.Index);
            _all.RemoveAt(Count - 1);
            _byId.Remove(entity.Id);
            (entity.Index, _byHandle[entity.Handle]) = (-1, null);
        }

        internal void Draw(Span<MlEntity> frame)
        {
            foreach (ref readonly var drawn in frame) WithHandle(drawn.Handle)?.Draw(drawn);
        }
    }
}
