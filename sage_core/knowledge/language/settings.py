"""Which models SAGE may call. It calls none that a SAGE_ variable does not name, whatever keys lie about."""

import ipaddress
import os
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from sage_core.contracts.errors import BadInput, SageError
from sage_core.contracts.offline import is_offline

Role = Literal["extract", "synthesise", "answer", "embed"]

# Each provider's usual address, and the variables in which its own tools look for a key.
PROVIDERS: dict[str, tuple[str | None, tuple[str, ...]]] = {
    "bedrock": (None, ()),
    "openai": ("https://api.openai.com/v1", ("OPENAI_API_KEY",)),
    "ollama": ("http://127.0.0.1:11434/v1", ()),
    "anthropic": ("https://api.anthropic.com", ("ANTHROPIC_API_KEY",)),
    "google": ("https://generativelanguage.googleapis.com", ("GOOGLE_API_KEY", "GEMINI_API_KEY")),
}
_EMBEDDERS = ("bedrock", "openai", "ollama")
TITAN = "amazon.titan-embed-text-v2:0"


class ModelUnavailable(SageError):
    """No reply is to be had for now. The message never holds a key, an address or a server's words."""


class ModelRefused(ModelUnavailable):
    """The provider turned down this one request; others may still pass."""


@dataclass(frozen=True)
class Choice:
    provider: str
    name: str  # empty for Bedrock's default in the role
    url: str | None
    key: SecretStr | None

    @property
    def local(self) -> bool:
        host = urlsplit(self.url or "").hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname)


class LanguageSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SAGE_", env_ignore_empty=True)

    model: str = ""
    extract_model: str = ""
    synthesise_model: str = ""
    answer_model: str = ""
    embed_model: str = ""
    model_daily_tokens: int = Field(default=500_000, ge=0)
    model_timeout_s: float = Field(default=60, gt=0, allow_inf_nan=False)
    model_retries: int = Field(default=2, ge=0, le=10)
    bedrock_url: str | None = None
    openai_url: str | None = None
    ollama_url: str | None = None
    anthropic_url: str | None = None
    google_url: str | None = None
    openai_api_key: SecretStr | None = None
    anthropic_api_key: SecretStr | None = None
    google_api_key: SecretStr | None = None

    @classmethod
    def read(cls) -> "LanguageSettings":
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            raise BadInput(f"SAGE_{str(fault['loc'][0]).upper()}: {fault['msg'].lower()}") from None

    def choices(self, role: Role, offline: bool = False) -> list[Choice]:
        """The role's models, in the order in which they are tried. Offline, only those on this machine."""
        own = getattr(self, f"{role}_model")
        variable, text = (f"{role}_model", own) if own or role == "embed" else ("model", self.model)
        if text.strip().lower() in ("", "none"):
            return []
        named = [self._choice(f"SAGE_{variable.upper()}", role, part) for part in text.split(",")]
        if role == "embed" and len(named) > 1:
            raise BadInput("SAGE_EMBED_MODEL names one model, since two models' vectors cannot be compared")
        offline = offline or is_offline()
        if not (allowed := [choice for choice in named if choice.local or not offline]):
            raise ModelUnavailable(f"SAGE is offline, and the model to {role} is not on this machine")
        return allowed

    def _choice(self, variable: str, role: Role, text: str) -> Choice:
        provider, _, name = (part.strip() for part in text.partition(":"))
        provider, known = provider.lower(), _EMBEDDERS if role == "embed" else tuple(PROVIDERS)
        if provider not in known or not (name or provider == "bedrock"):
            raise BadInput(f"{variable} must be `bedrock` or PROVIDER:MODEL, of {', '.join(known)}")
        (usual_url, usual_keys), url = PROVIDERS[provider], getattr(self, f"{provider}_url")
        if url and not _is_address(url):
            raise BadInput(f"SAGE_{provider.upper()}_URL must begin with http:// or https:// and a host")
        key = getattr(self, f"{provider}_api_key", None)
        # A key that was set for the provider's own tools goes to the provider's own address only.
        if not key and not url and usual_keys:
            key = SecretStr(next(filter(None, map(os.environ.get, usual_keys)), ""))
            if not key.get_secret_value():
                raise BadInput(f"{variable} names {provider}, but SAGE_{provider.upper()}_API_KEY is not set")
        return Choice(provider, name, url or usual_url, key)
