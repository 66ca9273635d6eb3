using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;

namespace Marchland.Tests
{
    /// <summary>Times <see cref="Client.Update"/> while a <see cref="Crowd"/> comes over a real socket.</summary>
    internal static class Benchmark
    {
        private const int WarmUpTicks = 100, Ticks = 300;

        public static int Run()
        {
            Console.WriteLine($"{Program.Runtime}, {Crowd.Size} moving entities, median (99th percentile) in ms:");
            // Between a game's frames, other work empties the processor's caches.
            Measure("60 frames a second", () => Thread.Sleep(16));
            Measure("back to back", () => { });
            return 0;
        }

        private static void Measure(string pace, Action pause)
        {
            using var gateway = new Impostor(Crowd.Play);
            using var client = new Client(gateway.Url);
            var (withMessage, without) = (new List<double>(), new List<double>());
            for (; client.Tick < WarmUpTicks + Ticks && client.Failure is null; pause())
            {
                var (tick, start) = (client.Tick, Stopwatch.GetTimestamp());
                client.Update();
                var milliseconds = 1e3 * (Stopwatch.GetTimestamp() - start) / Stopwatch.Frequency;
                if (tick >= WarmUpTicks) (client.Tick == tick ? without : withMessage).Add(milliseconds);
            }
            Check.Equal((null, Crowd.Size), (client.Failure, client.Replica.Entities.Count));
            Console.WriteLine($"  {pace,-20}a frame with a message {Figures(withMessage)}, with none {Figures(without)}");
        }

        private static string Figures(List<double> times)
        {
            var sorted = times.OrderBy(time => time).ToList();
            return $"{sorted[sorted.Count / 2]:F2} ({sorted[sorted.Count * 99 / 100]:F2})";
        }
    }
}
