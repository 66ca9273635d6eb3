using System;
using System.Linq;
using System.Numerics;
using Marchland;

GameLoop.Run(async () =>
{
    using var client = new Client(args.FirstOrDefault() ?? "http://127.0.0.1:7800");
    await client.ReadyAsync();
    var name = client.Replica.Entities.Find(client.Character)?.Name;
    Console.WriteLine($"{name} is in {client.Zone.Name}, and sees {client.Replica.Entities.Count} entities");

    // Run south, out of town, until something grows within reach.
    client.Steer(new Steering { Direction = Vector3.UnitZ, Sprint = true });
    var found = await client.UntilAsync(() => client.Replica.ObjectsNear(client.OwnPose.Position, 4).FirstOrDefault(it => !it.Depleted));
    client.Steer(default);
    await client.UntilAsync(() => client.Own.Velocity.Z == 0);

    var harvest = await client.HarvestAsync(found.Id);
    Console.WriteLine(harvest.Items is { } items ? $"Harvested {items.Quantity} {items.Item}" : $"The harvest ended: {harvest.Outcome}");
    await client.LeaveAsync();
});
