using System;
using System.Numerics;
using System.Runtime.InteropServices;
using Marchland.Wire;

namespace Marchland
{
    /// <summary>What the player asks of what they steer. The default stands still.</summary>
    public struct Steering
    {
        /// <summary>Lengths above 1 on the ground plane count as 1. Y is up, from -1 to 1, for one who swims or flies.</summary>
        public Vector3 Direction { get; set; }
        public float AimYaw { get; set; }
        public float AimPitch { get; set; }
        public bool Sprint { get; set; }

        /// <summary>It happens once.</summary>
        public bool Jump { get; set; }
    }

    /// <summary>Where to draw what the player steers. It is predicted, and so answers <see cref="Client.Steer"/> at once.</summary>
    [StructLayout(LayoutKind.Sequential)] // As MlOwnPose.
    public readonly struct OwnPose
    {
        public Vector3 Position { get; }
        public Vector3 Velocity { get; }
        public float Yaw { get; }
        public bool IsGrounded { get; }
        public bool IsAfloat { get; }
    }

    /// <summary>The character as the server last told it. Times are in seconds.</summary>
    [StructLayout(LayoutKind.Sequential)] // As MlOwnState.
    public readonly struct OwnState
    {
        public Vector3 Position { get; }
        public Vector3 Velocity { get; }
        public float Yaw { get; }
        public float MoveSpeed { get; }
        public float Energy { get; }
        public float Mana { get; }
        public float AttackCooldown { get; }
        public float AbilityCooldown { get; }
        public float StunnedFor { get; }
        private readonly float _harvestProgress, _respawnIn;

        /// <summary>How many times it has passed from one region to another.</summary>
        public int Handoffs { get; }
        public int Teleports { get; }
        public bool IsGrounded { get; }
        public bool IsAfloat { get; }

        /// <summary>The world cannot save just now. Commands are refused, and results wait until it can.</summary>
        public bool IsSavingPaused { get; }

        /// <summary>Steering moves its parent, whose position, velocity, yaw and speed these then are.</summary>
        public bool IsPossessing { get; }

        /// <summary>Steering moves nothing: it has a parent, or an authority.</summary>
        public bool IsCarried { get; }

        /// <summary>From 0 to 1, while it harvests.</summary>
        public float? HarvestProgress => _harvestProgress >= 0 ? _harvestProgress : null;

        /// <summary>While it is dead.</summary>
        public float? RespawnIn => _respawnIn >= 0 ? _respawnIn : null;
    }

    public sealed partial record MoverState
    {
        /// <summary>Reads the protocol's <c>OwnState</c>, as protobuf.</summary>
        public static MoverState Parse(ReadOnlySpan<byte> bytes) => new(new Reader(bytes));
    }
}
