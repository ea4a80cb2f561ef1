"""Report sections on hour-level metrics, holdouts and feature importance."""

from wardwatch.reporting import blocks, plots
from wardwatch.reporting.report import Plot
from wardwatch.studies.held_out_sites import build_source_blocks
from wardwatch.studies.ward.cohort import Cohort
from wardwatch.studies.ward.report.figures import group_by_score
from wardwatch.studies.ward.report.tables import FORMATS, OPERATING_POINT_TITLES, Blocks, Tables, build_table

HOLDOUT_COLUMNS = "^(trained_on|tested_on|patients_on_both_sides|score|utility|auroc|auprc|sensitivity)"
MAX_PLOTTED_VARIABLES = 20
ONE_SITE_CAVEAT = (
    "With `trees.robust`, trees are more constrained when fitted on one site than on several. A result from "
    "one training site then does not show how the model of all sites transfers, which may be worse."
)


def build_hourly_section(cohort: Cohort, tables: Tables) -> Blocks:
    curves = group_by_score(tables["hourly_curves"])
    section_blocks: Blocks = [
        "Here every scored hour counts once and nothing is silenced. "
        "Under each figure is its 95% interval, from resampling patients.",
        build_table(
            tables,
            "hourly_scores",
            "Each score, by the hour",
            note=f"{OPERATING_POINT_TITLES[cohort.operating_point]}.",
        ),
        Plot("roc", "ROC curves, by the hour.", plots.plot_roc_curve(curves)),
        Plot(
            "precision_recall",
            "Precision against recall, by the hour.",
            plots.plot_precision_recall_curve(curves),
        ),
    ]
    if "calibration" in tables:
        section_blocks.insert(
            1, "The clock alone knows only the hours since admission. A model must add to that."
        )
        section_blocks += [
            Plot(
                "calibration",
                "A trustworthy risk lies on the diagonal.",
                plots.plot_calibration_curve(group_by_score(tables["calibration"])),
            ),
            Plot(
                "decision_curve",
                "Net benefit: true warnings per hour, less false ones at the odds of the chosen risk.",
                plots.plot_decision_curve(group_by_score(tables["decision_curve"])),
            ),
        ]
    caption = f"{next(iter(curves))}, by sex, age and site"
    return [
        *section_blocks,
        blocks.build_subgroup_block("subgroups", caption, tables["subgroups"], formats=FORMATS),
    ]


def build_holdout_section(tables: Tables) -> Blocks:
    source_blocks: Blocks = []
    if "sources" in tables:
        source_blocks += build_source_blocks(tables["sources"])
    if "holdouts" not in tables:
        return source_blocks
    if "sources" in tables or "a_to_b" in set(tables["holdouts"]["test"]):
        source_blocks.append(ONE_SITE_CAVEAT)
    return [
        *source_blocks,
        "Models, calibration and thresholds are all fitted again on the training side alone. "
        "A patient on both sides is only tested.",
        build_table(
            {"holdouts": tables["holdouts"].filter(regex=HOLDOUT_COLUMNS)},
            "holdouts",
            "Trained on one part, tested on the other, by the hour",
            counts=["patients_on_both_sides"],
            derived=(),
            within=["tested_on"],
        ),
    ]


def build_importance_section(tables: Tables) -> Blocks:
    if "contributions" not in tables:
        return []
    importances = tables["contributions"].set_index("variable").iloc[:MAX_PLOTTED_VARIABLES, 0]
    return [
        Plot(
            "contributions",
            "Each variable includes its trends and how lately it was measured. None need be a cause.",
            plots.plot_bars(importances, "Mean absolute SHAP value (log-odds)", wide=True),
        ),
        build_table(tables, "contributions", "Every variable's contribution", collapsed=True),
    ]
