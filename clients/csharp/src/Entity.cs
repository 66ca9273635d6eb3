using System.Collections.Generic;
using System.Numerics;
using Marchland.Native;
using Marchland.Wire;

namespace Marchland
{
    public enum AnimationKind { Idle, Walk, Run, Air, Harvest, Dead, Stunned, Cast, Defend, Sneak, Swim, Fly }

    /// <summary>A player, an NPC or a thing. It is the same object for as long as it is in view, through a resume too.</summary>
    public sealed class Entity
    {
        private WholeEntity _told;
        private MlEntity _drawn;

        internal Entity(int handle, WholeEntity told)
        {
            (_told, Values) = (told, told.Values);
            // One that leaves again within an Update() is in no frame.
            var position = new Vector3(told.Pose.X, told.Pose.Y, told.Pose.Z) / 64;
            _drawn = new MlEntity { Handle = handle, Position = position, Rotation = Quaternion.Identity };
        }

        public EntityId Id => _told.Id;
        public EntityKind Kind => _told.Description.Kind;

        /// <summary>Players choose theirs: show it as text, never as markup.</summary>
        public string Name => _told.Description.Name;

        /// <summary>What to draw: a player's class, an NPC's or projectile's asset, or the id of an item or a body type.</summary>
        public string Asset => _told.Description.Asset;

        /// <summary>How many items a ground item holds.</summary>
        public int Quantity => _told.Description.Quantity;
        public Faction Faction => _told.Description.Faction;

        /// <summary>Who left a ground item, or fired a projectile.</summary>
        public EntityId Source => _told.Description.Source;

        /// <summary>The character of the player who owns it.</summary>
        public EntityId Owner => _told.Description.Ties?.Owner ?? default;

        /// <summary>The character of the player who reports where it is.</summary>
        public EntityId Authority => _told.Description.Ties?.Authority ?? default;

        /// <summary>What carries it.</summary>
        public EntityId Parent => _told.Description.Ties?.Parent ?? default;

        /// <summary>Where to draw it in this frame: predicted if the player steers it or what carries it, else interpolated.</summary>
        public Vector3 Position => _drawn.Position;
        public Quaternion Rotation => _drawn.Rotation;
        public AnimationKind Animation => _drawn.Animation <= (int)AnimationKind.Fly ? (AnimationKind)_drawn.Animation : default;

        /// <summary>How strongly the animation plays, from 0 to 1.</summary>
        public float Blend => _drawn.Blend / 255f;

        /// <summary>Both are 0 for what cannot be hurt.</summary>
        public int Health => _drawn.Health;
        public int MaxHealth => _drawn.MaxHealth;

        public Emotion Emotion => Known.Emotion(_drawn.Emotion);
        public Stance Stance => Known.Stance(_drawn.Stance);
        public NpcBehaviour Behaviour => Known.NpcBehaviour(_drawn.Behaviour);

        /// <summary>If it has equipment or effects, casts, or is a container.</summary>
        public Condition? Condition => _told.Condition;

        /// <summary>Of a prop that blocks movers.</summary>
        public Solid? Solid => _told.Collider?.Solid;

        /// <summary>Of a mover whose size is not that of the game's <see cref="MovementRules"/>, and else 0.</summary>
        public float Radius => _told.Collider?.Radius ?? 0;
        public float Height => _told.Collider?.Height ?? 0;

        /// <summary>Its public script values, and the private ones if it is the player's.</summary>
        public IReadOnlyDictionary<string, Value> Values { get; private set; }

        public bool IsInView => Index >= 0;

        internal int Handle => _drawn.Handle;

        /// <summary>Its place in the <see cref="EntityList"/>.</summary>
        internal int Index { get; set; }

        /// <summary>Nil if it has none of that name.</summary>
        public Value GetValue(string name) => Values.TryGetValue(name, out var value) ? value : Value.Nil;

        public override string ToString() => $"{Kind} {Name} ({Id})";

        internal void Describe(WholeEntity told) => _told = told;

        internal void Draw(in MlEntity drawn) => _drawn = drawn;

        internal void SetValue(string name, Value value)
        {
            var values = Values.With(name, value);
            if (value.IsNil) values.Remove(name);
            Values = values;
        }
    }
}
