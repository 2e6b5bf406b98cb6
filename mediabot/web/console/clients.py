"""A request's client address and host name. Only a trusted proxy may name another client."""

import ipaddress
import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

from mediabot.web.messages import Request

_MAPPED = IPv6Network("::ffff:0:0/96")
HOUSEHOLD_BITS = 64  # One IPv6 subscriber has at least a network of this size.


def host_name(request: Request) -> str:
    """Return the Host header without its port, or nothing if it is malformed."""
    form = re.fullmatch(
        r"([\w.-]+|\[[0-9a-f:.]+\])(:\d+)?", request.headers.get("host", "").lower()
    )
    return form[1] if form else ""


def client_key(request: Request, trusted_proxies: Sequence[str]) -> str:
    """Return the client's address, following `X-Forwarded-For` through trusted proxies only."""
    proxies = [_network(text) for text in trusted_proxies]
    client = _address(request.peer)
    for hop in reversed(request.headers.get("x-forwarded-for", "").split(",")):
        if not any(client in network for network in proxies):
            break
        try:
            client = _address(hop.strip())
        except ValueError:
            break
    if isinstance(client, IPv6Address):
        return str(IPv6Network((int(client), HOUSEHOLD_BITS), strict=False))
    return str(client)


def _address(text: str) -> IPv4Address | IPv6Address:
    address = ipaddress.ip_address(text)
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def _network(text: str) -> IPv4Network | IPv6Network:
    """Read a range. One inside `::ffff:0:0/96` becomes IPv4; a wider one covers no IPv4 address."""
    network = ipaddress.ip_network(text)
    if isinstance(network, IPv6Network) and network.subnet_of(_MAPPED):
        start = network.network_address.packed[-4:]
        return IPv4Network((start, network.prefixlen - _MAPPED.prefixlen))
    return network
