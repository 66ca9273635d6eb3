using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using Marchland.Wire;

namespace Marchland.Tests
{
    /// <summary>1,000 NPCs in 25 chunks, every one of which walks and turns in every tick.</summary>
    internal static class Crowd
    {
        public const int Size = Chunks * PerChunk;

        private const int Side = 5, Chunks = Side * Side, PerChunk = 40, SlotsInGroup = 27;

        public static void Play(Impostor.Peer peer)
        {
            var keys = Enumerable.Range(0, Chunks).ToList();
            peer.Greet(new View
            {
                Statics = keys.ConvertAll(key => new ChunkStatic { Key = key, X = ChunkX(key), Z = ChunkZ(key), Heights = new int[4] }),
                Snapshots = keys.ConvertAll(key => new ChunkSnapshot { Key = key, Occupants = Occupants(key) }),
            });
            var clock = Stopwatch.StartNew();
            for (var tick = 1; ; tick++)
            {
                var view = new View { Motion = keys.SelectMany(key => Motion(key, tick)).ToList() };
                while (clock.Elapsed.TotalSeconds * Impostor.Welcome.TickRate < tick) Thread.Sleep(1);
                peer.Tick(new Update(), view);
            }
        }

        private static int ChunkX(int key) => (key % Side) - (Side / 2);

        private static int ChunkZ(int key) => (key / Side) - (Side / 2);

        private static List<Occupant> Occupants(int key) => Enumerable.Range(0, PerChunk).Select(slot => new Occupant
        {
            Slot = slot,
            Entity = new()
            {
                Id = Impostor.IdOf(1 + (key * PerChunk) + slot),
                Description = new() { Kind = EntityKind.Npc, Name = "Walker" },
                Pose = new() { X = 64 * ((50 * ChunkX(key)) + slot), Z = 64 * ((50 * ChunkZ(key)) + slot) },
                Health = new() { Current = 100, Max = 100 },
            },
        }).ToList();

        /// <summary>A block of <c>View.motion</c>. They pace to and fro, at 3 m/s.</summary>
        private static IEnumerable<int> Motion(int key, int tick)
        {
            var zigzagStep = tick / 20 % 2 == 0 ? 14 : 13;
            yield return key;
            for (var left = PerChunk; left > 0; left -= SlotsInGroup)
            {
                var slots = Math.Min(left, SlotsInGroup);
                yield return (((1 << slots) - 1) << 1) | (left > slots ? 1 : 0);
                var entry = new[] { 0b11, tick % 256, zigzagStep, zigzagStep };
                foreach (var number in Enumerable.Repeat(entry, slots).SelectMany(it => it)) yield return number;
            }
        }
    }
}
