using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Threading.Tasks;
using Marchland.Game;
using static Marchland.Tests.Check;
using static Marchland.Tests.Play;

namespace Marchland.Tests
{
    internal static class ScriptTests
    {
        public static void AValueReadsAsNothingOfAnotherKind()
        {
            var table = Value.Table(("n", 1.5), ("gone", Value.Nil), ("list", Value.List("a", true)));
            Equal("{n = 1.5, list = [a, True]}", table.ToString());
            Equal((1.5, null, true), (table["n"].AsNumber, table["n"].AsText, table["n"]["deeper"]["still"].IsNil));
            That(table["n"] == 1.5 && table["n"] != "1.5" && table["gone"] == Value.Nil);
            Equal((0, 0), (table.Items.Count, table["list"].Fields.Count));
            var reordered = Value.Table(("list", Value.List("a", true)), ("n", 1.5));
            Equal(2, new HashSet<Value> { table, reordered, Value.Table(("list", Value.List("a", false)), ("n", 1.5)) }.Count);
        }

        public static async Task EveryKindOfValueGoesToAScriptAndComesBack()
        {
            var ada = await JoinAsync();
            var nested = Value.List(Value.Table(("at", new Vector3(1, -2.5f, 0)), ("who", ada.Character), ("", "")), Value.List(1, "é"));
            foreach (var value in new Value[] { Value.Nil, false, 0, 0.1, "", Vector3.Zero, ada.Character, nested })
            {
                Equal(value, await ada.EmitAsync("echo", value));
            }
            Equal("not today", (await RefusedAsync(ErrorCode.Refused, ada.EmitAsync("refuse"))).Message);
        }

        public static async Task GeneratedTypesGoToAScriptAndComeBack()
        {
            var ada = await JoinAsync();
            var least = new ParcelRequest { Who = ada.Character, Side = "l" };
            var most = new ParcelRequest
            {
                Flag = true,
                Weight = 0.25,
                Count = -(1L << 40),
                Label = ItemIds.Berries,
                At = Vector3.One,
                Who = ada.Character,
                Side = "r",
                Extra = Value.List(1, "a"),
                Spare = 0,
                Note = "",
                Friend = ada.Character,
                Hand = "l",
                Tags = new List<string> { "x", "y" },
                Grid = new[] { new long[] { 1, 2 }, new long[] { 3 } },
                Places = new Dictionary<string, Vector3> { ["home sweet"] = Vector3.UnitY },
                Inner = new()
                {
                    Depth = 2,
                    Parts = new ParcelRequestInnerPartsItem[] { new() { Name = "a" }, new() { Name = "b", Size = 1.5 } },
                    More = new Dictionary<string, IReadOnlyList<bool>> { ["k"] = new List<bool> { true, false } },
                },
                Class = "c",
                Value_ = 7,
                _2Fast = true,
                ToValue_ = "one",
                ToValue__ = "other",
                Größe = 3,
            };
            var heard = new List<ParcelEvent>();
            using (ada.OnParcel(heard.Add))
            {
                foreach (var sent in new[] { least, most })
                {
                    Equal(sent.ToValue(), (await ada.EmitParcelAsync(sent)).ToValue());
                    Equal(sent.ToValue(), heard[^1].ToValue());
                }
            }
            Equal((null, 1.5, -(1L << 40), 22), (heard[0].Inner, heard[1].Inner?.Parts[1].Size, heard[1].Count, heard[1].ToValue().Fields.Count));

            var names = new List<string>();
            ada.ScriptEventReceived += it => names.Add(it.Name);
            await ada.EmitParcelAsync(least);
            Equal((2, "parcel", true), (heard.Count, names.Single(), await ada.EmitPingAsync()));
            await RefusedAsync(ErrorCode.InvalidValue, ada.EmitParcelAsync(new ParcelRequest { Who = ada.Character, Side = "up" }));
        }

        public static async Task AnEntitysValuesChangeOnTheSameObject()
        {
            var ada = await JoinAsync();
            var values = Value.Table(("hp", 3), ("colour", "red"), ("secret", Value.Table(("pin", 1234))));
            var box = await ada.SpawnAsync(Vector3.UnitX, ("prop", "box"), ("owner", ada.Character), ("values", values));
            await ada.UntilAsync(box.GetSecret);
            Equal((3, "red", 1234, ada.Character), (box.GetHp(), box.GetColour().AsText, box.GetSecret()?.Pin, box.Owner));

            var news = new List<string>();
            ada.Replica.ValueChanged += (entity, name, now, before) => Note(entity, $"{name} {before} to {now}");
            ada.Replica.EntityUpdated += entity => Note(entity, entity.Name);
            ada.Replica.EntityLeft += entity => Note(entity, $"in view: {entity.IsInView}");
            await ChangeAsync("set", Value.Table(("on", box.Id), ("name", "hp"), ("value", 2)));
            await ChangeAsync("set", Value.Table(("on", box.Id), ("name", "colour")));
            await ChangeAsync("rename", Value.Table(("on", box.Id), ("name", "Casket")));
            await ChangeAsync("destroy", box.Id);
            All("hp 3 to 2, colour red to nil, Casket, in view: False", news);
            That(!box.Values.ContainsKey("colour") && !ada.Replica.Entities.Contains(box));

            void Note(Entity entity, string text) => news.AddRange(Enumerable.Repeat(text, entity == box ? 1 : 0));

            Task ChangeAsync(string name, Value data)
            {
                var count = news.Count;
                return Task.WhenAll(ada.EmitAsync(name, data), ada.UntilAsync(() => news.Count > count));
            }
        }
    }
}
