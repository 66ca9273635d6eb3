// The structs of marchland.h. They cross by pointer and are never marshalled, so a bool is one byte, as in C.
#pragma warning disable CS0649 // The library assigns the fields.

using System;
using System.Numerics;

namespace Marchland.Native
{
    internal enum MlResult { Ok, Invalid, Panicked }

    internal enum MlOutputKind { None, Connect, Send, Close, Abort, Fetch, Changes }

    internal readonly unsafe struct MlOutput
    {
        public readonly MlOutputKind Kind;
        public readonly uint Id;
        private readonly byte* _data;
        private readonly nint _size;

        /// <summary>Valid until the next poll.</summary>
        public ReadOnlySpan<byte> Data => new(_data, (int)_size);
    }

    internal readonly unsafe struct MlFrame
    {
        public readonly long Tick;
        public readonly double ServerTime;
        public readonly float RoundTrip, Correction;
        public readonly int Slowdown;
        public readonly OwnPose OwnPose;
        public readonly OwnState Own;
        private readonly MlEntity* _entities;
        private readonly nint _entityCount;
        private readonly float* _resources;
        private readonly nint _resourceCount;

        /// <summary>Both are valid until the next frame.</summary>
        public Span<MlEntity> Entities => new(_entities, (int)_entityCount);
        public Span<float> Resources => new(_resources, (int)_resourceCount);
    }

    internal struct MlEntity
    {
        public int Handle;
        public Vector3 Position;
        public Quaternion Rotation;
        public int Health, MaxHealth;
        public byte Animation, Blend, Emotion, Stance, Behaviour;
    }

    internal struct MlSteering
    {
        public Vector3 Direction;
        public float AimYaw, AimPitch;
        public bool Sprint, Jump;

        public MlSteering(in Steering it) =>
            (Direction, AimYaw, AimPitch, Sprint, Jump) = (it.Direction, it.AimYaw, it.AimPitch, it.Sprint, it.Jump);
    }

    internal struct MlGround
    {
        public float Height, WaterHeight;
        public bool IsInView, IsHole, HasWater;
    }

    internal struct MlHit
    {
        public float Share;
        public Vector3 Normal;
    }

    internal struct MlSolid
    {
        public ulong Model;
        public Vector3 Base;
        public float Height, Radius, HalfWidth, HalfDepth, Yaw, Rise, Scale, Extent;

        public readonly void CopyTo(Solid solid)
        {
            (solid.Model, solid.Base, solid.Height, solid.Radius) = (Model, Base, Height, Radius);
            (solid.HalfWidth, solid.HalfDepth, solid.Yaw) = (HalfWidth, HalfDepth, Yaw);
            (solid.Rise, solid.Scale, solid.Extent) = (Rise, Scale, Extent);
        }
    }
}
