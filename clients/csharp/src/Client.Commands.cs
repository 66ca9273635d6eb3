using System;
using System.Collections.Generic;
using System.Numerics;
using System.Threading;
using System.Threading.Tasks;
using Marchland.Wire;

namespace Marchland
{
    // Each command takes effect exactly once, also across a resume. Its task completes once that is saved, or fails with a
    // MarchlandException. To cancel one that has been sent only ends the wait, but for a harvest and a cast.
    public sealed partial class Client
    {
        private readonly PendingCommands _pending = new();

        /// <summary>Sends an event to the game's scripts, and completes with their reply.</summary>
        public Task<Value> EmitAsync(string name, Value? data = null, CancellationToken cancellation = default) =>
            Send(new() { Emit = new() { Name = name, Data = data ?? Value.Nil } }, it => it.Result?.Reply, cancellation);

        /// <summary>Completes when the harvest has ended, whatever the outcome, and fails if it does not begin.</summary>
        public Task<HarvestEnded> HarvestAsync(ObjectId id, CancellationToken cancellation = default) =>
            Send(new() { StartHarvest = new() { Object = id } }, it => it.Ended, cancellation, () => CancelHarvestAsync());

        public Task<CommandResult> CancelHarvestAsync(CancellationToken cancellation = default) =>
            Send(new() { CancelHarvest = new() }, cancellation);

        /// <summary>Moves a whole stack, swapping it with whatever is in the way.</summary>
        public Task<CommandResult> MoveItemsAsync(int from, int to, CancellationToken cancellation = default) =>
            Send(new() { MoveItems = new() { From = from, To = to } }, cancellation);

        /// <summary>Moves part of a stack to an empty slot.</summary>
        public Task<CommandResult> SplitItemsAsync(int from, int to, int quantity, CancellationToken cancellation = default) =>
            Send(new() { SplitItems = new() { From = from, To = to, Quantity = quantity } }, cancellation);

        /// <summary>Tops up a stack from another of the same item.</summary>
        public Task<CommandResult> MergeItemsAsync(int from, int to, CancellationToken cancellation = default) =>
            Send(new() { MergeItems = new() { From = from, To = to } }, cancellation);

        public Task<CommandResult> UseItemAsync(int slot, CancellationToken cancellation = default) =>
            Send(new() { UseItem = new() { Slot = slot } }, cancellation);

        public Task<CommandResult> DropItemsAsync(int slot, int quantity, CancellationToken cancellation = default) =>
            Send(new() { DropItems = new() { Slot = slot, Quantity = quantity } }, cancellation);

        public Task<CommandResult> PickUpAsync(EntityId groundItem, CancellationToken cancellation = default) =>
            Send(new() { PickUp = new() { Target = groundItem } }, cancellation);

        public Task<CommandResult> GiveItemsAsync(int slot, int quantity, EntityId player, CancellationToken cancellation = default) =>
            Send(new() { GiveItems = new() { Slot = slot, Quantity = quantity, Target = player } }, cancellation);

        /// <summary>From the bag. Unless one is named, into the first of the item's slots that is free, or else its first.</summary>
        public Task<CommandResult> EquipAsync(int slot, string into = "", CancellationToken cancellation = default) =>
            Send(new() { Equip = new() { Items = AsSeen(Inventory, slot, null), Slot = into } }, cancellation);

        public Task<CommandResult> UnequipAsync(string slot, CancellationToken cancellation = default) =>
            Send(new() { Unequip = new() { Slot = slot } }, cancellation);

        /// <summary><see cref="Container"/> then shows it, and follows what others do with it.</summary>
        public Task<CommandResult> OpenContainerAsync(EntityId container, CancellationToken cancellation = default) =>
            Send(new() { OpenContainer = new() { Target = container } }, cancellation);

        public Task<CommandResult> CloseContainerAsync(CancellationToken cancellation = default) =>
            Send(new() { CloseContainer = new() }, cancellation);

        /// <summary>From a slot of the bag: the whole stack, unless a quantity is given.</summary>
        public Task<CommandResult> PutInContainerAsync(int slot, int? quantity = null, CancellationToken cancellation = default) =>
            Send(new() { PutInContainer = new() { Items = AsSeen(Inventory, slot, quantity) } }, cancellation);

        /// <summary>From a slot of the container: the whole stack, unless a quantity is given.</summary>
        public Task<CommandResult> TakeFromContainerAsync(int slot, int? quantity = null, CancellationToken cancellation = default) =>
            Send(new() { TakeFromContainer = new() { Items = AsSeen(Container?.Slots, slot, quantity) } }, cancellation);

        /// <summary>Opens a trade for both players, and completes once the other's side is open.</summary>
        public Task<CommandResult> OpenTradeAsync(EntityId player, CancellationToken cancellation = default) =>
            Send(new() { OpenTrade = new() { Target = player } }, cancellation);

        /// <summary>The items leave the bag, and come back unless the trade is completed.</summary>
        public Task<CommandResult> AddToTradeAsync(int slot, int quantity, CancellationToken cancellation = default) =>
            Send(new() { AddToTrade = new() { Slot = slot, Quantity = quantity } }, cancellation);

        /// <summary>Takes back the stack at this place in <see cref="Trade.Own"/>.</summary>
        public Task<CommandResult> TakeFromTradeAsync(int index, CancellationToken cancellation = default) =>
            Send(new() { TakeFromTrade = new() { Index = index } }, cancellation);

        /// <summary>Pass the revision that the player has looked at, which need not be the latest.</summary>
        public Task<CommandResult> ConfirmTradeAsync(long revision, CancellationToken cancellation = default) =>
            Send(new() { ConfirmTrade = new() { Revision = revision } }, cancellation);

        public Task<CommandResult> CancelTradeAsync(CancellationToken cancellation = default) =>
            Send(new() { CancelTrade = new() }, cancellation);

        /// <summary>It is judged against where the target is drawn.</summary>
        public Task<CommandResult> AttackAsync(EntityId target, CancellationToken cancellation = default) =>
            Send(new() { Attack = new() { Target = target } }, cancellation);

        /// <summary>That of the character's class. With no target, a projectile flies where the player aims, and one heals oneself.</summary>
        public Task<CommandResult> UseAbilityAsync(EntityId target = default, CancellationToken cancellation = default) =>
            Send(new() { UseAbility = new() { Target = target } }, cancellation);

        /// <summary>Uses one of <see cref="Sheet.Abilities"/>, with what its <see cref="Aim"/> needs. It completes at the end of the cast time.</summary>
        public Task<CommandResult> CastAsync(
            string ability, EntityId target = default, Vector3? point = null, Vector3? direction = null, CancellationToken cancellation = default) =>
            Send(
                new() { Cast = new() { Ability = ability, Target = target, Point = point, Direction = direction } },
                it => it.Result,
                cancellation,
                () => CancelCastAsync());

        public Task<CommandResult> CancelCastAsync(CancellationToken cancellation = default) =>
            Send(new() { CancelCast = new() }, cancellation);

        /// <summary>To those who are near, or to the zone.</summary>
        public Task<CommandResult> SayAsync(string text, ChatChannel channel = ChatChannel.Near, CancellationToken cancellation = default) =>
            Send(new() { Say = new() { Channel = channel, Text = text } }, cancellation);

        /// <summary>To a character anywhere in the world.</summary>
        public Task<CommandResult> WhisperAsync(EntityId player, string text, CancellationToken cancellation = default) =>
            Send(new() { Say = new() { Channel = ChatChannel.Whisper, Target = player, Text = text } }, cancellation);

        /// <summary>To the character's party, guild or other channel of <see cref="Sheet.Groups"/>.</summary>
        public Task<CommandResult> SayInGroupAsync(string channel, string text, CancellationToken cancellation = default) =>
            Send(new() { SayInGroup = new() { Group = channel, Text = text } }, cancellation);

        /// <summary>Finds a character anywhere in the world, online or not, whatever the name's case.</summary>
        public Task<FoundPlayer> FindPlayerAsync(string name, CancellationToken cancellation = default) =>
            Send(new() { FindPlayer = new() { Name = name } }, it => it.Result is { } result ? result.Player ?? new() : null, cancellation);

        /// <summary>Says what the player sees in a slot, so that the server refuses rather than move what has taken its place.</summary>
        private static SlotItems AsSeen(IReadOnlyDictionary<int, ItemStack>? stacks, int slot, int? quantity)
        {
            // The server would take 0 for the whole stack.
            if (quantity < 1) throw new ArgumentOutOfRangeException(nameof(quantity), "It must be at least 1.");
            var seen = stacks?.GetValueOrDefault(slot) ?? new ItemStack();
            return new SlotItems { Slot = slot, Quantity = quantity ?? seen.Quantity, Item = seen.Item, Instance = seen.Instance };
        }

        private Task<CommandResult> Send(Command command, CancellationToken cancellation) => Send(command, it => it.Result, cancellation);

        private Task<T> Send<T>(Command command, Func<PendingCommands.Pending, T?> outcome, CancellationToken cancellation, Action? undo = null)
            where T : class
        {
            _core.CheckCaller();
            if (cancellation.IsCancellationRequested) return Task.FromCanceled<T>(cancellation);
            if (_isLeaving || Status == ClientStatus.Closed) return Task.FromException<T>(MarchlandException.Closed());
            if (_pending.IsFull)
            {
                return Task.FromException<T>(new MarchlandException(ErrorCode.LimitExceeded, "too many commands are waiting", isRetryable: true));
            }
            var pending = _pending.Add(WelcomedCore.Command(command), command.StartHarvest?.Object);
            return _dispatcher.Until(
                () => pending.Result?.Refusal is { } refusal ? throw new MarchlandException(refusal) : outcome(pending),
                cancellation,
                undo);
        }
    }
}
