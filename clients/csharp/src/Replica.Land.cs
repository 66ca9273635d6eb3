using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Marchland.Native;

namespace Marchland
{
    /// <summary>Where a sweep has met a solid.</summary>
    public readonly struct Hit
    {
        internal Hit(float share, Vector3 normal) => (Share, Normal) = (share, normal);

        /// <summary>Of the way, from 0 to 1.</summary>
        public float Share { get; }
        public Vector3 Normal { get; }
    }

    public sealed partial class ChunkObject
    {
        public ObjectId Id { get; internal set; } = new();

        /// <summary>The entry of <see cref="Catalogue.Objects"/> that <see cref="Type"/> names.</summary>
        public ObjectType Kind { get; internal set; } = new();
    }

    public sealed partial class Replica
    {
        /// <summary>The terrain's height, whatever is built on it. Null outside the view.</summary>
        public float? GroundAt(float x, float z) => Ground(new Vector3(x, 0, z)) is { IsInView: true } it ? it.Height : null;

        /// <summary>Whether the terrain is missing there, as at a cave's mouth.</summary>
        public bool IsHoleAt(float x, float z) => Ground(new Vector3(x, 0, z)).IsHole;

        /// <summary>The height of the surface of the water that a position is in or above.</summary>
        public float? WaterAt(Vector3 position) => Ground(position) is { HasWater: true } it ? it.WaterHeight : null;

        /// <summary>Trees, rocks and the like within a distance on the ground plane, nearest first.</summary>
        public IEnumerable<ChunkObject> ObjectsNear(Vector3 point, float distance) => _chunks.Values
            .SelectMany(chunk => chunk.Objects)
            .Where(it => Apart(it.Position, point) <= distance)
            .OrderBy(it => Apart(it.Position, point));

        /// <summary>The solids of chunks and of props that may come within a distance on the ground plane.</summary>
        public IEnumerable<Solid> SolidsNear(Vector3 point, float distance) => _chunks.Values
            .SelectMany(chunk => chunk.Solids)
            .Concat(Entities.Select(entity => entity.Solid).OfType<Solid>())
            .Where(it => Apart(it.Base, point) < ExtentOf(it) + distance)
            .Distinct();

        /// <summary>
        /// Where a line of this thickness first meets a solid, as for a camera. It passes through the terrain, through what
        /// it begins in, and through what the filter turns down. The filter must not keep the solid, or call the client.
        /// </summary>
        public Hit? Sweep(Vector3 from, Vector3 to, float radius = 0, Func<Solid, bool>? filter = null) =>
            _client.IsWelcomed && _core.Sweep(from, to, radius, filter) is { Share: < 1 } it ? new Hit(it.Share, it.Normal) : null;

        private static float Apart(Vector3 a, Vector3 b) => new Vector2(a.X - b.X, a.Z - b.Z).Length();

        private static float ExtentOf(Solid solid) =>
            solid.Model != 0 ? solid.Extent : solid.Radius > 0 ? solid.Radius : new Vector2(solid.HalfWidth, solid.HalfDepth).Length();

        private MlGround Ground(Vector3 position) => _client.IsWelcomed ? _core.Ground(position) : default;
    }
}
