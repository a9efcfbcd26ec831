"""How the collector is set up, and whether it is to run."""

from pydantic import AliasChoices, Field, SecretStr, ValidationError

from sage_core.feeds.feed import FeedSettings, setting_faults
from sage_core.lake.inputs import Inputs


class AisSettings(FeedSettings):
    aisstream_url: str = "wss://stream.aisstream.io/v0/stream"
    aisstream_api_key: SecretStr | None = Field(
        default=None, validation_alias=AliasChoices("SAGE_AISSTREAM_API_KEY", "AISSTREAM_API_KEY")
    )
    aisstream_stall_seconds: float = Field(default=120, gt=0)
    aisstream_archive_seconds: float = Field(default=300, gt=0)
    aisstream_retry_seconds: float = Field(default=5, gt=0)

    @property
    def key(self) -> str:
        return self.aisstream_api_key.get_secret_value().strip() if self.aisstream_api_key else ""


def why_off(inputs: Inputs) -> str | None:
    """Why `run_collector` would return at once; None if it would run."""
    if inputs.home.synthetic:
        return "a synthetic exercise fetches nothing"
    try:
        return None if AisSettings().key else "AISSTREAM_API_KEY is not set"
    except ValidationError as error:
        return "; ".join(setting_faults(error))
