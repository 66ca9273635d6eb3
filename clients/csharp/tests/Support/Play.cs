using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Threading;
using System.Threading.Tasks;

namespace Marchland.Tests
{
    /// <summary>What tests do in the workshop.</summary>
    internal static class Play
    {
        public const int Berries = 0, Helmet = 1, Potions = 2;

        public static async Task<Client> JoinAsync(Login? login = null)
        {
            var client = new Client(Server.Workshop.Url, login);
            await client.ReadyAsync();
            await client.UntilAsync(() => client.Inventory.Count > 0 && client.Replica.Entities.Find(client.Character) is not null);
            return client;
        }

        public static Task<Entity> SeeAsync(this Client client, EntityId id) => client.UntilAsync(() => client.Replica.Entities.Find(id));

        public static async Task<Entity> SpawnAsync(this Client client, Vector3 offset, params (string, Value)[] spec)
        {
            var made = await client.EmitAsync("spawn", Value.Table(spec.Append(("position", client.Own.Position + offset)).ToArray()));
            return await client.SeeAsync(made.AsEntity!.Value);
        }

        public static async Task GoAsync(this Client client, float x, float z)
        {
            await client.EmitAsync("go", new Vector3(x, 0, z));
            await client.UntilAsync(() => client.Own.Position == new Vector3(x, 0, z));
        }

        public static string Spelt(this ItemStack? stack) => $"{stack?.Quantity} {stack?.Item}";

        public static IEnumerable<string> Bag(this Client client) =>
            client.Inventory.OrderBy(it => it.Key).Select(it => $"{it.Key}: {it.Value.Spelt()}");

        /// <summary>A program's own loop, with no SynchronizationContext.</summary>
        public static void UpdateUntil(this Client client, Func<bool> condition)
        {
            for (client.Update(); !condition(); client.Update()) Thread.Sleep(1);
        }
    }
}
