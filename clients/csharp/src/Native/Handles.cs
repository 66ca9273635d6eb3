using Microsoft.Win32.SafeHandles;

namespace Marchland.Native
{
    internal sealed class ClientHandle : SafeHandleZeroOrMinusOneIsInvalid
    {
        public ClientHandle() : base(ownsHandle: true) { }

        protected override bool ReleaseHandle()
        {
            Api.ml_client_free(handle);
            return true;
        }
    }

    internal sealed class GeometryHandle : SafeHandleZeroOrMinusOneIsInvalid
    {
        public static readonly GeometryHandle Null = new();

        public GeometryHandle() : base(ownsHandle: true) { }

        protected override bool ReleaseHandle()
        {
            Api.ml_geometry_free(handle);
            return true;
        }
    }
}
