using System;
using System.Collections.Generic;
using Marchland.Wire;

namespace Marchland
{
    // The events of what is in view are on the Replica.
    public sealed partial class Client
    {
        /// <summary>Last in each <see cref="Update"/> that has brought one tick or more.</summary>
        public event Action? Ticked;

        /// <summary>At the login too.</summary>
        public event Action<Zone>? ZoneChanged;

        /// <summary>A new version of the game has changed the catalogue, the view distance or the movement rules.</summary>
        public event Action<Catalogue>? RulesChanged;
        public event Action<IReadOnlyDictionary<int, ItemStack>>? InventoryChanged;
        public event Action<IReadOnlyList<ItemStack>>? WaitingItemsChanged;
        public event Action<IReadOnlyDictionary<string, ItemStack>>? EquipmentChanged;
        public event Action<Trade?>? TradeChanged;
        public event Action<ContainerView?>? ContainerChanged;
        public event Action<Sheet>? SheetChanged;
        public event Action? ResourcesChanged;

        /// <summary>A blow, damage, a death and the like.</summary>
        public event Action<WorldEvent>? EventHappened;

        /// <summary>Whispers too.</summary>
        public event Action<ChatLine>? ChatReceived;
        public event Action<ScriptEvent>? ScriptEventReceived;
        public event Action<HarvestEnded>? HarvestEnded;
        public event Action<TradeEnded>? TradeEnded;
        public event Action<ItemsReceived>? ItemsReceived;
        public event Action<ItemsGranted>? ItemsGranted;
        public event Action<PortalRefusal>? PortalRefused;

        /// <summary>The server has forgotten that many notices. None was a command's result, and their effects stand.</summary>
        public event Action<int>? NoticesMissed;

        /// <summary>After <see cref="Inspect"/>.</summary>
        public event Action<Inspection>? Inspected;

        /// <summary>Listens for the scripts' events of one name, until the result is disposed.</summary>
        public IDisposable OnScriptEvent(string name, Action<Value> listener) => new Subscription(this, name, listener);

        /// <summary>Turns <see cref="Inspected"/> on or off.</summary>
        public void Inspect(bool on) => WelcomedCore.Inspect(on);

        private void Announce(Changes changes)
        {
            foreach (var happened in changes.Events) _dispatcher.Post(EventHappened, happened);
            foreach (var notice in changes.Notices) Announce(notice);
            foreach (var line in changes.Chat) _dispatcher.Post(ChatReceived, line);
            foreach (var sent in changes.ScriptEvents) _dispatcher.Post(ScriptEventReceived, sent);
            if (changes.Inspection is { } inspection) _dispatcher.Post(Inspected, inspection);
        }

        private void Announce(Notice notice)
        {
            switch (notice)
            {
                case { Result: { } result }: _pending.Answer(result); break;
                case { Whisper: { } line }: _dispatcher.Post(ChatReceived, line); break;
                case { TradeEnded: { } ended }: _dispatcher.Post(TradeEnded, ended); break;
                case { Received: { } received }: _dispatcher.Post(ItemsReceived, received); break;
                case { Granted: { } granted }: _dispatcher.Post(ItemsGranted, granted); break;
                case { PortalRefusal: { } refusal }: _dispatcher.Post(PortalRefused, refusal); break;
                case { HarvestEnded: { } ended }:
                    _pending.End(ended);
                    _dispatcher.Post(HarvestEnded, ended);
                    break;
                case { Missed: { } missed }:
                    _dispatcher.Post(() => _pending.EndMissedHarvests(Own.HarvestProgress is not null));
                    _dispatcher.Post(NoticesMissed, missed.Count);
                    break;
            }
        }

        private sealed class Subscription : IDisposable
        {
            private readonly Client _client;
            private readonly string _name;
            private Action<Value>? _listener;

            public Subscription(Client client, string name, Action<Value> listener)
            {
                (_client, _name, _listener) = (client, name, listener);
                client.ScriptEventReceived += Receive;
            }

            public void Dispose()
            {
                _client.ScriptEventReceived -= Receive;
                // Events that have been posted already still come here.
                _listener = null;
            }

            private void Receive(ScriptEvent sent)
            {
                if (sent.Name == _name) _listener?.Invoke(sent.Data);
            }
        }
    }
}
