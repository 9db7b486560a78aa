"""TLS between the scheduler and its workers."""

import os
import ssl
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from distributed import Security

from arcwise.system.files import scratch_file


def local_security() -> Any:
    """A new key, in memory."""
    return _Security.temporary()


def shared_security(folder: str, stack: ExitStack) -> Any:
    """A new key, in a private file that goes with `stack`. dask-jobqueue's own files would wait for the collector."""
    path = Path(os.path.expandvars(folder), f".arcwise-{os.urandom(6).hex()}.pem").expanduser().absolute()
    stack.enter_context(scratch_file(path, 0o600, path.parent))
    made = Security.temporary()
    path.write_text(made.tls_worker_key + made.tls_worker_cert)
    files = {f"tls_{role}_{part}": str(path) for role in ("client", "scheduler", "worker") for part in ("key", "cert")}
    return _Security(require_encryption=True, tls_ca_file=str(path), **files)


class _Socket(ssl.SSLSocket):
    """Python leaves a lost peer's error in OpenSSL's queue, where it breaks all the thread's other connections
    (python/cpython#148594). Making a TLS object empties that queue.
    """

    def close(self) -> None:
        super().close()
        self.context.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), self.server_side)


class _Security(Security):  # type: ignore[misc]
    def get_connection_args(self, role: str) -> dict[str, Any]:
        return _with_socket(super().get_connection_args(role))

    def get_listen_args(self, role: str) -> dict[str, Any]:
        return _with_socket(super().get_listen_args(role))


def _with_socket(arguments: dict[str, Any]) -> dict[str, Any]:
    arguments["ssl_context"].sslsocket_class = _Socket
    return arguments
