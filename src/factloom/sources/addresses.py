"""Keeping a public host's links and redirects away from this machine and its network."""

from __future__ import annotations

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from factloom.sources.errors import SourceError

_NAT64, _IPV4_COMPATIBLE = ip_network("64:ff9b::/96"), ip_network("::/96")


def is_public(text: str) -> bool:
    """Return whether an IP address is one that anybody on the internet could reach."""
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv6Address):
        if address.is_site_local:
            return False
        embeds = address in _NAT64 or address in _IPV4_COMPATIBLE
        inner = IPv4Address(int(address) & 0xFFFFFFFF) if embeds else None
        address = inner or address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not address.is_multicast and not address.is_reserved


def resolve(host: str) -> list[str]:
    """Return a host's addresses. There are none if only a proxy can look it up."""
    try:
        return [str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (socket.gaierror, UnicodeError):
        return []


def is_private_host(host: str, peer: str) -> bool:
    """Return whether an answer came from a private host, which may link to others of its kind."""
    return not is_public(peer) and bool(found := resolve(host)) and not any(map(is_public, found))


class Guard:
    """Refuses a host with a private address. It is also httpx's `trace` for the request to that host.

    A name can resolve otherwise a moment later, so the connection itself is checked before a byte is sent.
    """

    def __init__(self, host: str) -> None:
        self._host, self._is_direct = host, True
        if not all(map(is_public, resolve(host))):
            raise _refusal()

    def __call__(self, event: str, details: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.started":
            self._is_direct = details["host"] == self._host  # otherwise it is the user's own proxy
        elif event == "connection.connect_tcp.complete" and self._is_direct:
            connection = details["return_value"]
            if not is_public(connection.get_extra_info("server_addr")[0]):
                connection.close()
                raise _refusal()


def _refusal() -> SourceError:
    return SourceError(
        "A public site links or redirects to it, but it is at a private address, so it was not fetched. "
        "If you want it, name it as a source."
    )
