from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str | None:
    """Where a request came from. Of X-Forwarded-For, only what our own proxies added counts."""
    direct = request.META.get("REMOTE_ADDR", "")
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), direct]
    for address in (hops[max(0, len(hops) - 1 - settings.PROXY_COUNT)], direct):
        try:
            return str(ip_address(address.strip().partition("%")[0]))
        except ValueError:
            continue
    return None
