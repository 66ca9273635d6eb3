using System.Collections.Generic;
using System.Linq;

namespace Marchland
{
    /// <summary>Matches results to their commands, and the ends of harvests to the commands that began them.</summary>
    internal sealed class PendingCommands
    {
        /// <summary>The core takes no more.</summary>
        private const int Max = 1024;

        private readonly Dictionary<long, Pending> _unanswered = new();
        private readonly List<Pending> _harvests = new();

        public bool IsFull => _unanswered.Count >= Max;

        public Pending Add(long number, ObjectId? harvested) => _unanswered[number] = new Pending(harvested);

        public void Answer(CommandResult result)
        {
            // One of an earlier login may come again.
            if (!_unanswered.Remove(result.Command, out var pending)) return;
            pending.Result = result;
            if (pending.Harvested is not null && result.Refusal is null) _harvests.Add(pending);
        }

        public void End(HarvestEnded ended)
        {
            if (_harvests.Find(it => it.Harvested == ended.Object) is not { } harvest) return;
            _harvests.Remove(harvest);
            harvest.Ended = ended;
        }

        /// <summary>The end of a harvest may be among notices that were missed, and would then be awaited for ever.</summary>
        public void EndMissedHarvests(bool isLastGoingOn)
        {
            foreach (var harvest in _harvests.SkipLast(isLastGoingOn ? 1 : 0).ToList()) End(new() { Object = harvest.Harvested! });
        }

        public sealed class Pending
        {
            public Pending(ObjectId? harvested) => Harvested = harvested;

            public ObjectId? Harvested { get; }
            public CommandResult? Result { get; set; }
            public HarvestEnded? Ended { get; set; }
        }
    }
}
