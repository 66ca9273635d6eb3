using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using Marchland.Wire;
using static Marchland.Tests.Check;

namespace Marchland.Tests
{
    internal static class WireTests
    {
        public static void AnIdIsItsBytesInOrder()
        {
            const string Text = "00010203-0405-0607-0809-0a0b0c0d0e0f";
            var id = EntityId.Parse(Text.ToUpperInvariant());
            That(id.ToBytes().SequenceEqual(Enumerable.Range(0, 16).Select(it => (byte)it)));
            Equal((Text, false, true), (id.ToString(), id.IsNone, default(EntityId).IsNone));
            Throws<FormatException>(() => EntityId.Parse("Ada"));
        }

        public static void UnknownFieldsAndEnumValuesArePassedOver()
        {
            var later = new Writer()
                .Tag(800).WriteVarint(-1).Tag(801).WriteFixed64(1).Tag(802).WriteString("new").Tag(805).WriteFloat(1)
                .Tag(8).WriteVarint(99).Tag(34).WriteString("hello");
            var line = new ChatLine(new Reader(later.ToArray()));
            Equal((ChatChannel.Unspecified, "hello"), (line.Channel, line.Text));
        }

        public static void WhatIsCutShortOrEndlesslyDeepIsInvalidData()
        {
            var whole = new Roster { Characters = new RosterEntry[] { new() { Id = Impostor.IdOf(1), Name = "Ada" } } }.Encode();
            // Two bytes at each end are whole fields.
            for (var size = 3; size < whole.Length - 2; size++) Throws<InvalidDataException>(() => _ = new Roster(new Reader(whole.AsSpan(0, size))));
            var deep = Enumerable.Range(0, 200).Aggregate(
                Array.Empty<byte>(),
                (inner, _) => new Writer().Tag(42).WriteBytes(new Writer().Tag(10).WriteBytes(inner).ToArray()).ToArray());
            Throws<InvalidDataException>(() => Value.Read(new Reader(deep)));
        }

        public static async Task RareNewsHasItsEventsAndAHarvestWhoseEndWasMissedEnds()
        {
            var gold = new ItemStack[] { new() { Item = "gold", Quantity = 5 } };
            using var gateway = new Impostor(peer =>
            {
                peer.Greet();
                var harvest = peer.NextCommand().Number;
                var rules = new Rules { ViewDistance = 7, Catalogue = new() { Reach = 9 }, Movement = Impostor.Welcome.Movement };
                peer.Tick(new Update { Rules = rules, Inventory = new() { Waiting = gold } });
                peer.Notify(
                    first: 1,
                    new() { Result = new() { Command = harvest } },
                    new() { Granted = new() { Items = gold } },
                    new() { PortalRefusal = new() { Reason = new() { Code = ErrorCode.Full } } },
                    new() { Missed = new() { Count = 3 } });
                peer.Linger();
            });
            var (client, news) = (new Client(gateway.Url), new List<string>());
            client.RulesChanged += it => news.Add($"reach {it.Reach} view {client.ViewDistance}");
            client.WaitingItemsChanged += it => news.Add($"waiting {it.Single().Spelt()}");
            client.ItemsGranted += it => news.Add($"granted {it.Items.Single().Spelt()}");
            client.PortalRefused += it => news.Add($"portal {it.Reason.Code}");
            client.NoticesMissed += count => news.Add($"missed {count}");
            await client.ReadyAsync();
            Equal(HarvestOutcome.Unspecified, (await client.HarvestAsync(new ObjectId())).Outcome);
            All("reach 9 view 7, waiting 5 gold, granted 5 gold, portal Full, missed 3", news);
            Equal(1, client.WaitingItems.Count);
        }

        public static async Task ADownloadThatIsNoGeometryIsTriedAgain()
        {
            var structure = new Structure { Solid = new() { Model = 0xabc, Scale = 1, Extent = 1 } };
            using var gateway = new Impostor(peer =>
            {
                peer.Greet(new View { Statics = new ChunkStatic[] { new() { Heights = new int[4], Structures = new[] { structure } } } });
                peer.Linger();
            })
            { Get = _ => new byte[5] };
            var client = new Client(gateway.Url + "/world");
            await client.UntilAsync(() => gateway.Paths.Count(path => path == "/world/geometry/0000000000000abc") >= 2);
            Equal(0, client.Replica.Geometries.Count);
        }
    }
}
