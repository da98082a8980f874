//! Where the table listens, and by which names it may be reached. Nothing here sends a packet.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};

use axum::http::uri::Authority;
use europoly_core::internal::narration::Language;
use europoly_core::{Error, Fault, Result, tr};

pub const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
pub const EVERY_INTERFACE: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);
/// The port that is tried when none is named.
const USUAL_PORT: u16 = 8642;
const HTTP_PORT: u16 = 80;
/// How the interfaces of containers, virtual machines and tunnels are named. No phone is on those.
const VIRTUAL_INTERFACES: [&str; 9] = [
    "docker",
    "br-",
    "veth",
    "virbr",
    "vmnet",
    "vboxnet",
    "vEthernet",
    "tun",
    "utun",
];

pub struct Address {
    pub listening: SocketAddr,
    /// The address in the links.
    pub linked: SocketAddr,
    /// The addresses of this machine that the table listens on.
    own: Vec<IpAddr>,
}

/// Reads the value of `--host`. A name other than `localhost` would have to be looked up.
pub fn parse_host(host: &str, language: Language) -> Result<IpAddr> {
    if host.eq_ignore_ascii_case("localhost") {
        return Ok(LOOPBACK);
    }
    let parsed = host.trim_matches(['[', ']']).parse();
    parsed.map_err(|_| bad_host(host, language))
}

fn bad_host(host: &str, language: Language) -> Error {
    Error::usage(tr!(language, "serve_bad_host", host))
}

impl Address {
    /// With no `port`, it takes the usual one, or any if that is in use.
    pub fn bind(ip: IpAddr, port: Option<u16>, language: Language) -> Result<(TcpListener, Self)> {
        let bind = || {
            let listener = match port {
                Some(port) => TcpListener::bind((ip, port)),
                None => TcpListener::bind((ip, USUAL_PORT)).or_else(|_| TcpListener::bind((ip, 0))),
            }?;
            listener.set_nonblocking(true)?;
            let listening = listener.local_addr()?;
            std::io::Result::Ok((listener, Self::of(listening)))
        };
        bind().map_err(|why| match why.kind() {
            std::io::ErrorKind::AddrNotAvailable => bad_host(&ip.to_string(), language),
            kind => {
                let port = port.unwrap_or(USUAL_PORT);
                Error::new(
                    Fault::Io(kind),
                    tr!(language, "serve_port_taken", port, why),
                )
            }
        })
    }

    fn of(listening: SocketAddr) -> Self {
        if !listening.ip().is_unspecified() {
            return Self {
                listening,
                linked: listening,
                own: vec![listening.ip()],
            };
        }
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let running = interfaces.iter().filter(|interface| interface.is_oper_up());
        let best = likeliest_lan_address(running.map(|it| (it.name.as_str(), it.ip())));
        Self {
            listening,
            linked: SocketAddr::new(best.unwrap_or(LOOPBACK), listening.port()),
            own: interfaces.iter().map(|interface| interface.ip()).collect(),
        }
    }

    /// Whether only this machine can open the links.
    pub fn is_local(&self) -> bool {
        self.linked.ip().is_loopback()
    }

    pub fn link(&self, token: &str) -> String {
        format!("http://{}/#{token}", self.linked)
    }

    /// Whether a `Host` header names this table. Any other name may be a DNS rebinding.
    pub fn is_named_by(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else {
            return false;
        };
        let is_own = match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) => ip == self.linked.ip() || self.own.contains(&ip),
            Err(_) => authority.host().eq_ignore_ascii_case("localhost"),
        };
        let port = authority.port_u16().unwrap_or(HTTP_PORT);
        is_own && port == self.listening.port() && !host.contains('@')
    }
}

/// Of the IPv4 addresses of named interfaces, the one that a phone at home most likely reaches.
fn likeliest_lan_address<'a>(
    interfaces: impl Iterator<Item = (&'a str, IpAddr)>,
) -> Option<IpAddr> {
    let ranked = interfaces.filter_map(|(name, ip)| {
        let IpAddr::V4(ip) = ip else { return None };
        let is_virtual = VIRTUAL_INTERFACES.iter().any(|it| name.starts_with(it));
        let is_of_a_home_router = ip.octets().starts_with(&[192, 168]);
        let doubts = [
            is_virtual,
            ip.is_link_local(),
            !ip.is_private(),
            !is_of_a_home_router,
        ];
        (!ip.is_loopback()).then_some((doubts, ip))
    });
    ranked.min().map(|(_, ip)| ip.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_home_network_is_preferred_to_containers_tunnels_and_loopback() {
        let best = |interfaces: &[(&'static str, &str)]| {
            let parsed = interfaces
                .iter()
                .map(|(name, ip)| (*name, ip.parse().unwrap()));
            likeliest_lan_address(parsed).map(|ip| ip.to_string())
        };
        let mut interfaces = vec![("lo", "127.0.0.1"), ("eth0", "fe80::1")];
        assert_eq!(best(&interfaces), None);
        for (name, ip) in [
            ("virbr0", "192.168.122.1"),
            ("eth0", "203.0.113.9"),
            ("eth1", "10.0.0.7"),
            ("wlan0", "192.168.1.20"),
        ] {
            interfaces.push((name, ip));
            assert_eq!(best(&interfaces).as_deref(), Some(ip));
        }
    }

    #[test]
    fn only_its_own_names_and_port_are_hosts() {
        let address = Address::of("[::1]:9000".parse().unwrap());
        assert_eq!(address.link("t"), "http://[::1]:9000/#t");
        for host in ["[::1]:9000", "LOCALHOST:9000"] {
            assert!(address.is_named_by(host), "{host}");
        }
        for host in [
            "",
            "[::1]",
            "[::1]:9001",
            "localhost.test:9000",
            "a@localhost:9000",
        ] {
            assert!(!address.is_named_by(host), "{host}");
        }
    }
}
