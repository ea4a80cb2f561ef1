"""Baseline models, trained and scored on the same stays and windows as the network."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from wardwatch.studies.wearable.cohort import sample_balanced_rows, select_scored_rows, select_training_rows
from wardwatch.studies.wearable.device import Windows
from wardwatch.studies.wearable.models.inputs import fit_inputs
from wardwatch.studies.wearable.resolved_settings import ResolvedSettings
from wardwatch.studies.wearable.series import VitalSeries

MAX_TRAINING_WINDOWS = 60_000


class Baselines:
    """Fits the baselines on `training`. `news2` is the clinical table of that name."""

    def __init__(
        self, training: VitalSeries, news2: pd.DataFrame, config: ResolvedSettings, seed: int
    ) -> None:
        self.config, self.news2, self.rng = config, news2, np.random.default_rng(seed)
        self.inputs = fit_inputs(training, config.sampling)
        positives, negatives = select_training_rows(training, config)
        count = min(MAX_TRAINING_WINDOWS, config.training.steps * config.training.batch_size)
        rows, targets = sample_balanced_rows(positives, negatives, count, self.rng)
        features = Windows.from_series(training, self.inputs).map_batches(summarize_windows, rows)
        self.trees = XGBClassifier(
            n_estimators=150,
            max_depth=4,
            learning_rate=0.05,
            min_child_weight=count / 1000,
            subsample=0.7,
            colsample_bytree=0.5,
            random_state=seed,
        ).fit(features, targets)
        # Risk as a function of time since admission differs between sources, so it is fitted too.
        hours = training.compute_hours(rows, self.inputs.sample_minutes)[:, None]
        self.clock = XGBClassifier(n_estimators=30, max_depth=2, random_state=seed).fit(hours, targets)
        self.logistic = make_pipeline(StandardScaler(), LogisticRegression(alpha=100, max_iter=300))
        self.logistic.fit(features, targets)

    def predict_scores(self, series: VitalSeries) -> pd.DataFrame:
        rows = select_scored_rows(series, self.config)
        hours = series.compute_hours(rows, self.inputs.sample_minutes)
        trees, logistic = Windows.from_series(series, self.inputs).map_batches(self._predict_margins, rows).T
        return pd.DataFrame(
            {
                "trees": trees,
                "logistic": logistic,
                "news2": get_latest_news2(series, rows, self.inputs.sample_minutes, self.news2),
                "clock": self.clock.predict(hours[:, None], output_margin=True),
                "random": self.rng.random(len(rows)),
            },
            dtype=np.float32,
        )

    def _predict_margins(self, windows: np.ndarray) -> np.ndarray:
        features = summarize_windows(windows)
        return np.c_[
            self.trees.predict(features, output_margin=True), self.logistic.decision_function(features)
        ]


def summarize_windows(windows: np.ndarray) -> np.ndarray:
    """Return each plane's last level, and its mean, SD, min and max over the window and its last quarter."""
    by_time = np.ascontiguousarray(windows.transpose(1, 0, 2), np.float32)
    spans = (by_time, by_time[-max(1, len(by_time) // 4) :])
    statistics = (np.mean, np.std, np.min, np.max)
    return np.hstack([by_time[-1], *(statistic(span, axis=0) for span in spans for statistic in statistics)])


def get_latest_news2(
    series: VitalSeries, rows: np.ndarray, sample_minutes: int, news2: pd.DataFrame
) -> np.ndarray:
    """Return each row's most recent hourly NEWS2, or 0 before the stay's first."""
    scores = np.append(news2["news2"].to_numpy(np.float64, na_value=0), 0)
    return scores[series.find_latest_hours(rows, sample_minutes, news2)]
