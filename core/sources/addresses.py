"""Rules on the addresses that a download may connect to."""

import ipaddress
import re
from collections.abc import Callable

AddressRule = Callable[[str], bool]


def is_url(text: str) -> bool:
    return text[:8].lower().startswith(("https://", "http://"))


def is_public(address: str) -> bool:
    """Whether an IP address is on the internet, and carries no private one inside it."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if inner := ip.ipv4_mapped or ip.sixtofour:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def anywhere(address: str) -> bool:
    """The rule for URLs that the user named at their own computer."""
    return True


def is_web_page(start: bytes) -> bool:
    """Whether a download that starts like this is a page, where a photo or a feed was expected."""
    return bool(re.match(rb"(?i)\W*?<(?:!doctype html|html|head|body|script|meta|!--)", start))
