using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Numerics;
using System.Text.RegularExpressions;
using System.Threading.Tasks;

namespace Marchland.Conformance
{
    /// <summary>The puppet of the C# SDK. ../README.md says what it does.</summary>
    internal static class Puppet
    {
        private static readonly object?[] Nothing = Array.Empty<object>();
        private static Client? s_client;

        private static Client Client => s_client!;

        private static void Main()
        {
            CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
            GameLoop.Run(
                async () =>
                {
                    while (await Task.Run(Console.ReadLine) is { } line)
                    {
                        var words = line.Split(' ');
                        var answered = AnswerAsync(words[0], words[1], words.Skip(2).ToArray());
                        if (words[1] == "connect") await answered;
                    }
                },
                framesPerSecond: 200);
        }

        private static async Task AnswerAsync(string number, string verb, string[] words)
        {
            try
            {
                var answer = Tell(verb, words) ?? await DoAsync(verb, words);
                Console.WriteLine($"{number} ok {string.Join(' ', answer.Select(Spelt))}");
            }
            catch (MarchlandException failure)
            {
                Console.WriteLine($"{number} error {Spelt(failure.Code)}");
            }
            catch (Exception fault)
            {
                Console.Error.WriteLine(fault);
                Environment.Exit(1);
            }
        }

        private static IEnumerable<object?>? Tell(string verb, string[] words) => verb switch
        {
            "status" when Client.Status == ClientStatus.Closed => Words("closed", Client.Failure?.Code ?? ErrorCode.Closed),
            "status" => Words(Client.Status.ToString().ToLowerInvariant()),
            "own" => Words(Client.Own.Position, Client.OwnPose.Position, Client.Own.Handoffs),
            "entity" => Find(words[0]) is { } it ? Words(it.Position, it.Solid is null ? "open" : "solid") : Nothing,
            "value" => Words(Find(words[0])?.GetValue(words[1]).AsText),
            "bag" => Client.Inventory.OrderBy(it => it.Key).Select(it => $"{it.Key}:{Spelt(it.Value)}"),
            "trade" => Client.Trade is { } trade ? Words(trade.Revision).Concat(trade.Theirs) : Nothing,
            "models" => Words(Client.Replica.Geometries.Count),
            "sweep" => Words(Client.Replica.Sweep(Vector(words), Vector(words.Skip(3).ToArray()), Float(words[6]))?.Share),
            "step" => Steps(MoverState.Parse(Convert.FromBase64String(words[0])), words.Skip(1).ToArray()),
            _ => null,
        };

        private static async Task<object?[]> DoAsync(string verb, string[] words)
        {
            switch (verb)
            {
                case "connect":
                    s_client?.Dispose();
                    s_client = new Client(new Gateways(words[0].Split(',')), new Login { Name = words[1], Token = words.Length > 2 ? words[2] : "" });
                    await Client.UntilAsync(() => !Client.Character.IsNone);
                    return Words(Client.Character);
                case "emit": return Words((await Client.EmitAsync(words[0], words[1])).AsText);
                case "steer": Client.Steer(new Steering { Direction = new Vector3(Float(words[0]), 0, Float(words[1])) }); break;
                case "move": await Client.MoveItemsAsync(Int(words[0]), Int(words[1])); break;
                case "drop": await Client.DropItemsAsync(Int(words[0]), Int(words[1])); break;
                case "open-trade": await Client.OpenTradeAsync(EntityId.Parse(words[0])); break;
                case "add-to-trade": await Client.AddToTradeAsync(Int(words[0]), Int(words[1])); break;
                case "confirm-trade": await Client.ConfirmTradeAsync(Int(words[0])); break;
                case "leave": await Client.LeaveAsync(); break;
                default: throw new ArgumentException($"There is no verb {verb}.");
            }
            return Nothing;
        }

        private static IEnumerable<string> Steps(MoverState mover, string[] inputs)
        {
            foreach (var it in inputs.Select(input => input.Split(',')))
            {
                var (yaw, pitch) = (Float(it[3]), Float(it[4]));
                mover = Client.Step(mover, new() { Direction = Vector(it), AimYaw = yaw, AimPitch = pitch, Sprint = it[5] == "1", Jump = it[6] == "1" });
                yield return string.Join(' ', Words(mover.Position, mover.Yaw, mover.Energy, mover.Motion.Velocity).Select(Spelt)).Replace(' ', ',');
            }
        }

        private static string Spelt(object? word) => word switch
        {
            float number => $"{(double)number:R}",
            Vector3 it => $"{Spelt(it.X)} {Spelt(it.Y)} {Spelt(it.Z)}",
            ItemStack stack => $"{stack.Item}:{stack.Quantity}",
            ErrorCode code => Regex.Replace(code.ToString(), @"\B[A-Z]", "_$0").ToUpperInvariant(),
            _ => $"{word}",
        };

        private static object?[] Words(params object?[] words) => words;

        private static Entity? Find(string id) => Client.Replica.Entities.Find(EntityId.Parse(id));

        private static int Int(string word) => int.Parse(word, CultureInfo.InvariantCulture);

        private static float Float(string word) => float.Parse(word, CultureInfo.InvariantCulture);

        private static Vector3 Vector(string[] words) => new(Float(words[0]), Float(words[1]), Float(words[2]));
    }
}
