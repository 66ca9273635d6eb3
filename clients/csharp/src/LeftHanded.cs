using System.Numerics;

namespace Marchland
{
    /// <summary>
    /// Between Marchland's right-handed space and a left-handed one with Y up, such as Unity's. It mirrors X, as Unity's
    /// glTF importers do, so a model still faces +Z. Each method is its own inverse.
    /// </summary>
    public static class LeftHanded
    {
        /// <summary>A position or a direction.</summary>
        public static Vector3 Mirror(Vector3 vector) => new(-vector.X, vector.Y, vector.Z);

        public static Quaternion Mirror(Quaternion rotation) => new(rotation.X, -rotation.Y, -rotation.Z, rotation.W);

        public static float MirrorYaw(float yaw) => -yaw;
    }
}
