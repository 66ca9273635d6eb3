using System;
using System.Collections.Generic;
using System.Linq;
using System.Net.Http;
using System.Numerics;
using System.Threading.Tasks;
using static Marchland.Tests.Check;
using static Marchland.Tests.Play;

namespace Marchland.Tests
{
    internal static class ViewTests
    {
        public static async Task SteeringMovesThePoseTheEntityAndThenTheServersState()
        {
            var ada = await JoinAsync();
            var self = await ada.SeeAsync(ada.Character);
            await ada.GoAsync(-100, 100);
            ada.Steer(new Steering { Direction = Vector3.UnitX });
            await ada.UntilAsync(() => ada.Own.Velocity.X > 0 && self.Animation != AnimationKind.Idle && ada.Own.Position.X > -98);
            Near(ada.OwnPose.Position, self.Position);
            Near(Vector3.UnitX, Vector3.Transform(Vector3.UnitZ, self.Rotation));
            Near(Math.PI / 2, ada.OwnPose.Yaw, 0.01);
            Near(ada.Own.MoveSpeed, ada.Own.Velocity.X, 0.01);
            That(self.Blend is > 0 and <= 1 && ada.OwnPose.IsGrounded && !ada.OwnPose.IsAfloat && ada.Correction >= 0);
            var own = ada.Own;
            Equal((1, null, null, own.Energy), (own.Teleports, own.HarvestProgress, own.RespawnIn, ada.Resources["energy"]));
            Equal((true, false, false, false), (own.IsGrounded, own.IsSavingPaused, own.IsPossessing, own.IsCarried));

            var jump = new Steering { Jump = true };
            That(ada.Step(ada.GetMoverState(), jump) is { Position: { Y: > 0 }, Motion: { Grounded: false } });
            // It jumps again and again, since a stalled test could miss all of one jump.
            ada.Ticked += () => ada.Steer(jump);
            await ada.UntilAsync(() => ada.Own.Position.Y > 0);
        }

        public static async Task TheLandHasGroundHolesWaterAndSolids()
        {
            var ada = await JoinAsync();
            var land = ada.Replica;
            Equal((0, null), (land.GroundAt(10, 10), land.GroundAt(120, 120)));
            Equal((true, false), (land.IsHoleAt(-16, -16), land.IsHoleAt(10, 10)));
            Equal((-1, null), (land.WaterAt(new Vector3(-16, 0, -16)), land.WaterAt(new Vector3(10, 0, 10))));

            var wall = land.SolidsNear(new Vector3(17, 0, -10), 2).Single();
            var (from, to) = (new Vector3(10, 1, -10), new Vector3(30, 1, -10));
            var hit = land.Sweep(from, to, radius: 0.5f, solid => solid == wall);
            Near(8.5 / 20, hit?.Share, 0.01);
            Near(-Vector3.UnitX, hit!.Value.Normal);
            Equal(null, land.Sweep(from, to, filter: solid => solid != wall));

            var shape = Value.Table(("width", 1), ("depth", 1), ("height", 1));
            var crate = await ada.SpawnAsync(new Vector3(15, 0, 15), ("prop", "crate"), ("solid", shape));
            Equal(crate.Solid, land.SolidsNear(crate.Position, 1).Single());
        }

        public static async Task ChunksAndEntitiesComeAndGoAndAQueryFollowsThem()
        {
            var ada = new Client(Server.Workshop.Url);
            var (chunks, entities, news, zone) = (new HashSet<Chunk>(), new HashSet<Entity>(), new List<string>(), "");
            ada.ZoneChanged += it => zone = it.Name;
            ada.Replica.ChunkEntered += it => chunks.Add(it);
            ada.Replica.ChunkLeft += it => chunks.Remove(it);
            ada.Replica.EntityEntered += it => entities.Add(it);
            ada.Replica.EntityLeft += it => entities.Remove(it);
            await ada.ReadyAsync();
            var flag = await ada.SpawnAsync(Vector3.UnitX, ("prop", "flag"));
            using var query = ada.Replica.Query(it => it.Id == flag.Id, _ => news.Add("enter"), _ => news.Add("leave"));
            Equal(flag, query.Entities.Single());

            await ada.GoAsync(80, -80);
            await ada.UntilAsync(() => ada.Replica.Chunks.ContainsKey((2, -3)) && query.Entities.Count == 0);
            That(zone == "overworld" && chunks.SetEquals(ada.Replica.Chunks.Values) && entities.SetEquals(ada.Replica.Entities));
            query.Dispose();
            await ada.GoAsync(10, 10);
            await ada.SeeAsync(flag.Id);
            All("enter, leave", news);
        }

        public static async Task AModelsGeometryArrivesOnceForAllClients()
        {
            var (ada, arrived) = (new Client(Server.Workshop.Url), default(Geometry));
            ada.Replica.GeometryArrived += it => arrived = it;
            var deck = await ada.UntilAsync(() => arrived);
            Equal(deck.Model, ada.Replica.SolidsNear(new Vector3(-10, 0, 20), 1).Single().Model);
            Equal((2, 2, (255, 0, 0), false), (deck.Triangles.Count, deck.Colliding, deck.Triangles[0].Colour, deck.Triangles[0].IsHidden));
            var (a, b, c) = (deck.Vertices[deck.Triangles[0].A], deck.Vertices[deck.Triangles[0].B], deck.Vertices[deck.Triangles[0].C]);
            Near(16 * Vector3.UnitY, Vector3.Cross(b - a, c - a));
            Near(0.5, ada.Replica.Sweep(new Vector3(-10, 5, 20), new Vector3(-10, 1, 20))?.Share, 0.01);

            var bob = await JoinAsync();
            Equal(deck, await bob.UntilAsync(() => bob.Replica.Geometries.Values.SingleOrDefault()));
        }

        public static async Task AnAssetIsServedAtItsUrl()
        {
            var ada = await JoinAsync();
            using var http = new HttpClient();
            That((await http.GetStringAsync(ada.AssetUrl("sign.json"))).Contains("Onward"));
            Equal(null, ada.AssetUrl("game.toml"));
        }

        public static async Task AnEntityGoesWhereItsAuthorityReportsIt()
        {
            var ada = await JoinAsync();
            var (kite, goal) = (await ada.SpawnAsync(Vector3.UnitX, ("prop", "kite"), ("authority", ada.Character)), new Vector3(14, 3, 10));
            ada.Ticked += () => ada.Report(kite, goal, 0);
            await ada.UntilAsync(() => kite.Position == goal);
            Equal(ada.Character, kite.Authority);
        }

        public static async Task ARiderSteersItsMount()
        {
            var ada = await JoinAsync();
            await ada.GoAsync(-80, -80);
            var mount = await ada.SpawnAsync(Vector3.UnitX, ("npc", "dummy"), ("radius", 0.75), ("height", 2));
            await ada.EmitAsync("ride", mount.Id);
            await ada.UntilAsync(() => ada.Possessed == mount.Id);
            Equal((mount.Id, 0.75f, 2), (ada.Replica.Entities.Find(ada.Character)?.Parent, mount.Radius, mount.Height));
        }

        public static async Task InspectionTellsOfRegions()
        {
            var (ada, regions) = (await JoinAsync(), new List<RegionStatus>());
            ada.Inspected += it => regions.AddRange(it.Regions);
            ada.Inspect(true);
            That((await ada.UntilAsync(() => regions.Find(it => it.Running))).Epoch > 0);
        }
    }
}
