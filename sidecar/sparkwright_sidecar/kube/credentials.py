"""The API server's address and our credentials, from the `kubernetes` package."""

import asyncio
import logging
import ssl
import time
from typing import Any
from urllib.request import getproxies

from kubernetes.client.rest import should_bypass_proxies

from sparkwright_sidecar.kube.kubeconfig import CredentialsError, load_configuration

log = logging.getLogger(__name__)

_REFRESH_SECONDS = 30.0
_RELOAD_PAUSE_SECONDS = 1.0
_LOOPBACK = "localhost,127.0.0.0/8,::1"


class Credentials:
    """`KUBECONFIG` if it is set, else the pod's ServiceAccount, else the default kubeconfig."""

    def __init__(self) -> None:
        self._configuration, self.tls, self.namespace = _load()
        self._reloaded_at = 0.0
        self._lock = asyncio.Lock()
        self.server: str = self._configuration.host.rstrip("/")
        self.proxy: str | None = _proxy(self._configuration)
        self.server_name: str | None = self._configuration.tls_server_name
        self.authorization = _authorization(self._configuration)

    async def keep_fresh(self) -> None:
        """Pick up a rotated token before the old one ends. An exec plugin blocks, hence the thread."""
        while True:
            await asyncio.sleep(_REFRESH_SECONDS)
            try:
                self.authorization = await asyncio.to_thread(_authorization, self._configuration)
            except Exception as error:
                log.warning("cannot refresh the credentials: %s", error)

    async def reload(self) -> None:
        """Read everything again after a refusal: certificates and a kubeconfig's token file are read only on load."""
        async with self._lock:
            if time.monotonic() - self._reloaded_at < _RELOAD_PAUSE_SECONDS:
                return
            try:
                self._configuration, self.tls, _ = await asyncio.to_thread(_load)
                self.authorization = await asyncio.to_thread(_authorization, self._configuration)
            except Exception as error:
                log.warning("cannot reload the credentials: %s", error)
            self._reloaded_at = time.monotonic()


def _authorization(configuration: Any) -> str | None:
    # Releases of the package differ in the key under which they keep the token.
    read = configuration.get_api_key_with_prefix
    header: str | None = read("BearerToken") or read("authorization")
    return header and header.strip()


def _proxy(configuration: Any) -> str | None:
    """As kubectl chooses: the kubeconfig's, else the environment's, which NO_PROXY and loopback bypass."""
    proxy: str | None = configuration.proxy
    environment = getproxies()
    bypassed = f"{_LOOPBACK},{environment.get('no', '')}"
    if not proxy or (proxy in environment.values() and should_bypass_proxies(configuration.host, no_proxy=bypassed)):
        return None
    scheme, separator, _ = proxy.partition("://")
    if separator and scheme not in ("http", "https"):
        raise CredentialsError(f"cannot use a {scheme} proxy; name an HTTP one, or add the API server to NO_PROXY")
    return proxy if separator else f"http://{proxy}"


def _load() -> tuple[Any, ssl.SSLContext, str]:
    configuration, namespace = load_configuration(as_operator=True)
    # Anonymous requests would get 403 for ever, and never a 401.
    if configuration.host.startswith("https:") and not (configuration.api_key or configuration.cert_file):
        raise CredentialsError("the kubeconfig's user yields no token or certificate; check it, or its exec plugin")
    try:
        return configuration, _tls_context(configuration), namespace
    except OSError as error:
        raise CredentialsError(f"cannot load credentials ({error}); check the certificate and key files") from error


def _tls_context(configuration: Any) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=configuration.ssl_ca_cert)
    # Python 3.13 demands extensions that many clusters' CAs lack, and that kubectl does not ask for.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if not configuration.verify_ssl:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    if configuration.cert_file:
        context.load_cert_chain(configuration.cert_file, configuration.key_file)
    return context
