using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;
using Marchland.Native;
using Marchland.Net;

namespace Marchland
{
    /// <summary>A model's triangles. Scale them by the solid's <c>Scale</c>, turn them by <c>Yaw</c>, and put them at <c>Base</c>.</summary>
    public sealed class Geometry
    {
        private const int HeaderBytes = 12, VertexBytes = 12, TriangleBytes = 16;

        /// <summary>For one try. A level of 500,000 triangles takes that long at 1 Mbit/s.</summary>
        private static readonly TimeSpan FetchTimeout = TimeSpan.FromMinutes(2);

        /// <summary>By model. The clients of a process share one for as long as any of them has it.</summary>
        private static readonly ConcurrentDictionary<ulong, WeakReference<Geometry>> Cache = new();

        private Geometry(byte[] bytes)
        {
            Api.ml_geometry_new(bytes, bytes.Length, out var handle).Check();
            (Handle, Model) = (handle, Api.ml_geometry_model(handle));
            // The core has checked the layout: the counts of vertices and of both kinds of triangle, and then those.
            var counts = MemoryMarshal.Cast<byte, int>(bytes.AsSpan(0, HeaderBytes));
            var (vertexBytes, triangleBytes) = (VertexBytes * counts[0], TriangleBytes * (counts[1] + counts[2]));
            Vertices = MemoryMarshal.Cast<byte, Vector3>(bytes.AsSpan(HeaderBytes, vertexBytes)).ToArray();
            Triangles = MemoryMarshal.Cast<byte, Triangle>(bytes.AsSpan(HeaderBytes + vertexBytes, triangleBytes)).ToArray();
            Colliding = counts[1];
        }

        /// <summary>As in <see cref="Solid.Model"/>.</summary>
        public ulong Model { get; }
        public IReadOnlyList<Vector3> Vertices { get; }
        public IReadOnlyList<Triangle> Triangles { get; }

        /// <summary>So many triangles, from the first, collide. The rest are scenery.</summary>
        public int Colliding { get; }

        internal GeometryHandle Handle { get; }

        /// <summary>Null if it fails. The core then asks again.</summary>
        internal static async Task<Geometry?> FetchAsync(Uri url, CancellationToken cancellation)
        {
            var model = ulong.Parse(url.Segments[^1], NumberStyles.HexNumber, CultureInfo.InvariantCulture);
            if (Cache.TryGetValue(model, out var cached) && cached.TryGetTarget(out var shared)) return shared;
            try
            {
                var geometry = new Geometry(await Http.GetAsync(url, FetchTimeout, cancellation).ConfigureAwait(false));
                Cache[geometry.Model] = new WeakReference<Geometry>(geometry);
                return geometry.Model == model ? geometry : null;
            }
            catch (Exception cause) when (cause is MarchlandException or ArgumentException or OperationCanceledException)
            {
                return null;
            }
        }
    }

    /// <summary>Three indices into <see cref="Geometry.Vertices"/>, anticlockwise from the front.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Triangle
    {
        public int A { get; }
        public int B { get; }
        public int C { get; }
        private readonly int _attributes;

        /// <summary>In sRGB.</summary>
        public (byte Red, byte Green, byte Blue) Colour => ((byte)_attributes, (byte)(_attributes >> 8), (byte)(_attributes >> 16));

        /// <summary>It only collides: do not draw it.</summary>
        public bool IsHidden => (_attributes & (1 << 24)) != 0;
    }
}
