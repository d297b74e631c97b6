"""The addresses at which the server can be opened, found without asking the network."""

import ipaddress
import socket
from typing import NamedTuple

import psutil

_EVERY_ADDRESS = (None, "", "0.0.0.0", "::")


def _on_the_network() -> list[str]:
    """This machine's IPv4 addresses on the interfaces that are up."""
    states = psutil.net_if_stats()
    found = [
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET and name in states and states[name].isup
    ]
    return [str(address) for address in found if not (address.is_loopback or address.is_link_local)]


class Site(NamedTuple):
    """Where a server listens."""

    address: str | None
    port: int
    scheme: str = "http"
    path: str = ""

    @property
    def own_host(self) -> str:
        """The name by which this machine reaches it."""
        return "localhost" if self.address in _EVERY_ADDRESS else str(self.address)

    def url(self, host: str = "") -> str:
        host = host or self.own_host
        bracketed = f"[{host}]" if ":" in host else host
        return f"{self.scheme}://{bracketed}:{self.port}/{self.path.strip('/')}".rstrip("/")


def welcome(site: Site) -> str:
    """What to tell whoever has started a server."""
    lines = [f"LSP Explorer is at {site.url()}"]
    if site.address not in _EVERY_ADDRESS:
        return lines[0]
    lines += [f"Students on your network open {site.url(host)}" for host in _on_the_network()]
    if len(lines) == 1:
        lines.append("This machine is on no network, so nobody else can open it.")
    return "\n".join(lines)
