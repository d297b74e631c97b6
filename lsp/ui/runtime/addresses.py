"""The addresses at which the server can be opened, found without asking the network."""

import ipaddress
import socket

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


def welcome(address: str | None, port: int, *, scheme: str = "http", path: str = "") -> str:
    """What to tell whoever has started a server on this `address`."""

    def url(host: str | None) -> str:
        bracketed = f"[{host}]" if host and ":" in host else host
        return f"{scheme}://{bracketed}:{port}/{path.strip('/')}".rstrip("/")

    if address not in _EVERY_ADDRESS:
        return f"LSP Explorer is at {url(address)}"
    lines = [f"LSP Explorer is at {url('localhost')}"]
    lines += [f"Students on your network open {url(host)}" for host in _on_the_network()]
    if len(lines) == 1:
        lines.append("This machine is on no network, so nobody else can open it.")
    return "\n".join(lines)
