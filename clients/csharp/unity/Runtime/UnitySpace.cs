using UnityEngine;

namespace Marchland
{
    /// <summary>Between Marchland's space and Unity's, as <see cref="LeftHanded"/> mirrors it.</summary>
    public static class UnitySpace
    {
        public static Vector3 ToUnity(this System.Numerics.Vector3 vector)
        {
            var it = LeftHanded.Mirror(vector);
            return new Vector3(it.X, it.Y, it.Z);
        }

        public static Quaternion ToUnity(this System.Numerics.Quaternion rotation)
        {
            var it = LeftHanded.Mirror(rotation);
            return new Quaternion(it.X, it.Y, it.Z, it.W);
        }

        public static System.Numerics.Vector3 ToMarchland(this Vector3 vector) =>
            LeftHanded.Mirror(new System.Numerics.Vector3(vector.x, vector.y, vector.z));
    }
}
