#nullable enable
using System;
using System.Collections.Generic;
using Godot;

namespace Marchland
{
    /// <summary>Updates a client, and keeps a child node where each entity is. Godot's space is Marchland's.</summary>
    public partial class MarchlandNode : Node3D
    {
        private readonly Dictionary<Entity, Node3D> _views = new();

        public Client? Client { get; private set; }

        /// <summary>It takes the place of any earlier client. <paramref name="createView"/> may give null, for what is not drawn.</summary>
        public Client Join(Gateways gateways, Func<Entity, Node3D?> createView, Login? login = null)
        {
            _ExitTree();
            Client = new Client(gateways, login);
            Client.Replica.EntityEntered += entity =>
            {
                if (createView(entity) is { } view) AddChild(_views[entity] = view);
            };
            Client.Replica.EntityLeft += entity =>
            {
                if (_views.Remove(entity, out var view)) Discard(view);
            };
            return Client;
        }

        public override void _Process(double delta)
        {
            Client?.Update();
            foreach (var (entity, view) in _views)
            {
                if (!IsInstanceValid(view)) continue;
                var (position, rotation) = (entity.Position, entity.Rotation);
                view.Position = new Vector3(position.X, position.Y, position.Z);
                view.Quaternion = new Quaternion(rotation.X, rotation.Y, rotation.Z, rotation.W);
            }
        }

        public override void _ExitTree()
        {
            Client?.Dispose();
            foreach (var view in _views.Values) Discard(view);
            _views.Clear();
        }

        private static void Discard(Node view)
        {
            if (IsInstanceValid(view)) view.QueueFree();
        }
    }
}
