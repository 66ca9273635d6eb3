using System;
using System.Numerics;
using Marchland.Native;

namespace Marchland
{
    public sealed partial class Client
    {
        /// <summary>What was asked before the login was taken.</summary>
        private Steering _steering;

        private Core WelcomedCore => IsWelcomed ? _core : throw new InvalidOperationException("Await ReadyAsync() first.");

        /// <summary>Holds until the next call, but jumps once. Call it as seldom or as often as you like.</summary>
        public void Steer(Steering steering)
        {
            _core.CheckCaller();
            if (!float.IsFinite(steering.Direction.LengthSquared() + steering.AimYaw + steering.AimPitch))
            {
                throw new ArgumentException("The direction and the aim must be finite.", nameof(steering));
            }
            if (!IsWelcomed) _steering = steering;
            else if (Status != ClientStatus.Closed) _core.Steer(new MlSteering(steering));
        }

        /// <summary>Says where an entity is whose <see cref="Entity.Authority"/> is the character, and does nothing for any other.</summary>
        public void Report(Entity entity, Vector3 position, float yaw)
        {
            if (Status != ClientStatus.Closed && Replica.Entities.Find(entity.Id) is { } own && own.Authority == Character)
            {
                _core.Report(own.Handle, position, yaw);
            }
        }

        /// <summary>What the player steers as it is drawn now, for <see cref="Step"/>.</summary>
        public MoverState GetMoverState() => new()
        {
            Position = OwnPose.Position,
            Yaw = OwnPose.Yaw,
            Motion = new() { Velocity = OwnPose.Velocity, Grounded = OwnPose.IsGrounded, Afloat = OwnPose.IsAfloat },
            MoveSpeed = Own.MoveSpeed,
            Energy = Own.Energy,
            Movement = Movement,
        };

        /// <summary>Works out one tick of movement on the land in view, and moves nothing: as for showing where a jump would end.</summary>
        public MoverState Step(MoverState state, Steering steering) => WelcomedCore.Step(state, new MlSteering(steering));
    }
}
