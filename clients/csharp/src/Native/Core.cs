using System;
using System.Diagnostics;
using System.Numerics;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;
using Marchland.Wire;
using static Marchland.Native.Api;

namespace Marchland.Native
{
    /// <summary>The native client, with a clock. It lets only one thread in, and only once at a time.</summary>
    internal sealed unsafe class Core : IDisposable
    {
        public const string ThreadRule =
            "A Client belongs to the thread that made it, which must call Update() once a frame. " +
            "A program with no engine can leave both to GameLoop.Run.";

        private static readonly SolidFilter Filter = Counts;

        /// <summary>The one whose sweep is calling its filter on this thread.</summary>
        [ThreadStatic]
        private static Core? t_sweeping;

        private readonly ClientHandle _handle;
        private readonly int _thread = Environment.CurrentManagedThreadId;
        private readonly Solid _candidate = new();
        private Func<Solid, bool>? _filter;
        private ExceptionDispatchInfo? _filterFault;

        public Core(Options options)
        {
            if (ml_abi_version() != AbiVersion)
            {
                throw new NotSupportedException($"marchland_c has ABI {ml_abi_version()}, and this SDK needs {AbiVersion}.");
            }
            var bytes = options.Encode();
            ml_client_new(Protobuf, bytes, bytes.Length, Now, out _handle).Check();
        }

        private static double Now => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

        private ClientHandle Handle
        {
            get
            {
                CheckCaller();
                return _handle.IsClosed ? throw new ObjectDisposedException(nameof(Client)) : _handle;
            }
        }

        public void CheckCaller()
        {
            if (Environment.CurrentManagedThreadId != _thread) throw new InvalidOperationException(ThreadRule);
            if (t_sweeping != null) throw new InvalidOperationException("A sweep's filter must not call a client.");
        }

        public void Dispose() => _handle.Dispose();

        public MlOutput Poll()
        {
            MlOutput output;
            ml_poll(Handle, Now, &output).Check();
            return output;
        }

        public MlFrame Frame()
        {
            MlFrame frame;
            ml_frame(Handle, Now, &frame).Check();
            return frame;
        }

        public void Connected(uint socket) => ml_connected(Handle, Now, socket).Check();

        public void Received(uint socket, ReadOnlySpan<byte> message)
        {
            fixed (byte* bytes = &MemoryMarshal.GetReference(message))
            {
                ml_received(Handle, Now, socket, bytes, message.Length).Check();
            }
        }

        public void Disconnected(uint socket, string reason) =>
            ml_disconnected(Handle, Now, socket, Encoding.UTF8.GetBytes(reason + '\0')).Check();

        public void Fetched(uint fetch, Geometry? geometry) =>
            ml_fetched(Handle, Now, fetch, geometry?.Handle ?? GeometryHandle.Null).Check();

        public void Leave() => ml_leave(Handle, Now).Check();

        public void Steer(MlSteering steering) => ml_steer(Handle, Now, &steering).Check();

        public long Command(Command command)
        {
            var bytes = command.Encode();
            long number;
            ml_command(Handle, Now, bytes, bytes.Length, &number).Check();
            return number;
        }

        public void Report(int entity, Vector3 position, float yaw) => ml_report(Handle, entity, &position, yaw).Check();

        public void Inspect(bool on) => ml_inspect(Handle, Convert.ToByte(on)).Check();

        public MlGround Ground(Vector3 position)
        {
            MlGround ground;
            ml_ground(Handle, &position, &ground).Check();
            return ground;
        }

        public MoverState Step(MoverState state, MlSteering steering)
        {
            var bytes = state.Encode();
            MlOutput output;
            ml_step(Handle, bytes, bytes.Length, &steering, &output).Check();
            var after = MoverState.Parse(output.Data);
            GC.KeepAlive(_handle);
            return after;
        }

        public MlHit Sweep(Vector3 from, Vector3 to, float radius, Func<Solid, bool>? filter)
        {
            var handle = Handle;
            MlHit hit;
            (t_sweeping, _filter, _filterFault) = (this, filter, null);
            var result = ml_sweep(handle, &from, &to, radius, filter is null ? null : Filter, IntPtr.Zero, &hit);
            (t_sweeping, _filter) = (null, null);
            _filterFault?.Throw();
            result.Check();
            return hit;
        }

        [MonoPInvokeCallback(typeof(SolidFilter))]
        private static byte Counts(IntPtr context, MlSolid* solid)
        {
            var core = t_sweeping!;
            try
            {
                solid->CopyTo(core._candidate);
                return Convert.ToByte(core._filterFault is null && core._filter!(core._candidate));
            }
            catch (Exception fault)
            {
                // It must not unwind through native frames.
                core._filterFault = ExceptionDispatchInfo.Capture(fault);
                return 0;
            }
        }

        /// <summary>IL2CPP and Mono's AOT compiler know a callback by this attribute's name.</summary>
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) => Type = type;

            public Type Type { get; }
        }
    }
}
