"""What `dagster dev` loads, and with it each run's process."""

from sage_core.contracts.collector import collect_rarely

collect_rarely()  # first, since the imports gain the most

from sage_assets.build import build_definitions  # noqa: E402
from sage_resources.platform import Sage  # noqa: E402

defs = build_definitions(Sage.from_environment())
