//! Whose limits a connection counts against.

use std::{
    net::{IpAddr, Ipv6Addr, SocketAddr},
    str::FromStr,
};

use axum::http::HeaderMap;
use ipnet::IpNet;

/// An IPv4 address, or an IPv6 /64, all of which one subscriber has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address(IpAddr);

#[derive(Clone, Copy, Debug)]
pub struct AddressRange(IpNet);

impl AddressRange {
    pub fn is_everything(&self) -> bool {
        self.0.prefix_len() == 0
    }
}

impl FromStr for AddressRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
        range.map(Self).map_err(|_| "it is neither an address like 192.0.2.7 nor a range like 10.0.0.0/8")
    }
}

impl Address {
    /// `None` for loopback and for proxies, behind which there may be any number of clients.
    pub fn of(ip: IpAddr, proxies: &[AddressRange]) -> Option<Self> {
        let address = match ip.to_canonical() {
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
            ip => ip,
        };
        (!ip.to_canonical().is_loopback() && !is_among(ip, proxies)).then_some(Self(address))
    }

    /// Each proxy appends the address that it sees, so the last one that is not a proxy's is the client's. What
    /// comes before that, the client may have made up.
    pub(crate) fn of_request(peer: IpAddr, headers: &HeaderMap, proxies: &[AddressRange]) -> Option<Self> {
        let lists = headers.get_all("x-forwarded-for").iter().rev();
        let hops = lists.flat_map(|list| list.as_bytes().rsplit(|&byte| byte == b',')).map_while(parse_hop);
        // Loopback has no limits of its own, so a header that it has made up gains it nothing.
        let peer = Some(peer).filter(|peer| !peer.to_canonical().is_loopback());
        Self::of(peer.into_iter().chain(hops).find(|&hop| !is_among(hop, proxies))?, proxies)
    }
}

/// Some proxies add the port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().ok().or_else(|| hop.parse().ok().as_ref().map(SocketAddr::ip))
}

fn is_among(ip: IpAddr, ranges: &[AddressRange]) -> bool {
    ranges.iter().any(|range| range.0.contains(&ip.to_canonical()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(peer: &str, forwarded: &[&str]) -> Option<String> {
        let headers =
            forwarded.iter().map(|list| ("x-forwarded-for".parse().unwrap(), list.parse().unwrap()));
        let proxies = ["10.0.0.0/8".parse().unwrap(), "192.0.2.7".parse().unwrap()];
        Address::of_request(peer.parse().unwrap(), &headers.collect(), &proxies).map(|it| it.0.to_string())
    }

    #[test]
    fn only_what_a_trusted_proxy_has_added_is_believed() {
        let some = |address: &str| Some(address.to_owned());
        assert_eq!(client("203.0.113.9", &["198.51.100.1"]), some("203.0.113.9"));
        assert_eq!(client("10.1.1.1", &["127.0.0.1, 198.51.100.1, 192.0.2.7"]), some("198.51.100.1"));
        assert_eq!(client("::ffff:10.1.1.1", &["made up", "198.51.100.1:4711"]), some("198.51.100.1"));
        assert_eq!(client("10.1.1.1", &["198.51.100.1, unknown"]), None);
        assert_eq!(client("127.0.0.1", &["198.51.100.1"]), some("198.51.100.1"));
        assert_eq!(client("127.0.0.1", &[]), None);
    }

    #[test]
    fn a_whole_ipv6_network_is_one_address() {
        assert_eq!(client("2001:db8:1:2:3::4", &[]), client("2001:db8:1:2:ffff::", &[]));
        assert_ne!(client("2001:db8:1:2::", &[]), client("2001:db8:1:3::", &[]));
        assert_eq!(client("::ffff:203.0.113.9", &[]), client("203.0.113.9", &[]));
    }
}
