"""The surrogate's training, and the stress test that it screens for."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
from pydantic import Field

from sage_assets.catalogue import preview, problem_check
from sage_resources.partitions import STATUS_TAG
from sage_resources.platform import Sage

_ACCURATE = "accurate_on_unseen_graphs"


class Training(dg.Config):
    graphs: int = Field(default=1400, ge=1, le=20_000, description="Varied networks, 32 scenarios on each.")
    steps: int = Field(default=8000, ge=1, description="Steps of gradient descent.")
    seed: int = Field(default=0, ge=0, description="Chooses the graphs, the shocks and the first weights.")


class Stress(dg.Config):
    scenarios: int = Field(default=100_000, description="How many combinations to screen.")
    seed: int = Field(default=0, ge=0, description="Chooses among combinations where not all fit.")


@dg.asset(
    group_name="surrogate",
    kinds={"pytorch", "onnx"},
    deps=["context_bundle"],
    check_specs=[
        dg.AssetCheckSpec(
            _ACCURATE,
            asset="surrogate_model",
            description="Its error on held-out shocks and graphs is within the bundle's limit.",
            blocking=True,
        )
    ],
)
def surrogate_model(
    context: dg.AssetExecutionContext, config: Training, sage: Sage
) -> Iterator[dg.MaterializeResult[None]]:
    """A GraphSAGE trained on the exact engine. Until this is materialised, the shipped one is used."""
    from sage_core.impact.surrogate.training.train import Recipe, faults, put_to_use, train

    inputs = sage.inputs
    trained = train(inputs.bundle, Recipe(**config.model_dump()), context.log.info)
    problems = faults(inputs.bundle, trained.card)
    metadata: dict[str, Any] = {"card": trained.card.model_dump(mode="json"), "in_use": not problems}
    if not problems:
        metadata["dagster/uri"] = str(put_to_use(inputs.home, trained))
    yield dg.MaterializeResult(
        metadata=metadata | trained.card.held_out_error_share,
        data_version=dg.DataVersion(trained.card.sha256),
        check_results=[problem_check(_ACCURATE, problems)],
    )


@dg.asset(group_name="surrogate", kinds={"onnx", "html"}, deps=["context_bundle", surrogate_model])
def stress_report(config: Stress, sage: Sage) -> dg.MaterializeResult[None]:
    """Closures and cuts screened by the surrogate, with the worst and the smallest breaks re-run exactly."""
    from sage_core.response.stress.page import publish_stress
    from sage_core.response.stress.run import stress_test

    inputs = sage.inputs
    report = stress_test(inputs.home, inputs.bundle, config.scenarios, config.seed)
    return dg.MaterializeResult(
        metadata={
            "dagster/uri": str(publish_stress(inputs.home, report)),
            **report.summary,
            **report.model_dump(include={"screened", "rerun_exactly", "method"}),
            "investments": preview([each.model_dump() for each in report.investments]),
        }
    )


train_job = dg.define_asset_job(
    "train_surrogate", [surrogate_model], description="Retrains the surrogate. Needs the extra `train`."
)
stress_job = dg.define_asset_job(
    "stress", [stress_report], description="Writes the stress report.", tags={STATUS_TAG: "speculative"}
)
