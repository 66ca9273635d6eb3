using System;
using System.Numerics;
using System.Reflection;
using System.Threading;
using static Marchland.Tests.Check;

namespace Marchland.Tests
{
    internal static class EngineTests
    {
        public static void AMirroredRotationTurnsMirroredPointsAndForwardStaysForward()
        {
            var (rotation, point) = (Quaternion.CreateFromYawPitchRoll(0.7f, -0.4f, 2), new Vector3(1, 2, 3));
            Near(LeftHanded.Mirror(Vector3.Transform(point, rotation)), Vector3.Transform(LeftHanded.Mirror(point), LeftHanded.Mirror(rotation)));
            var yaw = LeftHanded.MirrorYaw(0.7f);
            Near(LeftHanded.Mirror(new Vector3(MathF.Sin(0.7f), 0, MathF.Cos(0.7f))), new Vector3(MathF.Sin(yaw), 0, MathF.Cos(yaw)));
            Equal((Vector3.UnitZ, -1, point), (LeftHanded.Mirror(Vector3.UnitZ), point.ToUnity().x, point.ToUnity().ToMarchland()));
        }

        public static void TheBehaviourKeepsAGameObjectWhereItsEntityIs()
        {
            var (behaviour, view) = (new MarchlandBehaviour(), new UnityEngine.GameObject());
            var client = behaviour.Connect(Server.Workshop.Url, entity => entity.Id == behaviour.Client?.Character ? view : null);
            for (; view.transform.position.z == 0; Thread.Sleep(1)) Send("Update");
            Near(client.OwnPose.Position, view.transform.position.ToMarchland());
            Send("OnDestroy");
            Equal((true, ClientStatus.Closed), (view.IsDestroyed, client.Status));

            void Send(string message) =>
                typeof(MarchlandBehaviour).GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(behaviour, null);
        }

        public static void TheNodeKeepsAChildWhereItsEntityIs()
        {
            var (node, view) = (new MarchlandNode(), new Godot.Node3D());
            var client = node.Join(Server.Workshop.Url, entity => entity.Id == node.Client?.Character ? view : null);
            for (; view.Parent != node; Thread.Sleep(1)) node._Process(0);
            Near(client.OwnPose.Position, new Vector3(view.Position.X, view.Position.Y, view.Position.Z));
            node._ExitTree();
            Equal((null, ClientStatus.Closed), (view.Parent, client.Status));
        }
    }
}
