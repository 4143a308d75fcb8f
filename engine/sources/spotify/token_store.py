"""Keeps one secret in the system's keyring, or in memory alone where there is none."""

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from engine.errors import PlayscapeError

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

_SERVICE = "Playscape"


class TokenStore:
    def __init__(self, name: str, in_memory: str | None = None) -> None:
        self._name = name
        self.in_memory = in_memory
        """The secret, if no keyring took it. It may be handed to another process by a pipe."""

    @cached_property
    def _keyring(self) -> "KeyringBackend | None":
        import keyring.core

        # Backends below the recommended priority include plain text files.
        backend = keyring.core.get_keyring()
        return backend if backend.priority >= 1 else None

    def read(self) -> str | None:
        from keyring.errors import KeyringError

        if self.in_memory is None and self._keyring:
            with suppress(KeyringError):
                return self._keyring.get_password(_SERVICE, self._name)
        return self.in_memory

    def write(self, secret: str) -> None:
        from keyring.errors import KeyringError

        self.in_memory = secret
        if self._keyring:
            with suppress(KeyringError):
                self._keyring.set_password(_SERVICE, self._name, secret)
                self.in_memory = None

    @property
    def is_unreachable(self) -> bool:
        """Whether no keyring answers here, as over SSH, though one may hold the secret."""
        return self._keyring is None and self.in_memory is None

    def erase(self) -> None:
        from keyring.errors import KeyringError

        self.in_memory = None
        try:
            if self._keyring and self._keyring.get_password(_SERVICE, self._name) is not None:
                self._keyring.delete_password(_SERVICE, self._name)
        except KeyringError as error:
            raise PlayscapeError(f"The sign-in is still in the keyring: {error}") from error
