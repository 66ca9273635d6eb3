using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;

namespace Marchland.Tests
{
    /// <summary><c>marchland dev</c>, on free ports and a new world.</summary>
    internal sealed class Server : IDisposable
    {
        private static readonly string Secret = Guid.NewGuid().ToString();

        private readonly string _data = Path.Combine(Path.GetTempPath(), $"marchland-{Guid.NewGuid()}");
        private readonly Process _process;

        public Server(string flags = "")
        {
            var program = Environment.GetEnvironmentVariable("MARCHLAND_BIN") ?? throw new InvalidOperationException("Set MARCHLAND_BIN.");
            var arguments = $"dev --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0 --log error --data \"{_data}\" {flags}";
            _process = Process.Start(new ProcessStartInfo(program, arguments) { RedirectStandardOutput = true, UseShellExecute = false });
            while (Url.Length == 0)
            {
                var line = _process.StandardOutput.ReadLine() ?? throw new InvalidOperationException("The server has ended.");
                Url = Regex.Match(line, @"http://127\.0\.0\.1:\d+").Value;
            }
            _process.StandardOutput.BaseStream.CopyToAsync(Stream.Null);
            while (!new Gateways(Url).GetInfoAsync().Result.Ready) Thread.Sleep(10);
        }

        /// <summary>It runs the folder <c>game</c>, for all tests.</summary>
        public static Server Workshop { get; set; } = null!;

        public string Url { get; } = "";

        public static Server StartWorkshop() => new(
            $"--game \"{Path.Combine(AppContext.BaseDirectory, "game")}\" " +
            $"--auth both --jwt-secret {Secret} --jwt-issuer https://login.example.test --jwt-audience marchland");

        public static string JwtFor(string subject)
        {
            var expiry = DateTimeOffset.UtcNow.AddHours(1).ToUnixTimeSeconds();
            var parts = new[] { "{'alg':'HS256'}", $"{{'sub':'{subject}','iss':'https://login.example.test','aud':'marchland','exp':{expiry}}}" };
            var signed = string.Join('.', parts.Select(part => Base64(Encoding.UTF8.GetBytes(part.Replace('\'', '"')))));
            using var hmac = new HMACSHA256(Encoding.UTF8.GetBytes(Secret));
            return $"{signed}.{Base64(hmac.ComputeHash(Encoding.UTF8.GetBytes(signed)))}";

            static string Base64(byte[] bytes) => Convert.ToBase64String(bytes).TrimEnd('=').Replace('+', '-').Replace('/', '_');
        }

        public void Dispose()
        {
            _process.Kill();
            _process.WaitForExit();
            Directory.Delete(_data, recursive: true);
        }
    }
}
