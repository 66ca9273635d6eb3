using System;
using System.Collections.Generic;
using System.Linq;
using Marchland.Native;
using Marchland.Wire;

namespace Marchland
{
    // What the client knows, and how the core's changes bring it up to date. All is empty until the login is taken.
    public sealed partial class Client
    {
        private readonly Dictionary<string, float> _resources = new();
        private readonly Wire.Inventory _belongings = new();
        private MlFrame _frame;
        private string _assetsUrl = "";

        public EntityId Character { get; private set; }

        /// <summary>What steering moves: the character, or its parent while it possesses that.</summary>
        public EntityId Possessed =>
            Own.IsPossessing && Replica.Entities.Find(Character)?.Parent is { IsNone: false } parent ? parent : Character;

        /// <summary>The account's secret: a guest's, to be kept, or the JWT that was given.</summary>
        public string Token { get; private set; }
        public int TickRate { get; private set; }

        /// <summary>In chunks, in each direction.</summary>
        public int ViewDistance { get; private set; }
        public Catalogue Catalogue { get; private set; } = new();

        /// <summary>Those of what the player steers: the game's, or its own.</summary>
        public MovementRules Movement { get; private set; } = new();
        public Zone Zone { get; private set; } = new();

        public OwnState Own => _frame.Own;
        public OwnPose OwnPose => _frame.OwnPose;

        /// <summary>By slot, those of the bag that are not empty.</summary>
        public IReadOnlyDictionary<int, ItemStack> Inventory { get; private set; } = Empty<int, ItemStack>.Map;

        /// <summary>What a grant or a trade has brought, until the bag has room.</summary>
        public IReadOnlyList<ItemStack> WaitingItems => _belongings.Waiting;

        /// <summary>By slot.</summary>
        public IReadOnlyDictionary<string, ItemStack> Equipment => _belongings.Equipment;

        /// <summary>The one that is open. Each change makes a new object.</summary>
        public Trade? Trade => _belongings.Trade;

        /// <summary>The one that is open. Each change makes a new object.</summary>
        public ContainerView? Container => _belongings.Container;

        /// <summary>The character's stats, abilities and chat groups.</summary>
        public Sheet Sheet { get; private set; } = new();

        /// <summary>How much the character has of each, mana and energy included.</summary>
        public IReadOnlyDictionary<string, float> Resources => _resources;

        /// <summary>Of the latest update.</summary>
        public long Tick => _frame.Tick;

        /// <summary>The cluster's clock in this frame, in seconds.</summary>
        public double ServerTime => _frame.ServerTime;

        /// <summary>In seconds, of the latest ping.</summary>
        public float RoundTrip => _frame.RoundTrip;

        /// <summary>By how many metres the prediction was off, at the latest update.</summary>
        public float Correction => _frame.Correction;

        /// <summary>Far entities are told up to this many times less often than usual, to keep within the byte budget.</summary>
        public int Slowdown => Math.Max(1, _frame.Slowdown);

        /// <summary>Of messages, over all connections.</summary>
        public long BytesReceived => _transport.BytesReceived;
        public long BytesSent => _transport.BytesSent;

        internal bool IsWelcomed { get; private set; }

        /// <summary>The seconds until an ability can be used again; 0 if it is ready.</summary>
        public double Cooldown(string ability) => Sheet.ReadyAt.TryGetValue(ability, out var at) ? Math.Max(0, at - ServerTime) : 0;

        /// <summary>Where to download a file of the game's <c>assets</c> folder, whose bytes there never change. Null if it has none such.</summary>
        public Uri? AssetUrl(string path) => Catalogue.Assets.TryGetValue(path, out var name) ? new Uri(_assetsUrl + name) : null;

        private void Apply(Changes changes)
        {
            if (changes.Welcome is { } welcome) Apply(welcome);
            if (changes.AssetsUrl.Length > 0) _assetsUrl = changes.AssetsUrl;
            if (changes.Rules is { } rules)
            {
                (ViewDistance, Catalogue) = (rules.ViewDistance, rules.Catalogue);
                _resources.Clear();
                _dispatcher.Post(RulesChanged, Catalogue);
            }
            if (changes.Zone is { } zone) _dispatcher.Post(ZoneChanged, Zone = zone);
            Replica.Apply(changes);
            if (changes.Inventory is { } belongings) Apply(belongings);
            if (changes.Sheet is { } sheet) _dispatcher.Post(SheetChanged, Sheet = sheet);
            Movement = changes.Movement ?? Movement;
            Announce(changes);
            if (changes.Status != Wire.Status.Unspecified) Apply(changes.Status, changes.Failure);
        }

        private void Apply(Welcome welcome)
        {
            IsWelcomed = true;
            (Character, TickRate, ViewDistance) = (welcome.Character, welcome.TickRate, welcome.ViewDistance);
            (Catalogue, Movement) = (welcome.Catalogue, welcome.Movement ?? Movement);
            if (welcome.Token.Length > 0) Token = welcome.Token;
            _dispatcher.Post(ZoneChanged, Zone = welcome.Zone);
            Steer(_steering);
        }

        /// <summary>The server tells all when any has changed. A part that has not keeps its object, and raises no event.</summary>
        private void Apply(Wire.Inventory told)
        {
            var slots = new Dictionary<int, ItemStack>();
            foreach (var slot in told.Slots) slots[slot.Index] = slot.Stack;
            _dispatcher.Post(InventoryChanged, Inventory = slots);
            if (Differs(it => new() { Waiting = it.Waiting })) _dispatcher.Post(WaitingItemsChanged, _belongings.Waiting = told.Waiting);
            if (Differs(it => new() { Trade = it.Trade })) _dispatcher.Post(TradeChanged, _belongings.Trade = told.Trade);
            if (Differs(it => new() { Equipment = it.Equipment })) _dispatcher.Post(EquipmentChanged, _belongings.Equipment = told.Equipment);
            if (Differs(it => new() { Container = it.Container })) _dispatcher.Post(ContainerChanged, _belongings.Container = told.Container);

            bool Differs(Func<Wire.Inventory, Wire.Inventory> part) => !part(told).Encode().SequenceEqual(part(_belongings).Encode());
        }

        private void Apply(in MlFrame frame)
        {
            var hasTicked = frame.Tick != Tick;
            _frame = frame;
            Replica.Entities.Draw(frame.Entities);
            if (!hasTicked) return;
            var hasChanged = false;
            for (var index = 0; index < Math.Min(frame.Resources.Length, Catalogue.Resources.Count); index++)
            {
                var (id, amount) = (Catalogue.Resources[index].Id, frame.Resources[index]);
                hasChanged |= !_resources.TryGetValue(id, out var before) || before != amount;
                _resources[id] = amount;
            }
            if (hasChanged && ResourcesChanged is not null) _dispatcher.Post(ResourcesChanged);
            Replica.RefreshQueries();
            if (Ticked is not null) _dispatcher.Post(Ticked);
        }
    }
}
