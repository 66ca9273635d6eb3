using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Marchland.Wire;
using static Marchland.Tests.Check;
using static Marchland.Tests.Play;

namespace Marchland.Tests
{
    internal static class RosterTests
    {
        public static async Task AGuestMakesPlaysAndDeletesCharactersAndTakesThemToAnIdentity()
        {
            var world = new Gateways(Server.Workshop.Url);
            var info = await world.GetInfoAsync();
            Equal(("Workshop", AuthMode.Both), (info.Game, info.Auth));
            All("Squire, Mage", info.Classes.Select(it => it.Id));

            var guest = await world.CreateGuestAsync();
            Equal(0, guest.Characters.Count);
            var first = (await world.CreateCharacterAsync(guest.Token, "Cy")).Characters[^1];
            var second = (await world.CreateCharacterAsync(guest.Token, "Di", "Mage")).Characters[^1];
            await RefusedAsync(ErrorCode.NameTaken, world.CreateCharacterAsync("", "cy"));
            Equal(second.Id, (await JoinAsync(new Login { Token = guest.Token, Character = second.Id })).Character);
            All("Di", (await world.DeleteCharacterAsync(guest.Token, first.Id)).Characters.Select(it => it.Name));

            var jwt = Server.JwtFor("di");
            Equal(jwt, (await world.AttachIdentityAsync(guest.Token, jwt)).Token);
            All("Mage", (await world.ListCharactersAsync(jwt)).Characters.Select(it => it.Class));
            await RefusedAsync(ErrorCode.InvalidToken, world.ListCharactersAsync(guest.Token));
            Equal(jwt, (await JoinAsync(new Login { Token = jwt })).Token);
        }

        public static async Task AChangeThatMayHaveBeenMadeIsNotTriedOnAnotherGateway()
        {
            using var cut = new Impostor(_ => { });
            var world = new Gateways(cut.Url, Server.Workshop.Url);
            var token = (await world.CreateGuestAsync()).Token;
            That(!(await RefusedAsync(ErrorCode.Unreachable, world.CreateCharacterAsync(token))).IsRetryable);
            Equal(0, (await world.ListCharactersAsync(token)).Characters.Count);
        }

        public static async Task AChangeThatWasTurnedAwayIsTriedOnTheNext()
        {
            using var full = new Impostor(peer =>
            {
                peer.Send(new ServerMessage { Goodbye = new() { Code = ErrorCode.Full, Retryable = true, RetryAfter = 2 } });
                peer.Linger();
            });
            Equal(2, (await RefusedAsync(ErrorCode.Full, new Gateways(full.Url).CreateCharacterAsync(""))).RetryAfter.TotalSeconds);
            Equal(1, (await new Gateways(full.Url, Server.Workshop.Url).CreateCharacterAsync("")).Characters.Count);
        }

        public static async Task AnAnswerThatIsNoRosterIsABadMessage()
        {
            foreach (var answer in new[] { Array.Empty<byte>(), new byte[] { 0x32, 0xff } })
            {
                using var gateway = new Impostor(peer =>
                {
                    peer.Send(answer);
                    peer.Linger();
                });
                await RefusedAsync(ErrorCode.BadMessage, new Gateways(gateway.Url).CreateGuestAsync());
            }
        }

        public static async Task ACallCanBeCancelled()
        {
            using var giveUp = new CancellationTokenSource();
            using var mute = new Impostor(peer =>
            {
                giveUp.Cancel();
                peer.Linger();
            });
            await FailsAsync<OperationCanceledException>(new Gateways(mute.Url).ListCharactersAsync("token", giveUp.Token));
            await FailsAsync<OperationCanceledException>(new Gateways(Server.Workshop.Url).GetInfoAsync(giveUp.Token));
        }
    }
}
