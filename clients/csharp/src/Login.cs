using System;

namespace Marchland
{
    /// <summary>Who plays. As it is made, it stands for a new guest.</summary>
    public sealed class Login
    {
        /// <summary>The account's: a JWT, or a guest's earlier <see cref="Client.Token"/> or <see cref="Roster.Token"/>.</summary>
        public string Token { get; set; } = "";

        /// <summary>One of the account's. Unless set, the one that was played last, or else the oldest.</summary>
        public EntityId Character { get; set; }

        /// <summary>For an account that has no character yet. Unless set, the server makes one up.</summary>
        public string Name { get; set; } = "";

        /// <summary>Likewise, one of <see cref="ServerInfo.Classes"/>. Unless set, the first.</summary>
        public string Class { get; set; } = "";

        /// <summary>How long to try resuming when a connection breaks. Zero turns that off.</summary>
        public TimeSpan ResumeFor { get; set; } = TimeSpan.FromMinutes(2);
    }
}
