using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net.WebSockets;
using System.Numerics;
using System.Threading;
using System.Threading.Tasks;
using Marchland.Net;
using Marchland.Wire;
using static Marchland.Tests.Check;
using static Marchland.Tests.Play;

namespace Marchland.Tests
{
    internal static class ConnectionTests
    {
        public static async Task ALoginHasTheGameItsCharacterAndTheClockAndItsTokenBringsItBack()
        {
            var ada = new Client(Server.Workshop.Url, new Login { Name = "Ada", Class = "Mage" });
            var statuses = new List<ClientStatus> { ada.Status };
            ada.StatusChanged += (status, _) => statuses.Add(status);
            Throws<InvalidOperationException>(() => ada.SayAsync("too soon"));
            Equal(null, ada.Replica.GroundAt(10, 10));
            await ada.ReadyAsync();

            var self = await ada.SeeAsync(ada.Character);
            Equal((EntityKind.Player, "Ada", "Mage", Faction.Player, 100, 100), (self.Kind, self.Name, self.Asset, self.Faction, self.Health, self.MaxHealth));
            Equal((20, 1, 1, ada.Character), (ada.TickRate, ada.ViewDistance, ada.Slowdown, ada.Possessed));
            Equal((0.05f, 2), (ada.Movement.StepSeconds, ada.Catalogue.ItemDetails["helmet"].Data["tier"].AsNumber));
            await ada.UntilAsync(() => ada.RoundTrip > 0);
            Near(DateTimeOffset.UtcNow.ToUnixTimeMilliseconds() / 1e3, ada.ServerTime, 60);
            That(ada.BytesReceived > ada.BytesSent && ada.BytesSent > 0);

            var moved = ada.MoveItemsAsync(Berries, 7);
            var left = ada.LeaveAsync();
            await RefusedAsync(ErrorCode.Closed, ada.SayAsync("too late"));
            await Task.WhenAll(moved, left);
            All("Connecting, Loading, Ready, Closed", statuses);
            var again = await JoinAsync(new Login { Token = ada.Token });
            Equal((ada.Character, "10 berries"), (again.Character, again.Inventory[7].Spelt()));
        }

        public static async Task AKickClosesTheClientWithItsReason()
        {
            var ada = await JoinAsync();
            _ = ada.EmitAsync("kick");
            Equal("no spitting", (await RefusedAsync(ErrorCode.Kicked, ada.UntilAsync(() => false))).Message);
            Equal((ClientStatus.Closed, ErrorCode.Kicked), (ada.Status, ada.Failure?.Code));
        }

        public static void EveryFormOfUrlLeadsToTheSocket()
        {
            var given = new[] { "http://a:1", "https://a/play/", "ws://a", "wss://a/ws?shard=2#x", "http://a/ws", "ws://[::1]:2/own" };
            All("ws://a:1/ws, wss://a/play/ws, ws://a/ws, wss://a/ws?shard=2, ws://a/ws, ws://[::1]:2/own", new Gateways(given).Sockets);
            foreach (var bad in new[] { "", "localhost:7800", "ftp://a" }) Throws<ArgumentException>(() => _ = new Gateways(bad));
            Throws<ArgumentException>(() => _ = new Gateways());
        }

        public static async Task AGatewayThatTakesNoSocketIsAskedWhy()
        {
            var answers = new (ServerInfo?, ErrorCode)[]
            {
                (null, ErrorCode.Unreachable),
                (new() { Subprotocols = new List<string> { "marchland.v9" } }, ErrorCode.WrongVersion),
                (new() { Subprotocols = new List<string> { "marchland.v1" } }, ErrorCode.Unavailable),
            };
            foreach (var (info, code) in answers)
            {
                using var gateway = new Impostor(null) { Get = path => path == "/info" ? info?.Encode() : null };
                await RefusedAsync(code, new Client(gateway.Url).ReadyAsync());
                await RefusedAsync(code, new Gateways(gateway.Url).ListCharactersAsync("token"));
                await new Client(new Gateways(gateway.Url, Server.Workshop.Url)).ReadyAsync();
            }
        }

        public static async Task TextOrAnEndlessMessageClosesTheClient()
        {
            foreach (var (size, type) in new[] { (1, WebSocketMessageType.Text), (Socket.MaxMessageBytes + 1, WebSocketMessageType.Binary) })
            {
                using var gateway = new Impostor(peer =>
                {
                    peer.Greet();
                    peer.Send(new byte[size], type);
                    peer.Linger();
                });
                await RefusedAsync(ErrorCode.BadMessage, new Client(gateway.Url).UntilAsync(() => false));
            }
        }

        public static void AClientThatIsNotUpdatedDropsItsConnectionAndThenResumes()
        {
            // One field that no client knows.
            var padding = new Writer().Tag(8002).WriteBytes(new byte[1 << 20]).ToArray();
            using ManualResetEventSlim stalled = new(), dropped = new();
            using var gateway = new Impostor(peer =>
            {
                peer.Greet();
                if (dropped.IsSet) peer.Linger();
                try
                {
                    for (stalled.Wait(); ;) peer.Send(padding);
                }
                catch (AggregateException) when (!dropped.IsSet)
                {
                    dropped.Set();
                }
            });
            using var client = new Client(gateway.Url);
            client.UpdateUntil(() => client.Status == ClientStatus.Ready);
            var news = new List<string>();
            client.StatusChanged += (status, failure) => news.Add($"{status} {failure?.Message}");
            stalled.Set();
            dropped.Wait();
            client.UpdateUntil(() => news.Count == 2);
            All("Resuming too many messages were waiting for Update(), Ready ", news);
            That(client.BytesReceived <= MessageQueue.MaxBytes);
        }

        public static async Task WithResumingOffABrokenConnectionClosesTheClient()
        {
            using var gateway = new Impostor(peer => peer.Greet());
            var client = new Client(gateway.Url, new Login { ResumeFor = TimeSpan.Zero });
            That((await RefusedAsync(ErrorCode.Unreachable, client.UntilAsync(() => false))).IsRetryable);
            All("/ws", gateway.Paths);
        }

        public static async Task DisposingSendsTheCloseFrame()
        {
            var closed = new TaskCompletionSource<bool>();
            using var gateway = new Impostor(peer =>
            {
                peer.Greet();
                peer.Linger();
                closed.SetResult(true);
            });
            using (var client = new Client(gateway.Url)) await client.ReadyAsync();
            That(await closed.Task);
        }

        public static async Task SteeringBeforeTheLoginHolds()
        {
            var ada = new Client(Server.Workshop.Url);
            Throws<ArgumentException>(() => ada.Steer(new Steering { AimYaw = float.NaN }));
            ada.Steer(new Steering { Direction = Vector3.UnitX });
            await ada.UntilAsync(() => ada.Own.Position.X > 12);
            That(ada.OwnPose.Velocity.X > 0);
        }

        public static void TheExampleHarvestsInTheDefaultGame()
        {
            using var server = new Server();
            var arguments = $"\"{Path.Combine(AppContext.BaseDirectory, "../../Gather/release/Gather.dll")}\" {server.Url}";
            using var example = Process.Start(new ProcessStartInfo(Program.Runtime, arguments) { RedirectStandardOutput = true, UseShellExecute = false });
            var lines = example.StandardOutput.ReadToEnd().Trim().Split('\n');
            example.WaitForExit();
            That(example.ExitCode == 0 && lines.Last().StartsWith("Harvested ", StringComparison.Ordinal), string.Join('\n', lines));
        }
    }
}
