"""One user at a time on a host.

The lock is a listening socket in Linux's abstract namespace. Every user can take it, the kernel frees it when its
process dies, so it is never stale, and whoever connects is told who holds it.
"""

import contextlib
import socket
import threading
from typing import Iterator, Optional

from rockslab.host import Refusal


def holder(name: str) -> Optional[str]:
    with socket.socket(socket.AF_UNIX) as client:
        client.settimeout(5)
        try:
            client.connect("\0" + name)
            return client.recv(1000).decode(errors="replace")
        except (ConnectionRefusedError, ConnectionResetError):
            return None
        except OSError:
            return "a process that does not answer"


def in_use(who: Optional[str]) -> str:
    return (
        f"The host is in use by {who or 'another run'}. Nothing was changed.\n"
        "Wait for it, or have its owner end it with `ansible-playbook rockslab.lab.stop`."
    )


def require_free(name: str) -> None:
    who = holder(name)
    if who is not None:
        raise Refusal(in_use(who))


@contextlib.contextmanager
def held(name: str, who: str) -> Iterator[None]:
    with socket.socket(socket.AF_UNIX) as server:
        try:
            server.bind("\0" + name)
        except OSError:
            raise Refusal(in_use(holder(name))) from None
        server.listen(16)
        thread = threading.Thread(target=_introduce, args=(server, who), daemon=True)
        thread.start()
        try:
            yield
        finally:
            server.shutdown(socket.SHUT_RDWR)
            thread.join()


def _introduce(server: socket.socket, who: str) -> None:
    while True:
        try:
            client, _ = server.accept()
        except OSError:
            return
        with client, contextlib.suppress(OSError):
            client.sendall(who.encode(errors="replace"))
