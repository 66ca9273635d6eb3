#pragma warning disable IDE0051 // Unity calls Update and OnDestroy by name.

using System;
using System.Collections.Generic;
using UnityEngine;

namespace Marchland
{
    /// <summary>Updates a client before other scripts run, and keeps a game object where each entity is.</summary>
    [DefaultExecutionOrder(-100)]
    public sealed class MarchlandBehaviour : MonoBehaviour
    {
        private readonly Dictionary<Entity, GameObject> _views = new();

        public Client? Client { get; private set; }

        /// <summary>It takes the place of any earlier client. <paramref name="createView"/> may give null, for what is not drawn.</summary>
        public Client Connect(Gateways gateways, Func<Entity, GameObject?> createView, Login? login = null)
        {
            OnDestroy();
            Client = new Client(gateways, login);
            Client.Replica.EntityEntered += entity =>
            {
                if (createView(entity) is { } view) _views[entity] = view;
            };
            Client.Replica.EntityLeft += entity =>
            {
                if (_views.Remove(entity, out var view)) Destroy(view);
            };
            return Client;
        }

        private void Update()
        {
            Client?.Update();
            foreach (var (entity, view) in _views)
            {
                // Unity's == also tells whether the game has destroyed it.
                if (view != null) view.transform.SetPositionAndRotation(entity.Position.ToUnity(), entity.Rotation.ToUnity());
            }
        }

        private void OnDestroy()
        {
            Client?.Dispose();
            foreach (var view in _views.Values) Destroy(view);
            _views.Clear();
        }
    }
}
