using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

namespace Marchland.Tests
{
    /// <summary>Assertions. Each names its line, which Mono's stack traces lack.</summary>
    internal static class Check
    {
        public static void That(bool holds, string what = "it does not hold", [CallerLineNumber] int line = 0)
        {
            if (!holds) throw new InvalidOperationException($"line {line}: {what}");
        }

        public static void Equal<T>(T expected, T actual, [CallerLineNumber] int line = 0) =>
            That(EqualityComparer<T>.Default.Equals(expected, actual), $"{actual} is not {expected}", line);

        public static void All<T>(string expected, IEnumerable<T> actual, [CallerLineNumber] int line = 0) =>
            Equal(expected, string.Join(", ", actual), line);

        public static void Near(double expected, double? actual, double tolerance, [CallerLineNumber] int line = 0) =>
            That(actual - expected <= tolerance && expected - actual <= tolerance, $"{actual} is not near {expected}", line);

        public static void Near(Vector3 expected, Vector3 actual, [CallerLineNumber] int line = 0) =>
            That(Vector3.Distance(expected, actual) < 0.02, $"{actual} is not near {expected}", line);

        public static T Throws<T>(Action action, [CallerLineNumber] int line = 0) where T : Exception
        {
            try
            {
                action();
            }
            catch (T thrown)
            {
                return thrown;
            }
            throw new InvalidOperationException($"line {line}: there was no {typeof(T).Name}");
        }

        public static async Task<T> FailsAsync<T>(Task task, [CallerLineNumber] int line = 0) where T : Exception
        {
            await Task.WhenAny(task);
            return Throws<T>(task.GetAwaiter().GetResult, line);
        }

        public static async Task<MarchlandException> RefusedAsync(ErrorCode code, Task task, [CallerLineNumber] int line = 0)
        {
            var failure = await FailsAsync<MarchlandException>(task, line);
            That(failure.Code == code, $"{failure.Code} ({failure.Message}) is not {code}", line);
            return failure;
        }
    }
}
