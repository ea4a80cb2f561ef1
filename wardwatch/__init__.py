"""From a hospital's raw exports to checked features, evaluated models and firmware."""

import os

__version__ = "0.5.0"

# Each of these libraries reports its use by default and reads its switch when imported.
os.environ.update(DAGSTER_DISABLE_TELEMETRY="1", DO_NOT_TRACK="1", GX_ANALYTICS_ENABLED="false")
# OpenMP's threads spin while they wait for each other. At the default count, two runs or workers that share
# a machine's cores slow each other a hundredfold.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")
# OpenBLAS's threads spin after each product, by default for 2**28 cycles. This is that exponent.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
