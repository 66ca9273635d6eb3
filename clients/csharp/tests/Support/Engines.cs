// The few members of Unity and Godot that the glue uses, written from their manuals. With these it compiles against the SDK and
// its logic runs. They cannot show that the engines agree.
#pragma warning disable CA1051, CA1707, CA1716, CA1822, CS0649

namespace UnityEngine
{
    public readonly struct Vector3
    {
        public readonly float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public readonly struct Quaternion
    {
        public readonly float x, y, z, w;

        public Quaternion(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);
    }

    public sealed class Transform
    {
        public Vector3 position;
        public Quaternion rotation;

        public void SetPositionAndRotation(Vector3 position, Quaternion rotation) => (this.position, this.rotation) = (position, rotation);
    }

    public sealed class GameObject
    {
        public readonly Transform transform = new();

        public bool IsDestroyed { get; set; }
    }

    public class MonoBehaviour
    {
        public static void Destroy(GameObject it) => it.IsDestroyed = true;
    }

    [System.AttributeUsage(System.AttributeTargets.Class)]
    public sealed class DefaultExecutionOrderAttribute : System.Attribute
    {
        public DefaultExecutionOrderAttribute(int order) => Order = order;

        public int Order { get; }
    }
}

namespace Godot
{
    public readonly struct Vector3
    {
        public readonly float X, Y, Z;

        public Vector3(float x, float y, float z) => (X, Y, Z) = (x, y, z);
    }

    public readonly struct Quaternion
    {
        public readonly float X, Y, Z, W;

        public Quaternion(float x, float y, float z, float w) => (X, Y, Z, W) = (x, y, z, w);
    }

    public class Node
    {
        public Node? Parent { get; private set; }

        public static bool IsInstanceValid(Node node) => node.Parent is not null;

        public void AddChild(Node child) => child.Parent = this;

        public void QueueFree() => Parent = null;

        public virtual void _Process(double delta) { }

        public virtual void _ExitTree() { }
    }

    public class Node3D : Node
    {
        public Vector3 Position { get; set; }
        public Quaternion Quaternion { get; set; }
    }
}
