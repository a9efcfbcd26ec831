"""The table of daily risk."""

from sage_core.contracts.tables import Column, Table

FACTORS = ("ais", "news", "price", "sanctions")
NATIONAL_INDEX = "index_national"

RISK_SCORES = Table(
    "core_risk__scores",
    "Risk as it stood at the end of each day, from the evidence available by then. Null is unknown.",
    (
        Column("day", "DATE", "The day."),
        Column("entity_id", "VARCHAR", f"A corridor, supplier, port or refinery, or {NATIONAL_INDEX}."),
        Column("basis", "VARCHAR", "own (its own evidence) or cascade (the risk to its barrels)."),
        Column("score", "DOUBLE", "From 0 to 1; held at its band's floor while hysteresis holds.", True),
        Column("band", "VARCHAR", "calm, watch, elevated, action or critical.", True),
        Column("flow_share", "DOUBLE", "Newest known traffic over normal.", True),
        Column("traffic_day", "DATE", "The day of that traffic.", True),
        Column("status", "VARCHAR", "For a corridor: open, restricted, closed or unknown.", True),
        Column("status_age_days", "BIGINT", "The age of the traffic that the status rests on.", True),
        Column("evidence_score", "DOUBLE", "The score before hysteresis.", True),
        *(
            Column(factor, "DOUBLE", f"Severity of the {factor} evidence, 0 to 1.", True)
            for factor in FACTORS
        ),
        Column("scorer", "VARCHAR", "What set a score from own evidence: transparent or model.", True),
        Column("probability", "DOUBLE", "The model's, of attack or disruption within its horizon.", True),
        Column(
            "model_score", "DOUBLE", "The model's score before hysteresis, whichever scorer is used.", True
        ),
        *(
            Column(f"{factor}_log_odds", "DOUBLE", f"The {factor} factor's part in the model's view.", True)
            for factor in FACTORS
        ),
        Column("model_view", "VARCHAR", "The model's reasons in one sentence.", True),
        Column("model_id", "VARCHAR", "The hash of the model in force.", True),
        Column("later_model", "BOOLEAN", "That model was trained on data up to this day or later.", True),
        Column("cascaded_score", "DOUBLE", "The mean risk on the paths of its normal barrels.", True),
        Column("source_id", "VARCHAR", "The corridor or supplier that adds most to it.", True),
        Column("path", "VARCHAR[]", "The path, from supplier to refinery, that carries most of that.", True),
        Column(
            "unknown_share", "DOUBLE", "Of its barrels, those that pass a corridor of unknown risk.", True
        ),
        Column("previous_band", "VARCHAR", "The last known band before this day.", True),
        Column("bands_risen", "BIGINT", "Bands gained on this day; negative for a fall."),
        Column("onset", "DATE", "The day the current episode reached action.", True),
        Column("explanation", "VARCHAR", "The evidence in plain words."),
        Column("revised_data", "BOOLEAN", "Rests on traffic counts obtained later, so perhaps revised."),
        Column("synthetic", "BOOLEAN", "From an exercise, not from real feeds."),
        Column("available_at", "TIMESTAMPTZ", "When the day's newest evidence became available."),
    ),
    key=("day", "entity_id"),
)


def is_national(name: str) -> bool:
    return name.strip().lower() in ("national", NATIONAL_INDEX)
