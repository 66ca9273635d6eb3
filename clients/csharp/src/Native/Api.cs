using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Marchland.Native
{
    /// <summary>The functions of marchland.h.</summary>
    internal static unsafe class Api
    {
        public const uint AbiVersion = 1;
        public const uint Protobuf = 0;

#if UNITY_IOS && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "marchland_c";
#endif
        private const CallingConvention C = CallingConvention.Cdecl;

        [UnmanagedFunctionPointer(C)]
        public delegate byte SolidFilter(IntPtr context, MlSolid* solid);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint ml_abi_version();

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ml_last_error();

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_client_new(uint encoding, byte[] options, nint size, double now, out ClientHandle client);

        [DllImport(Library, CallingConvention = C)]
        public static extern void ml_client_free(IntPtr client);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_poll(ClientHandle client, double now, MlOutput* output);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_connected(ClientHandle client, double now, uint socket);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_received(ClientHandle client, double now, uint socket, byte* message, nint size);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_disconnected(ClientHandle client, double now, uint socket, byte[] reason);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_geometry_new(byte[] body, nint size, out GeometryHandle geometry);

        [DllImport(Library, CallingConvention = C)]
        public static extern ulong ml_geometry_model(GeometryHandle geometry);

        [DllImport(Library, CallingConvention = C)]
        public static extern void ml_geometry_free(IntPtr geometry);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_fetched(ClientHandle client, double now, uint fetch, GeometryHandle geometry);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_leave(ClientHandle client, double now);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_frame(ClientHandle client, double now, MlFrame* frame);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_steer(ClientHandle client, double now, MlSteering* steering);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_command(ClientHandle client, double now, byte[] command, nint size, long* number);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_report(ClientHandle client, int handle, Vector3* position, float yaw);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_inspect(ClientHandle client, byte on);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_ground(ClientHandle client, Vector3* position, MlGround* ground);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_sweep(
            ClientHandle client, Vector3* from, Vector3* to, float radius, SolidFilter? filter, IntPtr context, MlHit* hit);

        [DllImport(Library, CallingConvention = C)]
        public static extern MlResult ml_step(ClientHandle client, byte[] state, nint size, MlSteering* steering, MlOutput* after);

        public static void Check(this MlResult result)
        {
            if (result == MlResult.Ok) return;
            var reason = Marshal.PtrToStringUTF8(ml_last_error());
            throw result == MlResult.Invalid ? new ArgumentException(reason) : new InvalidOperationException(reason);
        }
    }
}
