using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Threading;
using System.Threading.Tasks;
using static Marchland.Tests.Check;
using static Marchland.Tests.Play;

namespace Marchland.Tests
{
    internal static class ThreadTests
    {
        public static void WithNoContextEventsAndContinuationsRunWithinUpdate()
        {
            using var client = new Client(Server.Workshop.Url);
            var threads = new HashSet<Thread>();
            client.Ticked += () => threads.Add(Thread.CurrentThread);
            var playing = PlayAsync();
            client.UpdateUntil(() => playing.IsCompleted);
            playing.Wait();
            Equal(Thread.CurrentThread, threads.Single());

            async Task PlayAsync()
            {
                await client.ReadyAsync();
                await client.EmitAsync("echo");
                using var elsewhere = new CancellationTokenSource(millisecondsDelay: 1);
                await FailsAsync<OperationCanceledException>(client.UntilAsync(() => false, elsewhere.Token));
                threads.Add(Thread.CurrentThread);
                await client.LeaveAsync();
            }
        }

        public static void AnAwaitThatNoUpdateCouldEndFailsAndSaysWhy()
        {
            using var client = new Client(Server.Workshop.Url);
            var fault = Throws<InvalidOperationException>(client.ReadyAsync().GetAwaiter().GetResult);
            That(fault.Message.Contains("Update()"));
        }

        public static void TheGameLoopBringsEveryAwaitBackAndPassesOnWhatIsThrown()
        {
            var (thread, client) = (Thread.CurrentThread, default(Client));
            Throws<FormatException>(() => GameLoop.Run(async () =>
            {
                client = await JoinAsync();
                await Task.Delay(1);
                Equal(thread, Thread.CurrentThread);
                throw new FormatException();
            }));
            Equal((ClientStatus.Closed, null), (client!.Status, SynchronizationContext.Current));
        }

        public static async Task AnotherThreadIsTurnedAway()
        {
            var ada = await JoinAsync();
            var calls = new Action[]
            {
                ada.Update, ada.Dispose, () => ada.Steer(default), () => ada.SayAsync("hello"), () => ada.ReadyAsync(),
                () => ada.LeaveAsync(), () => ada.Replica.GroundAt(0, 0), () => ada.Replica.Query(_ => true),
            };
            foreach (var call in calls) await FailsAsync<InvalidOperationException>(Task.Run(call));
            Equal(1, (await ada.EmitAsync("echo", 1)).AsNumber);
        }

        public static void AHandlerThatThrowsHoldsUpNothingElse()
        {
            using var client = new Client(Server.Workshop.Url);
            client.UpdateUntil(() => client.Status == ClientStatus.Ready);
            var tick = client.Tick;
            var next = client.UntilAsync(() => client.Tick > tick);
            client.Ticked += client.Update;
            var fault = Throws<InvalidOperationException>(() => client.UpdateUntil(() => false));
            That(fault.Message.Contains("within itself") && next.IsCompletedSuccessfully);
        }

        public static async Task DisposingInAHandlerFailsWhatIsLeft()
        {
            var ada = await JoinAsync();
            var prayer = ada.CastAsync("prayer");
            ada.Ticked += ada.Dispose;
            await RefusedAsync(ErrorCode.Closed, prayer);
            await RefusedAsync(ErrorCode.Closed, ada.SayAsync("hello"));
            await ada.LeaveAsync();
            ada.Steer(default);
            Throws<ObjectDisposedException>(() => ada.Replica.GroundAt(0, 0));
            Equal(("overworld", null), (ada.Zone.Name, ada.Failure));
        }

        public static async Task DisposingInAContinuationFailsEarlierWaitsToo()
        {
            var ada = await JoinAsync();
            var endless = ada.UntilAsync(() => false);
            await ada.EmitAsync("echo");
            ada.Dispose();
            await RefusedAsync(ErrorCode.Closed, endless);
        }

        public static async Task ASweepsFilterCanNeitherReenterNorUnwindThroughTheCore()
        {
            var ada = await JoinAsync();
            foreach (var misuse in new Action[] { ada.Dispose, ada.Update, () => ada.Replica.GroundAt(0, 0) })
            {
                Throws<InvalidOperationException>(() => SweepAtWall(_ =>
                {
                    misuse();
                    return true;
                }));
            }
            Throws<FormatException>(() => SweepAtWall(_ => throw new FormatException()));
            That(SweepAtWall(_ => true) is not null);

            Hit? SweepAtWall(Func<Solid, bool> filter) => ada.Replica.Sweep(new Vector3(10, 1, -10), new Vector3(30, 1, -10), 0, filter);
        }

        public static void SteadyFramesAllocateNothing()
        {
            using var gateway = new Impostor(Crowd.Play);
            foreach (var url in new[] { gateway.Url, Server.Workshop.Url })
            {
                using var client = new Client(url);
                var (ticks, sum) = (0, Vector3.Zero);
                client.Ticked += () => ticks++;
                client.ResourcesChanged += () => sum.Y += client.Resources["energy"];
                using var query = client.Replica.Query(entity => entity.Kind == EntityKind.Npc);
                _ = client.UntilAsync(() => false);
                Func<Solid, bool> filter = solid => solid.Height > 1;
                client.UpdateUntil(() => client.Status == ClientStatus.Ready);

                // The first ticks warm it up. In the workshop, what other tests have left may still be changing.
                var windows = url == gateway.Url ? 2 : 10;
                That(Enumerable.Range(0, windows).Any(_ => AllocatedInTicks(20) == 0), $"{AllocatedInTicks(1)} bytes a tick at {url}");
                That(client.BytesSent > 200 && sum != Vector3.Zero);

                long AllocatedInTicks(int count)
                {
                    var before = GC.GetAllocatedBytesForCurrentThread();
                    for (var end = ticks + count; ticks < end; Thread.Sleep(2))
                    {
                        client.Steer(new Steering { Direction = new Vector3(ticks % 8 < 4 ? 1 : -1, 0, 0), Sprint = true });
                        client.Update();
                        foreach (var entity in client.Replica.Entities) sum += entity.Position;
                        sum.Y += client.Replica.GroundAt(10, 10) ?? 0;
                        sum.Y += client.Replica.Sweep(new Vector3(10, 1, -10), new Vector3(30, 1, -10), 0.3f, filter)?.Share ?? 0;
                    }
                    return GC.GetAllocatedBytesForCurrentThread() - before;
                }
            }
        }
    }
}
