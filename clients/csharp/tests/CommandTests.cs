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
    internal static class CommandTests
    {
        public static async Task ItemsAreSortedDroppedPickedUpAndGiven()
        {
            var (ada, bob) = (await JoinAsync(), await JoinAsync());
            var (bag, received) = (ada.Inventory, default(ItemsReceived));
            ada.InventoryChanged += now => bag = now;
            bob.ItemsReceived += it => received = it;
            await Task.WhenAll(ada.SplitItemsAsync(Berries, 5, 4), ada.MoveItemsAsync(5, 6));
            All("0: 6 berries, 1: 1 helmet, 2: 3 potion, 6: 4 berries", ada.Bag());
            await ada.MergeItemsAsync(6, Berries);

            var pile = await ada.SeeAsync((await ada.DropItemsAsync(Berries, 3)).GroundItem);
            Equal((EntityKind.GroundItem, "berries", 3, ada.Character), (pile.Kind, pile.Asset, pile.Quantity, pile.Source));
            Equal("3 berries", (await ada.PickUpAsync(pile.Id)).Items.Spelt());
            await ada.GiveItemsAsync(Berries, 2, bob.Character);
            await bob.UntilAsync(() => received);
            Equal((ada.Character, "2 berries", "8 berries"), (received!.From, received.Items.Spelt(), bag[Berries].Spelt()));
            await RefusedAsync(ErrorCode.InvalidSlot, ada.UseItemAsync(-1));
        }

        public static async Task EquipmentAndEffectsChangeTheSheetAndTheCondition()
        {
            var ada = await JoinAsync();
            var (self, worn, strength) = (await ada.SeeAsync(ada.Character), new List<int>(), 0f);
            ada.EquipmentChanged += now => worn.Add(now.Count);
            ada.SheetChanged += sheet => strength = sheet.Stats["strength"];
            await RefusedAsync(ErrorCode.NotEquippable, ada.EquipAsync(Helmet, "foot"));
            await ada.EquipAsync(Helmet);
            Equal(("1 helmet", 12, 12), (ada.Equipment["head"].Spelt(), ada.Sheet.Stats["strength"], strength));

            await ada.UseItemAsync(Potions);
            var haste = await ada.UntilAsync(() => self.Condition?.Effects.SingleOrDefault());
            Near(600, haste.EndsAt - ada.ServerTime, 60);
            Equal("helmet", self.Condition!.Equipment["head"]);
            await ada.UnequipAsync("head");
            All("1, 0", worn);
        }

        public static async Task AContainerTakesOnlyWhatThePlayerSawInTheSlot()
        {
            var ada = await JoinAsync();
            var counts = new List<int?>();
            ada.ContainerChanged += now => counts.Add(now?.Slots.Count);
            await ada.OpenContainerAsync((await ada.SpawnAsync(Vector3.UnitX, ("prop", "chest"), ("container", 2))).Id);
            await ada.UntilAsync(() => ada.Container);
            await ada.PutInContainerAsync(Berries, 4);
            await ada.UntilAsync(() => ada.Container!.Slots.Count > 0);
            Equal("4 berries", (await ada.TakeFromContainerAsync(0)).Items.Spelt());
            Throws<ArgumentOutOfRangeException>(() => ada.PutInContainerAsync(Berries, 0));

            _ = ada.MoveItemsAsync(Berries, Potions);
            await RefusedAsync(ErrorCode.InvalidSlot, ada.PutInContainerAsync(Berries, 1));
            await ada.CloseContainerAsync();
            All("0, 1, 0, ", counts);
        }

        public static async Task ATradeIsCompletedOrCancelled()
        {
            var (ada, bob) = (await JoinAsync(), await JoinAsync());
            var (shown, ends) = (default(Trade), new List<TradeEnded>());
            bob.TradeChanged += now => shown = now;
            bob.TradeEnded += ends.Add;
            await ada.OpenTradeAsync(bob.Character);
            await Task.WhenAll(ada.AddToTradeAsync(Helmet, 1), ada.AddToTradeAsync(Berries, 5), ada.TakeFromTradeAsync(0));
            await bob.UntilAsync(() => shown?.Theirs.Select(Play.Spelt).SequenceEqual(ada.Trade!.Own.Select(Play.Spelt)) == true);
            Near(bob.ServerTime, shown!.ExpiresAt, 3600);
            await ada.ConfirmTradeAsync(ada.Trade!.Revision);
            await bob.ConfirmTradeAsync(shown.Revision);
            await ada.UntilAsync(() => ada.Trade is null && ends.Count == 1);
            Equal((TradeOutcome.Completed, "5 berries", null), (ends[0].Outcome, ends[0].Received.Single().Spelt(), shown));

            await bob.OpenTradeAsync(ada.Character);
            await bob.CancelTradeAsync();
            Equal(TradeOutcome.Cancelled, (await bob.UntilAsync(() => ends.ElementAtOrDefault(1))).Outcome);
        }

        public static async Task BlowsAndAbilitiesReachWhatTheyAreAimedAt()
        {
            var ada = await JoinAsync();
            await ada.GoAsync(80, 80);
            var (dummy, hits, stamina) = (await ada.SpawnAsync(2 * Vector3.UnitZ, ("npc", "dummy")), 0, 0f);
            ada.EventHappened += it => hits += it.Kind == EventKind.Damaged && it.Subject == dummy.Id ? 1 : 0;
            ada.ResourcesChanged += () => stamina = ada.Resources["stamina"];
            Equal((NpcBehaviour.Idle, Stance.Idle, Emotion.Neutral, 0), (dummy.Behaviour, dummy.Stance, dummy.Emotion, ada.Cooldown("bolt")));

            await Task.WhenAll(
                ada.AttackAsync(dummy.Id),
                ada.CastAsync("bolt", dummy.Id),
                ada.CastAsync("blast", point: dummy.Position),
                ada.CastAsync("beam", direction: Vector3.UnitZ));
            await ada.UntilAsync(() => hits == 4 && stamina == 70 && dummy.Health <= 85);
            Near(600, ada.Cooldown("bolt"), 60);
            await RefusedAsync(ErrorCode.CoolingDown, ada.CastAsync("bolt", dummy.Id));
            await RefusedAsync(ErrorCode.NotUsable, ada.UseAbilityAsync(dummy.Id));
        }

        public static async Task CancellingATokenEndsACast()
        {
            var ada = await JoinAsync();
            var self = await ada.SeeAsync(ada.Character);
            using var giveUp = new CancellationTokenSource();
            var prayer = ada.CastAsync("prayer", cancellation: giveUp.Token);
            await ada.UntilAsync(() => self.Condition?.Cast);
            giveUp.Cancel();
            await FailsAsync<OperationCanceledException>(prayer);
            await RefusedAsync(ErrorCode.NotCasting, ada.CancelCastAsync());

            await FailsAsync<OperationCanceledException>(ada.DropItemsAsync(Berries, 1, giveUp.Token));
            await ada.EmitAsync("echo");
            Equal("10 berries", ada.Inventory[Berries].Spelt());
        }

        public static async Task AHarvestEndsWithItsOutcomeOrItsToken()
        {
            var ada = await JoinAsync();
            var (near, ends, changed) = (ada.Replica.ObjectsNear(new Vector3(10, 0, 10), 5).ToList(), new List<HarvestOutcome>(), default(ChunkObject));
            All("bush, oak", near.Select(it => it.Kind.Id));
            ada.HarvestEnded += it => ends.Add(it.Outcome);
            ada.Replica.ObjectChanged += it => changed = it;
            Equal("1 berries", (await ada.HarvestAsync(near[0].Id)).Items.Spelt());
            That(await ada.UntilAsync(() => changed) == near[0] && near[0].Depleted);
            await RefusedAsync(ErrorCode.Depleted, ada.HarvestAsync(near[0].Id));

            using var giveUp = new CancellationTokenSource();
            var felling = ada.HarvestAsync(near[1].Id, giveUp.Token);
            await ada.UntilAsync(() => ada.Own.HarvestProgress > 0);
            giveUp.Cancel();
            await FailsAsync<OperationCanceledException>(felling);
            await RefusedAsync(ErrorCode.NotHarvesting, ada.CancelHarvestAsync());
            All("Completed, Cancelled", ends);
        }

        public static async Task ChatReachesEachChannel()
        {
            var (ada, bob) = (await JoinAsync(), await JoinAsync(new Login { Name = "Bob Smith" }));
            var lines = new List<string>();
            bob.ChatReceived += line => lines.Add($"{line.Channel} {line.Text}");
            var found = await ada.FindPlayerAsync("bob smith");
            Equal((bob.Character, "Bob Smith", true), (found.Id, found.Name, found.Online));
            await Task.WhenAll(ada.EmitAsync("party", "red"), bob.EmitAsync("party", "red"));
            await Task.WhenAll(
                ada.SayAsync("héllo"), ada.SayAsync("all", ChatChannel.Zone), ada.WhisperAsync(found.Id, "psst"), ada.SayInGroupAsync("party", "us"));
            await bob.UntilAsync(() => lines.Count == 4);
            All("Group us, Near héllo, Whisper psst, Zone all", lines.OrderBy(line => line, StringComparer.Ordinal));
        }

        public static async Task WhatIsTooLargeOrNotFiniteIsRefusedAndTheConnectionStays()
        {
            var ada = await JoinAsync();
            var (statuses, tooLong) = (new List<ClientStatus>(), new string('x', 40_000));
            ada.StatusChanged += (status, _) => statuses.Add(status);
            await RefusedAsync(ErrorCode.InvalidValue, ada.EmitAsync("echo", tooLong));
            await RefusedAsync(ErrorCode.InvalidValue, ada.EmitAsync("echo", double.NaN));
            await RefusedAsync(ErrorCode.InvalidText, ada.SayAsync(tooLong));
            await RefusedAsync(ErrorCode.NoSuchTarget, ada.FindPlayerAsync(tooLong));
            await FailsAsync<MarchlandException>(ada.CastAsync("blast", point: new Vector3(float.NaN)));
            Throws<ArgumentException>(() => ada.EmitAsync("echo", Enumerable.Range(0, 100_000).Aggregate(Value.Nil, (inner, _) => Value.List(inner))));

            for (var count = 0; count < 1024; count++) _ = ada.CancelCastAsync();
            That((await RefusedAsync(ErrorCode.LimitExceeded, ada.CancelCastAsync())).IsRetryable);
            All("", statuses);
        }
    }
}
