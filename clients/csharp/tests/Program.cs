using System;
using System.Linq;
using System.Reflection;
using System.Threading;
using System.Threading.Tasks;

namespace Marchland.Tests
{
    /// <summary>Runs each public method of the classes named *Tests. One that returns a task runs in a <see cref="GameLoop"/>.</summary>
    internal static class Program
    {
        public static readonly string Runtime = Type.GetType("Mono.Runtime") is null ? "dotnet" : "mono";

        /// <summary>Ends the wait for a test that hangs.</summary>
        private static readonly TimeSpan Patience = TimeSpan.FromSeconds(60);

        private static int Main(string[] args)
        {
            if (args.Contains("--benchmark")) return Benchmark.Run();
            var tests = typeof(Program).Assembly.GetTypes()
                .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                .Where(test => args.All(NameOf(test).Contains))
                .ToList();
            using var server = Server.Workshop = Server.StartWorkshop();
            var passed = tests.Count(Passes);
            Console.WriteLine($"{Runtime}: {passed} of {tests.Count} tests have passed");
            return passed > 0 && passed == tests.Count ? 0 : 1;
        }

        private static string NameOf(MethodInfo test) => $"{test.DeclaringType.Name}.{test.Name}";

        private static bool Passes(MethodInfo test)
        {
            Exception? failure = null;
            var thread = new Thread(() =>
            {
                try
                {
                    if (test.ReturnType == typeof(Task)) GameLoop.Run(() => (Task)test.Invoke(null, null), framesPerSecond: 200);
                    else test.Invoke(null, null);
                }
                catch (Exception fault)
                {
                    failure = fault;
                }
            })
            { IsBackground = true };
            thread.Start();
            if (!thread.Join(Patience)) failure = new TimeoutException("It hangs.");
            Console.WriteLine(failure is null ? $"ok    {NameOf(test)}" : $"FAIL  {NameOf(test)}, on {Runtime}: {failure}");
            return failure is null;
        }
    }
}
